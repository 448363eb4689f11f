#pragma once

#include <condition_variable>
#include <future>
#include <mutex>
#include <unordered_map>

#include "check_run/run_choice.h"
#include "report/tally.h"

namespace opvet {

// The cases of one test: those of an operator and type, or the graphs of a type.
struct CaseGroup {
  std::string op;  // "GRAPH" for graphs.
  std::string type;
  std::vector<size_t> slots;
};

// The groups in which the suite selects some case, by name.
std::vector<CaseGroup> group_cases(const Suite& suite);

struct GroupOutcome {
  Tally tally;
  KnownFailures known;
  uint64_t skipped = 0;           // By the expectations.
  uint64_t abandoned = 0;         // Cases left out because earlier ones kept killing the worker.
  std::optional<RunEnd> cut_off;  // Set if the run ended before the group did.
};

// Runs groups in order as one run in the background. They share its workers and what it knows of
// the device, and the next group is under way while the caller reports one.
class GroupRun : private RunObserver {
 public:
  // The arguments must outlive it. Returns once the subject is open; throws Error or Interrupted if
  // it does not open.
  GroupRun(const Suite& suite, const std::vector<const CaseGroup*>& groups,
           const SubjectChoice& subject, const Selection& selection, const CheckOptions& options,
           std::atomic<bool>& stop);
  ~GroupRun() override;

  const SubjectInfo& subject() const { return *info_; }
  GroupOutcome wait_for(const CaseGroup& group);
  // Waits until the workers are gone. If some group is unfinished, it stops the run first.
  RunEnd finish();
  // After that: what the expectations skipped, and which of them look fixed.
  std::string remarks() const { return gate_.remarks(); }

 private:
  struct Progress {
    const CaseGroup* group;
    size_t unsettled;
    int deaths = 0;
    GroupOutcome outcome;
  };
  struct Place {
    enum Fate : uint8_t { kUndrawn, kKept, kLeftOut };

    size_t slot;
    Progress* progress;
    Fate fate = kUndrawn;
  };

  void run();
  std::optional<Case> draw(Place& place);
  Progress& take_running(const std::string& line);
  bool skips(const std::string& line);
  void settle_one(Progress& progress);
  void on_start(const SubjectInfo& subject) override;
  void on_result(const Result& result) override;
  void on_notice(const std::string& text) override;

  const Suite& suite_;
  const SubjectChoice& subject_;
  const Selection& selection_;
  Gate gate_;
  RunSettings settings_;
  std::atomic<bool>& stop_;

  std::mutex mutex_;  // Guards all below but the thread.
  std::condition_variable changed_;
  std::vector<Progress> progress_;
  std::vector<Place> places_;
  std::unordered_multimap<std::string, Progress*> running_;  // By case line.
  std::optional<SubjectInfo> info_;
  std::optional<RunEnd> end_;
  std::future<void> thread_;
};

}  // namespace opvet
