#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cases/case.h"

namespace opvet {

// One fact about a node of a case, in the words of case lines: "pad", "stride_w", "rank(in)",
// "in[-1]", "next". docs/shrinking.md lists them.
struct Feature {
  enum Kind : uint8_t {
    kWord,
    kSize,  // A whole number that is worth comparing with others, and dividing by vector widths.
    kNumber,
  };

  std::string name;  // Has no space.
  Kind kind = kNumber;
  double number = 0;
  std::string_view word;  // Lives as long as the program.
  // Of several features that tell cases apart equally well, a reader wants the least obscure.
  float obscurity = 0;
};

using Features = std::vector<Feature>;

// A case's nodes among its graph's, where helpers that unpack constants lie between them.
std::vector<const Node*> own_nodes(const Case& test_case);

// The features of `test_case.nodes[node]`: its fields and what follows from them, its neighbours,
// and the fields of the whole case. `with_values` adds what its operands and its output hold,
// which takes many times as long.
Features features_of(const Case& test_case, size_t node = 0, bool with_values = false);

// Whether a feature is one that `with_values` adds.
bool takes_values(std::string_view feature);
// Whether it speaks of the numbers in tensors, or their scales, and not of the model's structure.
bool is_about_data(std::string_view feature);

}  // namespace opvet
