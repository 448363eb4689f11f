#pragma once

#include <string_view>
#include <vector>

namespace opvet {

using Numbers = std::vector<double>;

// The oracle's real values for each output of a case, given the elements, as stored, of its fed and
// constant tensors in the order of the nodes' inputs. Those that shapes depend on are left out.
std::vector<Numbers> oracle_outputs(std::string_view line, const std::vector<Numbers>& tensors);

// Fails the test unless the case's first output has these values, to six digits.
void expect_output(std::string_view line, const std::vector<Numbers>& tensors,
                   const Numbers& expected);

}  // namespace opvet
