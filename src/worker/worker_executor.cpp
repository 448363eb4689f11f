#include "worker/worker_executor.h"

#include "graph/error.h"
#include "subjects/job_runner.h"
#include "worker/session.h"

namespace opvet {
namespace {

// Workers that may end in a row without having begun a job.
constexpr int kMostFruitlessStarts = 3;

class WorkerExecutor final : public Executor {
 public:
  WorkerExecutor(SubjectSpec subject, WorkerSettings settings)
      : subject_(std::move(subject)), settings_(std::move(settings)) {}

  // Those who want to know how the subject closes call reset() first.
  ~WorkerExecutor() override {
    try {
      close();
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
    }
  }

  const SubjectInfo& info() override {
    return info_ = or_drop_session([&] { return ready_session().wait_until_ready().info; });
  }

  void submit(const Job& job) override {
    // A worker is not started here after a death: the caller may first want to recover the device.
    jobs_.push_back(&job);
    if (session_) {
      session_->submit(job);
    } else if (!awaiting_restart_) {
      session();
    }
  }

  Outcome take() override {
    return or_drop_session([&] {
      for (int start = 0; start <= kMostFruitlessStarts; ++start) {
        if (std::optional<Outcome> outcome = ready_session().take()) {
          if (session_->died_in_job()) settle_blame(*outcome);
          jobs_.pop_front();
          return std::move(*outcome);
        }
        close();
      }
      fail("the worker keeps ending before it begins a case{}",
           incidents_.empty() ? "" : ": " + incidents_.back());
    });
  }

  void reset() override {
    jobs_.clear();
    awaiting_restart_ = false;
    try {
      close();
    } catch (const Interrupted&) {  // NOLINT(bugprone-empty-catch)
      // The worker is gone all the same.
    }
  }

  std::vector<std::string> take_incidents() override { return std::exchange(incidents_, {}); }

 private:
  Session& session() {
    if (!session_) {
      session_ = std::make_unique<Session>(subject_, settings_);
      awaiting_restart_ = false;
      for (const Job* job : jobs_) session_->submit(*job);
    }
    return *session_;
  }

  // A subject that has opened before gets a second try, so that one accident ends no long run.
  Session& ready_session() {
    Session& first = session();
    try {
      first.wait_until_ready();
    } catch (const Error& error) {
      if (!has_opened_ || !first.crashed_opening()) throw;
      session_.reset();
      session().wait_until_ready();
      incidents_.emplace_back(error.what());
    }
    has_opened_ = true;
    return *session_;
  }

  template <class Work>
  std::invoke_result_t<Work> or_drop_session(Work work) {
    try {
      return work();
    } catch (...) {
      session_.reset();
      throw;
    }
  }

  void close() {
    const std::unique_ptr<Session> closing = std::move(session_);
    if (closing == nullptr) return;
    if (auto incident = closing->close()) incidents_.push_back(std::move(*incident));
  }

  // A death in a shared step is the runtime's if a worker without the subject dies there too.
  void settle_blame(Outcome& outcome) {
    const bool in_doubt = session_->died_in_shared_step();
    const OwnKernels own_kernels = session_->wait_until_ready().own_kernels;
    session_.reset();
    awaiting_restart_ = true;
    if (!in_doubt) return;

    WorkerSettings settings = settings_;
    settings.debug = false;
    Session rehearsal(subject_, settings, own_kernels);
    rehearsal.submit(*jobs_.front());
    if (const auto rehearsed = rehearsal.take()) excuse_if_rehearsed(outcome, *rehearsed);
  }

  SubjectSpec subject_;
  WorkerSettings settings_;
  SubjectInfo info_;
  std::deque<const Job*> jobs_;
  std::unique_ptr<Session> session_;
  bool awaiting_restart_ = false;
  bool has_opened_ = false;
  std::vector<std::string> incidents_;
};

}  // namespace

std::unique_ptr<Executor> make_worker_executor(SubjectSpec subject, WorkerSettings settings) {
  return std::make_unique<WorkerExecutor>(std::move(subject), std::move(settings));
}

}  // namespace opvet
