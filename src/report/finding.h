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

// When a finding strikes: on a node of this operator, in one of these types, if all terms hold.
struct StatedCondition {
  std::string op;
  std::vector<std::string> types;
  std::vector<std::string> terms;  // "pad=same", "stride_w > kernel_w".
};

// One cause of failures. It is stored as DIR/findings/NAME/finding.json.
struct Finding {
  std::string name;    // Of its folder.
  std::string title;   // "CONV_2D f32 is wrong when pad=same and stride_w > kernel_w".
  uint64_t count = 0;  // The run's failures that it explains.
  Result smallest;
  std::vector<std::string> details;  // Sentences: the evidence, where the errors lie, their look.
  ErrorMap error_map;
  std::vector<StatedCondition> conditions;  // Those that probes confirmed. Any one will do.
  std::vector<std::string> sequence;  // Of an unstable finding: the cases to run before `smallest`.
  uint64_t input_elements = 0;        // Of `smallest`: those that are fed to it.
  bool finished = true;               // False if it was not shrunk and explained to the end.
  std::string rerun;                  // The command that shows it again.
};

}  // namespace opvet
