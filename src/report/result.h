#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "graph/dims.h"

namespace opvet {

enum class Verdict : uint8_t {
  pass,
  declined,
  imprecise,
  wrong,
  error,
  crash,
  hang,
  unstable,
  unchecked,  // Only of a user's model: the subject runs it, and the oracle could not judge it.
};

inline bool is_failure(Verdict verdict) {
  return verdict > Verdict::declined && verdict != Verdict::unchecked;
}

// The element that lies farthest outside its bound. Quantised tensors count in stored steps.
struct WorstElement {
  int invocation = 0;  // From 1.
  int output = 0;
  Dims index;
  double got = 0;
  double expected = 0;
  double bound = 0;
  uint64_t outside = 0;  // How many elements of this output are outside their bounds,
  uint64_t total = 0;    // of how many.
};

// One line of results.jsonl.
struct Result {
  std::string line;  // The case.
  std::string op;    // "CONV_2D", or for a graph "PAD+CONV_2D".
  std::string type;
  Verdict verdict = Verdict::pass;
  std::string reason;  // Why it did not pass, in a few words.
  std::string flags;   // Of `imprecise`: those that declare the profile which it meets.
  std::string note;    // Behaviour in which correct back ends may differ. Fails nothing.
  std::string step;
  std::string signal;
  std::string log;    // What the subject printed.
  std::string model;  // The dumped model's file name.
  std::optional<WorstElement> worst;
  uint64_t open_elements = 0;  // Those for which the definition allows any value.
  int nodes = 0;
  int delegated_nodes = 0;
};

}  // namespace opvet
