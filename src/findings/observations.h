#pragma once

#include <span>

#include "findings/cause.h"
#include "findings/evidence.h"
#include "findings/inference.h"

namespace opvet {

// A case with no more elements than this is cheap to probe.
inline constexpr size_t kUsualElements = 20'000;

// The nodes that show when one cause strikes: those of its operator, each labelled by whether it
// did. The first is the one of its smallest case.
class Observations {
 public:
  struct Row {
    std::string line;
    size_t node;
    bool probed;  // Else it is one of the run's.
    bool small;
    int merit;  // For showing where errors lie.
  };

  // Takes the trail, and a sample of the run. What the `known` causes explain is left out.
  Observations(const Cause& cause, std::span<const Cause> known, const Trail& trail,
               const Evidence& evidence);

  // Gives `unknown`, and adds nothing, if the case tells nothing of this cause.
  Label add(const Case& test_case, size_t node, const Symptom& symptom, bool probed);

  const std::vector<Row>& rows() const { return rows_; }
  const FeatureTable& table() const { return table_; }
  const std::vector<Label>& labels() const { return labels_; }
  bool fails(size_t row) const { return labels_[row] == Label::yes; }
  bool has(const std::string& line) const { return lines_.contains(line); }

  // Of the rows that meet the condition: the probes, the run's cases, or both.
  Rate rate_inside(const Condition& condition, std::optional<bool> probed = {}) const;

 private:
  Label label_of(Exhibit& exhibit, const Symptom& symptom) const;
  void add_nodes(const Case& test_case, const Symptom& symptom, bool probed);

  const Cause& cause_;
  std::span<const Cause> known_;
  bool imprecise_counts_ = false;
  FeatureTable table_;
  std::vector<Label> labels_;
  std::vector<Row> rows_;
  std::set<std::string> lines_;
};

}  // namespace opvet
