#pragma once

#include "graph/function_ref.h"
#include "ops/core/parameter.h"
#include "ops/core/random.h"

namespace opvet {

// One row of an orthogonal array. Column c holds (a + b·c) mod p, so over the p² rows (a, b) any
// two columns show every pair of levels.
struct CoveringRow {
  int prime = 0;  // 0: no array; every choice is random.
  int a = 0;
  int b = 0;
  Random relabelling{0};  // The same for the p² rows, and different for the next p².
};

// The most levels that a choice may have and still be paired in every operator's array.
inline constexpr int kMaxLevels = 11;

// How large the sizes of a case may be drawn.
enum class Room : uint8_t { tiny, usual, large };

// The source of a generated case's choices.
class Draw {
 public:
  Draw(ElementType type, Random random, CoveringRow row, Room room)
      : type_(type), random_(random), row_(row), room_(room) {}

  ElementType type() const { return type_; }
  Room room() const { return room_; }
  Random& random() { return random_; }
  // Those drawn so far. An operand's shape may be changed unless it has a source.
  Arguments& arguments() { return *arguments_; }

  // False for an argument that a graph pattern fixes, which `adjust` must leave alone.
  bool was_drawn(std::string_view name) const {
    return (given_ >> *arguments_->position_of(name) & 1) == 0;
  }

  // A number below `count`. A parameter's first few choices are each paired with every other
  // choice.
  int level(int count);
  template <class T>
  T pick(std::initializer_list<T> values) {
    return values.begin()[level(values.size())];
  }
  // The same for levels that grow in cost: they are lowered when the case comes out too large.
  int size_level(int count);

  // Draws every argument but those at the positions in the mask `given`.
  // `refresh` is called before each given one that has a source, to look up its shape.
  void draw_all(
      Arguments& arguments, ElementType type, uint64_t given, FunctionRef<void()> refresh = [] {});

  // Start over, with more and more choices left to chance or made smaller.
  void retry_invalid();
  void retry_smaller();

 private:
  ElementType type_;
  Random random_;
  CoveringRow row_;
  Room room_;
  Arguments* arguments_ = nullptr;
  uint64_t given_ = 0;
  int column_ = 0;
  int columns_end_ = 0;
  int times_invalid_ = 0;
  int times_too_large_ = 0;
};

}  // namespace opvet
