#pragma once

#include <memory>

#include "cases/case.h"
#include "oracle/profile.h"
#include "report/result.h"
#include "subjects/job.h"

namespace opvet {

// One case made ready to run: the job for the subject, and what it takes to judge the outcome.
class Trial {
 public:
  // Without `for_plugins`, the job is one that only a runtime can run, and cheaper to make.
  Trial(Case test_case, const Profile& profile, bool for_plugins = true);
  Trial(const Trial&) = delete;
  Trial& operator=(const Trial&) = delete;
  ~Trial();

  const Job& job() const;

  // Any verdict but `unstable`, which takes a second run to tell. The oracle runs here, so a
  // declined case costs none of its time.
  Result judge(const Outcome& outcome) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace opvet
