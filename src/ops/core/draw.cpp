#include "ops/core/draw.h"

namespace opvet {
namespace {

// After this many retries every choice is affected.
constexpr int kPatience = 12;

}  // namespace

int Draw::level(int count) {
  const bool paired = column_ < columns_end_ && count <= row_.prime;
  const int column = column_++;
  // The first retry keeps the row: what was left to chance may be all that was wrong.
  if (!paired || (times_invalid_ > 1 && random_.below(kPatience) < times_invalid_ - 1)) {
    return random_.below(count);
  }
  Random labels = row_.relabelling.fork(column);
  const int symbol = row_.a + row_.b * column;
  const int multiplier = labels.between(1, row_.prime - 1);
  return (symbol * multiplier + labels.below(row_.prime)) % row_.prime % count;
}

int Draw::size_level(int count) {
  int chosen = level(count);
  for (int i = 0; i < times_too_large_; ++i) {
    if (random_.one_in(4)) chosen = random_.below(chosen + 1);
  }
  return chosen;
}

void Draw::draw_all(Arguments& arguments, ElementType type, uint64_t given,
                    FunctionRef<void()> refresh) {
  arguments_ = &arguments;
  type_ = type;
  given_ = given;
  for (size_t i = 0; i < arguments.parameters().size(); ++i) {
    const Parameter& parameter = arguments.parameters()[i];
    if (!parameter.types.has(type)) continue;
    column_ = columns_end_;
    columns_end_ += parameter.choices;
    if (arguments[i].source) refresh();
    if ((given >> i & 1) == 0) arguments[i] = parameter.draw(*this);
  }
  column_ = columns_end_;
}

void Draw::retry_invalid() {
  ++times_invalid_;
  columns_end_ = 0;
}

void Draw::retry_smaller() {
  if (++times_too_large_ > kPatience) room_ = Room::tiny;
  if (times_too_large_ > 2 * kPatience) ++times_invalid_;
  columns_end_ = 0;
}

}  // namespace opvet
