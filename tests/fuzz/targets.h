#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "graph/shared_bytes.h"
#include "ops/core/random.h"

namespace opvet::fuzz {

// One reader of untrusted bytes.
struct Target {
  std::string_view name;
  // Whether the reader took the input. It may refuse with an Error; anything else that is thrown,
  // such as a broken promise's std::logic_error, is a fault.
  bool (*run)(std::span<const uint8_t> input);
  // Valid inputs, which opvet makes itself.
  std::vector<Bytes> (*seeds)();
  // A change that keeps the format, and so gets past the first checks.
  Bytes (*mutate)(const Bytes& input, Random& random);
};

// "model", "npy" or "line". Throws Error for another name.
const Target& target_named(std::string_view name);

std::vector<Bytes> model_seeds();
std::vector<Bytes> npy_seeds();
std::vector<Bytes> line_seeds();

Bytes mutate_bytes(const Bytes& input, Random& random);
Bytes mutate_model(const Bytes& input, Random& random);
Bytes mutate_numbers(const Bytes& input, Random& random);

}  // namespace opvet::fuzz
