#pragma once

#include <vector>

#include "model/backend.h"

namespace opvet {

// One subject of a benchmark, at one thread count, through all of its cases.
struct Contender {
  // Opens the subject. `recover` is a shell command that resets a wedged device.
  Contender(SubjectChoice subject_choice, std::string recover);

  // What imitates the device in software, or nothing.
  std::string emulated() const;
  // The next job meets a fresh worker.
  void close();

  SubjectChoice choice;
  Backend backend;
  SubjectInfo info;
  std::string label;
  std::string first_incident;  // A death outside any case.
};

using Contenders = std::vector<Contender>;

// Labels each by its name, its threads unless 1, and a number if it has a twin: "xnnpack/4t#2".
void give_labels(Contenders& contenders);

}  // namespace opvet
