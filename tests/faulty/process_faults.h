#pragma once

#include <string_view>

#include "settings.h"

namespace opvet::faulty {

/// Does to the process what `settings.fault` says, if it is that kind of fault.
void harm_process(const Settings& settings);

/// Adds "EVENT PROCESS" to the log file, if there is one.
void log_event(const Settings& settings, std::string_view event, int process);

}  // namespace opvet::faulty
