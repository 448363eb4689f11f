#pragma once

#include <span>
#include <string_view>

#include "ops/core/draw.h"

namespace opvet {

// A graph that back ends are known to fuse or rewrite.
struct Pattern {
  enum FirstOperand : uint8_t { kAsDrawn, kImage, kMatrices };

  // A case line that leaves out whatever may be drawn. "X,Y" in place of an operator is either.
  std::string_view line;
  TypeSet types;
  FirstOperand first = kAsDrawn;
};

std::span<const Pattern> all_patterns();

}  // namespace opvet
