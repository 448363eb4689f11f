#pragma once

#include <functional>
#include <vector>

#include "cases/generator.h"

namespace opvet {

// An endless, numbered family of generated cases of one type, such as those of one operator.
struct Stream {
  std::string name;  // Seeds it, so that its cases do not change when other streams are added.
  ElementType type;
  // The operators that its cases may hold. Empty for any.
  std::vector<const Operator*> operators;
  size_t count;  // Its cases in a default run. Later ones are for nightly runs, and larger.
  std::function<Case(Random random, size_t index)> draw;
  bool of_graphs = true;  // Else each case is one of the `operators`, in turn.
};

// The usual parts of the recipe for a stream's case. Those with the same `key` differ only in seed.
Recipe recipe_for(Random stream_random, ElementType type, size_t index, size_t key, bool nightly);

// It covers every pair of the parameters' choices.
Stream operator_stream(const Operator& op, ElementType type);

// One for each operator and type.
std::vector<Stream> operator_streams();

// A few cases too large to be drawn: whole layers, and axes longer than float32 can count.
std::vector<Stream> outsized_streams();

}  // namespace opvet
