#include "oracle/sink.h"

namespace opvet {

void Sink::put(const Tile& tile) {
  constexpr size_t kLeastAlone = 48;  // Shorter ones are gathered.
  if (tile.size < kLeastAlone && tile.drift == nullptr) {
    for (size_t i = 0; i < tile.size; ++i) put(tile.plain(i));
    return;
  }
  flush();
  for (size_t first = 0; first < tile.size; first += kTileSize) {
    hand_on(tile.slice(first, std::min(kTileSize, tile.size - first)));
  }
}

void Sink::flush() {
  if (held_ != 0) hand_on(buffer_.tile(held_));
  held_ = 0;
}

void Sink::hand_on(const Tile& tile) {
  consume(position_, tile);
  position_ += tile.size;
}

}  // namespace opvet
