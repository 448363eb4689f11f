#pragma once

#include <span>

#include "oracle/estimate.h"
#include "oracle/tile_buffer.h"

namespace opvet {

// Takes the estimates of one output in row-major order, and hands them on a tile at a time, so that
// an output that is only judged is never held whole.
class Sink {
 public:
  Sink() {}  // NOLINT(modernize-use-equals-default): leaves the buffers unzeroed.
  Sink(const Sink&) = delete;
  Sink& operator=(const Sink&) = delete;
  virtual ~Sink() = default;

  void put(Estimate estimate) {
    buffer_.tile(kTileSize).set(held_, estimate);
    if (++held_ == kTileSize) flush();
  }
  void put(const Tile& tile);
  // An element that may be any one of the candidates, but nothing between them.
  void put_any_of(std::span<const Estimate> candidates) {
    put(choose(position_ + held_, candidates));
  }

  // Returns how many elements were put.
  size_t finish() {
    flush();
    return position_;
  }

 protected:
  virtual void consume(size_t first, const Tile& tile) = 0;
  virtual Estimate choose(size_t position, std::span<const Estimate> candidates) = 0;

 private:
  void flush();
  void hand_on(const Tile& tile);

  TileBuffer buffer_;
  size_t held_ = 0;
  size_t position_ = 0;
};

}  // namespace opvet
