#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace opvet {

// "; did you mean NAME?" for the name that is spelled nearly like `given`, or else empty. Letter
// case, dashes and underscores do not count.
std::string did_you_mean(std::string_view given, const std::vector<std::string>& names);

}  // namespace opvet
