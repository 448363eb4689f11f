#pragma once

#include <span>

#include "findings/cause.h"
#include "findings/finding_settings.h"

namespace opvet {

// Puts causes that are akin into words. The first gives the smallest case. `why_unfinished`
// completes "Unfinished: ".
Finding finding_of(std::span<const Cause* const> causes, const FindingSettings& settings,
                   std::string_view why_unfinished);

}  // namespace opvet
