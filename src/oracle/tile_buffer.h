#pragma once

#include <array>

#include "oracle/estimate.h"
#include "oracle/scratch.h"

namespace opvet {

struct alignas(64) TileArray : std::array<double, kTileSize> {};

// Room for one tile, on the stack.
class TileBuffer {
 public:
  TileBuffer() {}  // NOLINT(modernize-use-equals-default): leaves the arrays unzeroed.

  // Up to `size` estimates.
  Tile tile(size_t size) {
    return {std::min(size, kTileSize), value_.data(), radius_.data(), sigma_.data()};
  }

 private:
  TileArray value_;
  TileArray radius_;
  TileArray sigma_;
};

}  // namespace opvet
