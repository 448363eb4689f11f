#pragma once

#include <memory>
#include <optional>
#include <set>

#include "findings/condition.h"
#include "findings/error_pattern.h"
#include "findings/symptom.h"
#include "subjects/job.h"

namespace opvet {

struct Rate {
  uint64_t failed = 0;
  uint64_t all = 0;

  void add(bool fails) {
    failed += fails ? 1 : 0;
    ++all;
  }
  double share() const { return all == 0 ? 0 : static_cast<double>(failed) / all; }
};

// The cases that were tried while shrinking, and what came of each.
using Trail = std::vector<std::pair<Case, Symptom>>;

// A case, and the features of its nodes as far as they are asked for.
class Exhibit {
 public:
  explicit Exhibit(std::string line) : line_(std::move(line)) {}
  explicit Exhibit(Case test_case) : case_(std::move(test_case)) {}

  const Case& test_case();
  const Features& features(size_t node, bool with_values);
  // The same at the shapes that its resize leads to. Null if there is no such case.
  Exhibit* resized();

 private:
  std::string line_;
  std::optional<Case> case_;
  std::vector<std::pair<Features, bool>> features_;
  std::optional<std::unique_ptr<Exhibit>> resized_;
};

// One shrunk failure, and the cases around it that fail for the same reason. A finding is one of
// these, or several that are akin.
struct Cause {
  // What probes confirmed of the condition.
  enum Certainty : uint8_t {
    kGuess,
    kOnlyWhen,  // Cases outside it pass, and some inside it fail.
    kWhen,      // Nearly all inside it fail.
  };

  Symptom symptom;
  Case smallest;
  Result result;  // Of `smallest`.
  std::optional<Outcome> outcome;
  std::vector<Case> before;  // Of an unstable one.

  size_t focus = 0;             // The node of `smallest` that the condition speaks of.
  std::set<std::string> types;  // Empty for any.
  Condition condition;
  Certainty certainty = kGuess;
  Rate probes_inside;
  Rate probes_outside;
  bool any_operator = false;     // It stands for all failures with its symptom,
  std::set<std::string> labels;  // and these are their operators.

  ErrorPattern pattern;
  std::vector<std::string> remarks;  // Sentences.
  bool finished = false;

  size_t finding = 0;     // Causes that are akin have the same number.
  bool presumed = false;  // It has that number for its symptom alone.
  uint64_t count = 0;
  uint64_t strays = 0;  // Failures counted here for their operator and symptom alone.
  Rate run_inside;
  Rate run_outside;

  std::string_view op() const { return smallest.nodes[focus].op->name; }
  bool of_graph() const { return smallest.nodes.size() > 1; }

  bool needs_resize() const { return !smallest.resized.empty(); }

  // Whether some node of the case meets the condition, before or after a resize. What the condition
  // says of data is passed over if `loosely`, and for nodes whose data other nodes make.
  bool covers(Exhibit& exhibit, bool loosely = false) const;
};

// Whether a failure of the values could show in this case at all.
bool shows_values(const Case& test_case);

}  // namespace opvet
