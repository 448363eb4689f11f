#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "cases/case.h"
#include "cases/selection.h"

namespace opvet {

inline constexpr size_t kSmokeCases = 300;

// The cases of a run, in order. They are made on demand, so a suite takes little memory.
class Suite {
 public:
  // Throws Error for an unknown operator or type, or a bad expression or case line.
  explicit Suite(const Selection& selection);
  // The cases that `at` gives for the slots below `slots`, such as another suite's in a new order.
  Suite(size_t slots, std::function<std::optional<Case>(size_t)> at);
  Suite(Suite&&) noexcept;
  Suite& operator=(Suite&&) noexcept;
  ~Suite();

  size_t slots() const;
  // Whether the slots past slots() hold new cases, as in a nightly run.
  bool endless() const;
  // Empty if the selection leaves that slot out. Several threads may call this at once.
  std::optional<Case> at(size_t slot) const;

  struct Heading {
    const Operator* op;  // Null for a graph.
    ElementType type;
  };
  // What a slot's case would be, without the cost of drawing it.
  Heading heading_at(size_t slot) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace opvet
