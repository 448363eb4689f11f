#pragma once

#include <atomic>

namespace opvet {

// From now on Ctrl-C, SIGTERM and SIGHUP only set the flag that is returned, and a write to a
// closed pipe or past the file size limit only fails.
std::atomic<bool>& catch_stop_signals();

// If such a signal came, dies of it, so that a calling script stops too.
void raise_caught_signal();

}  // namespace opvet
