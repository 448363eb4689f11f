#include <deque>

#include "subjects/job_runner.h"
#include "worker/executor.h"

namespace opvet {
namespace {

class LocalExecutor final : public Executor {
 public:
  explicit LocalExecutor(SubjectSpec spec) : spec_(std::move(spec)) {}

  const SubjectInfo& info() override { return runner().subject().info(); }

  void submit(const Job& job) override { jobs_.push_back(&job); }

  Outcome take() override {
    const Job& job = *jobs_.at(0);
    jobs_.pop_front();
    JobListener nobody;
    return runner().run(job, nobody);
  }

  void reset() override {
    jobs_.clear();
    runner_.reset();
  }

 private:
  JobRunner& runner() { return runner_ ? *runner_ : runner_.emplace(spec_); }

  SubjectSpec spec_;
  std::optional<JobRunner> runner_;
  std::deque<const Job*> jobs_;
};

}  // namespace

std::unique_ptr<Executor> make_local_executor(SubjectSpec subject) {
  return std::make_unique<LocalExecutor>(std::move(subject));
}

}  // namespace opvet
