#pragma once

#include <map>
#include <vector>

#include "findings/cause.h"
#include "findings/evidence.h"
#include "findings/prober.h"

namespace opvet {

// Works through a run's failures until each has a cause.
class Inquiry {
 public:
  Inquiry(const Evidence& evidence, Prober& prober, const FindingSettings& settings)
      : evidence_(evidence), prober_(prober), settings_(settings) {}

  // The causes with their counts.
  std::vector<Cause> run() &&;

 private:
  // Failures with one symptom, and one operator or, for graphs, none.
  struct Group {
    Symptom symptom;
    std::string op;

    int most_attempts() const;

    friend auto operator<=>(const Group&, const Group&) = default;
  };
  using Suspects = std::vector<std::pair<Group, std::vector<Result>>>;

  static Group group_of(const Result& failure);
  Cause* cause_of(const Result& failure, Exhibit& exhibit);
  Cause* nearest_cause(const Result& failure);
  Cause* catch_all(const Symptom& symptom);
  Cause& home_of(const Result& failure);
  Suspects unexplained();
  bool examine_all(bool second_faults_too);
  bool is_unlike_its_nearest(const Result& failure, Exhibit& exhibit);
  void examine(const Result& failure);
  void leave_unexamined(Cause& cause);
  bool joins_sequence(Cause& cause);
  void admit(const Cause& cause);
  size_t findings() const;
  void settle_flags();
  void count();
  void withdraw_weak_conditions();

  const Evidence& evidence_;
  Prober& prober_;
  const FindingSettings& settings_;
  std::vector<Cause> causes_;
  std::map<std::string, size_t> examined_;  // Failures by their lines, and their causes.
  std::map<Group, int> attempts_;
};

}  // namespace opvet
