#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "report/result.h"

namespace opvet {

// Where the wrong elements of an output lie, folded into a small picture.
struct ErrorMap {
  std::string row_label;  // The axes that rows and columns stand for: "batch, height".
  std::string column_label;
  int rows = 0;
  int columns = 0;
  std::vector<uint8_t> percent_wrong;  // Of each cell's elements, row by row.
};

// One cause of failures. It is stored as DIR/findings/NAME/finding.json.
struct Finding {
  std::string name;   // Of its folder.
  std::string title;  // "CONV_2D f32 is wrong when pad=same and stride_w > kernel_w".
  uint64_t count = 0;  // The run's failures that it explains.
  Result smallest;
  std::vector<std::string> details;  // Sentences: the evidence, where the errors lie, their look.
  ErrorMap error_map;
};

}  // namespace opvet
