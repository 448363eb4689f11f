#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace opvet {

enum class Mode : uint8_t { smoke, precommit, nightly };

// Which cases a run holds.
struct Selection {
  Mode mode = Mode::precommit;
  uint64_t seed = 1;
  std::vector<std::string> lines;  // If not empty, these cases take the generated ones' place.
  bool lines_are_checked = false;  // They are known to parse.
  std::vector<std::string> operators;
  std::vector<std::string> types;
  std::string filter;  // Regular expressions, searched for in the case line.
  std::string exclude;
  uint64_t shard = 0;
  uint64_t shard_count = 1;
};

}  // namespace opvet
