#include "oracle/sink.h"

namespace opvet {

void Sink::put(const Tile& tile) {
  flush();
  for (size_t first = 0; first < tile.size; first += kTileSize) {
    hand_on(tile.slice(first, std::min(kTileSize, tile.size - first)));
  }
}

void Sink::flush() {
  if (held_ != 0) hand_on({held_, value_.data(), radius_.data(), sigma_.data()});
  held_ = 0;
}

void Sink::hand_on(const Tile& tile) {
  consume(position_, tile);
  position_ += tile.size;
}

}  // namespace opvet
