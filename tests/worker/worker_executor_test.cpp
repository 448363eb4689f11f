#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <random>
#include <thread>

#include "subjects/support/sample_jobs.h"

namespace opvet::test {
namespace {

using namespace std::chrono_literals;
using Lines = std::vector<std::string>;

bool is_alive(pid_t process) {
  std::string word;
  std::ifstream stat("/proc/" + std::to_string(process) + "/stat");
  return stat >> word >> word >> word && word != "Z";
}

bool eventually(const std::function<bool()>& condition) {
  for (int tries = 0; tries < 2000 && !condition(); ++tries) std::this_thread::sleep_for(10ms);
  return condition();
}

class Worker : public testing::Test {
 protected:
  void SetUp() override { ASSERT_NE(mkdtemp(folder_.data()), nullptr); }
  void TearDown() override {
    executor_.reset();
    std::filesystem::remove_all(folder_);
  }

  SubjectSpec logged(const std::string& options) const {
    return faulty_subject(options + ";log_file:" + folder_ + "/log");
  }
  Executor& open(const std::string& options) {
    executor_ = make_worker_executor(logged(options), settings_);
    return *executor_;
  }

  // The processes that the faulty delegate logged with this event, in order.
  std::vector<pid_t> logged_for(std::string_view event) const {
    std::vector<pid_t> processes;
    std::ifstream log(folder_ + "/log");
    std::string word;
    for (pid_t process = 0; log >> word >> process;) {
      if (word == event) processes.push_back(process);
    }
    return processes;
  }

  // Queues good jobs on both sides of one that the fault strikes, and returns its outcome.
  Outcome among_good_jobs(const std::string& options) {
    Executor& executor = open(options + ";min_elements:100");
    for (int i = 0; i < 21; ++i) executor.submit(i == 10 ? struck_.job : good_.job);
    Outcome struck;
    for (int i = 0; i < 21; ++i) {
      Outcome outcome = executor.take();
      if (i == 10) {
        struck = std::move(outcome);
      } else {
        EXPECT_TRUE(is_right(outcome, good_)) << options << ", job " << i;
        EXPECT_EQ(outcome.log, "") << options << ", job " << i;
      }
    }
    return struck;
  }

  std::string folder_ = testing::TempDir() + "opvet-XXXXXX";
  WorkerSettings settings_ = worker_settings();
  const Sample good_ = addition({2, 3});
  const Sample struck_ = addition({100});
  std::unique_ptr<Executor> executor_;
};

TEST_F(Worker, ADeathIsBlamedOnItsJobAndStepAlone) {
  const struct {
    const char *options, *step, *signal;
    size_t finished;
  } deaths[] = {{"fault:segfault", "invoke 1", "SIGSEGV", 0},
                {"fault:abort;after_invocations:2", "invoke 3", "SIGABRT", 2},
                {"fault:abort;step:delegate", "compile", "SIGABRT", 0},
                {"fault:exit;status:3;step:prepare", "prepare", "exit 3", 0},
                {"fault:exit", "invoke 1", "exit 0", 0},
                {"fault:segfault;step:release", "release", "SIGSEGV", 3},
                {"fault:exhaust", "invoke 1", "SIGKILL", 0}};
  for (const auto& death : deaths) {
    const Outcome outcome = among_good_jobs(death.options);
    EXPECT_TRUE(ended(outcome, Outcome::kCrash, death.step));
    EXPECT_EQ(outcome.signal, death.signal);
    EXPECT_EQ(outcome.invocations.size(), death.finished);
  }
}

TEST_F(Worker, FinishedJobsAreNotRunAgainAfterADeath) {
  // Every worker finishes two jobs, too quickly to have sent them, and dies in its third.
  Executor& executor = open("fault:abort;after_models:2");
  for (int i = 0; i < 9; ++i) executor.submit(good_.job);
  for (int i = 0; i < 9; ++i) {
    EXPECT_EQ(executor.take().status, i % 3 == 2 ? Outcome::kCrash : Outcome::kRan);
  }
  EXPECT_EQ(logged_for("create").size(), 3);
}

TEST_F(Worker, AHangIsKilledInItsStep) {
  settings_.timeout_seconds = 1;
  EXPECT_TRUE(ended(among_good_jobs("fault:hang;after_invocations:1"), Outcome::kHang, "invoke 2"));
}

TEST_F(Worker, AHangHoldsUpNoEarlierOutcome) {
  Executor& executor =
      open("fault:hang;min_elements:100;seconds:1000;wedge_file:" + folder_ + "/h");
  for (int i = 0; i < 4; ++i) executor.submit(i == 3 ? struck_.job : good_.job);
  for (int i = 0; i < 3; ++i) EXPECT_TRUE(is_right(executor.take(), good_));
  ASSERT_TRUE(eventually([&] { return std::filesystem::exists(folder_ + "/h"); }));
  EXPECT_TRUE(is_alive(logged_for("create").at(0)));
}

TEST_F(Worker, OneThatWroteOutOfBoundsGetsNoFurtherJob) {
  EXPECT_EQ(among_good_jobs("fault:overrun").invocations.at(0).overrun_output, 0);
  EXPECT_EQ(logged_for("create").size(), 2);
  EXPECT_EQ(executor_->take_incidents(), Lines());
}

TEST_F(Worker, TheTimeLimitSparesAnIdleOrUnreadWorker) {
  settings_.timeout_seconds = 1;
  Executor& executor = open("");
  const Sample beyond_the_buffers = addition({1 << 20});
  executor.submit(beyond_the_buffers.job);
  executor.submit(beyond_the_buffers.job);
  EXPECT_TRUE(is_right(executor.take(), beyond_the_buffers));
  std::this_thread::sleep_for(1300ms);
  EXPECT_TRUE(is_right(executor.take(), beyond_the_buffers));
}

TEST_F(Worker, AnErrorKeepsItsTextAndTheWorker) {
  const Outcome outcome = among_good_jobs("fault:error");
  EXPECT_TRUE(ended(outcome, Outcome::kError, "invoke 1"));
  EXPECT_TRUE(contains(outcome.log, "planted failure"));
  EXPECT_EQ(logged_for("create").size(), 1);
}

TEST_F(Worker, OutputStaysWithItsJobAndIsBounded) {
  EXPECT_EQ(among_good_jobs("fault:print;step:release;text:hello").log, "hello\nhello\n");
  const Outcome flooded = among_good_jobs("fault:flood");
  EXPECT_TRUE(is_right(flooded, struck_));
  EXPECT_TRUE(contains(flooded.log, "bytes left out"));
  EXPECT_LT(flooded.log.size(), 17000);
  EXPECT_TRUE(is_right(among_good_jobs("fault:close_stdout"), struck_));
}

TEST_F(Worker, ForkedChildrenGoWithTheWorker) {
  EXPECT_TRUE(is_right(among_good_jobs("fault:fork"), struck_));
  const std::vector<pid_t> children = logged_for("fork");
  ASSERT_FALSE(children.empty());
  EXPECT_TRUE(std::ranges::all_of(children, is_alive));
  executor_->reset();
  EXPECT_TRUE(std::ranges::none_of(children, is_alive));
}

TEST_F(Worker, AFailureToOpenIsAnErrorWithItsCause) {
  settings_.timeout_seconds = 1;
  const auto error = [&](const char* fault) {
    return error_opening(logged(std::string("step:create;fault:") + fault), settings_);
  };
  EXPECT_TRUE(contains(error("error"), "creates no delegate"));
  EXPECT_TRUE(contains(error("error"), "planted failure"));
  EXPECT_TRUE(contains(error("segfault"), "crashed (SIGSEGV) while it was being opened"));
  EXPECT_TRUE(contains(error("hang"), "hung for 1 s while it was being opened"));
}

TEST_F(Worker, AFailureToCloseIsAnIncident) {
  settings_.timeout_seconds = 1;
  for (const auto& [fault, what] :
       {std::pair{"abort", "crashed (SIGABRT)"}, {"exit", "crashed (exit 0)"}, {"hang", "hung"}}) {
    Executor& executor = open(std::string("step:destroy;fault:") + fault);
    EXPECT_TRUE(is_right(run_on(executor, good_), good_));
    executor.reset();
    const Lines incidents = executor.take_incidents();
    ASSERT_EQ(incidents.size(), 1);
    EXPECT_TRUE(contains(incidents[0], what));
    EXPECT_TRUE(contains(incidents[0], "while it was being closed"));
  }
}

TEST_F(Worker, ADeathBetweenJobsIsBlamedOnNeither) {
  Executor& executor = open("");
  EXPECT_TRUE(is_right(run_on(executor, good_), good_));
  const pid_t worker = logged_for("create").at(0);
  kill(worker, SIGKILL);
  ASSERT_TRUE(eventually([&] { return !is_alive(worker); }));
  EXPECT_TRUE(is_right(run_on(executor, good_), good_));
  EXPECT_EQ(executor.take_incidents(), Lines{"the subject crashed (SIGKILL) between two cases"});
}

TEST_F(Worker, KillsAtRandomMomentsSpoilNoOtherJob) {
  const Sample samples[] = {good_, addition({3000}), addition({100000})};
  Executor& executor = open("");
  executor.info();
  std::atomic<int> kills = 0;
  std::atomic<size_t> opened = 0;
  const std::jthread killer([&](const std::stop_token& stop) {
    std::minstd_rand random(1);
    // Each worker once, and only after it has finished a job.
    for (size_t seen = 0; !stop.stop_requested(); std::this_thread::sleep_for(1ms)) {
      if (const auto workers = logged_for("create"); opened > seen && workers.size() > seen) {
        std::this_thread::sleep_for(1us * (random() % 5000));
        kill(workers[seen++], SIGKILL);
        ++kills;
      }
    }
  });
  int crashes = 0;
  for (int i = 0; i < 6; ++i) executor.submit(samples[i % 3].job);
  for (int i = 0; kills < 25; ++i) {
    const Outcome outcome = executor.take();
    if (outcome.status == Outcome::kCrash) {
      EXPECT_EQ(outcome.signal, "SIGKILL");
      ++crashes;
    } else {
      ASSERT_TRUE(is_right(outcome, samples[i % 3]));
      opened = logged_for("create").size();
    }
    executor.submit(samples[i % 3].job);
  }
  EXPECT_LE(crashes, kills + 1);
}

TEST_F(Worker, TheDelegateIsMadeOnceOrForEachJobAndAlwaysDestroyed) {
  for (const bool fresh : {false, true}) {
    std::filesystem::remove(folder_ + "/log");
    SubjectSpec subject = logged("");
    subject.fresh_delegate = fresh;
    Sample sample = good_;
    sample.job.companion = sample.job.model;
    executor_ = make_worker_executor(subject, settings_);
    for (int i = 0; i < 3; ++i) EXPECT_TRUE(is_right(run_on(*executor_, sample), sample));
    executor_->reset();
    EXPECT_EQ(logged_for("create").size(), fresh ? 4 : 1);
    EXPECT_EQ(logged_for("destroy"), logged_for("create"));
  }
}

TEST_F(Worker, NoTwoWorkersAreAliveTogether) {
  const std::string lock = "lock_file:" + folder_ + "/lock";
  EXPECT_EQ(among_good_jobs(lock + ";fault:abort;step:delegate").status, Outcome::kCrash);
  for (int i = 0; i < 3; ++i) {
    executor_->submit(struck_.job);
    executor_->reset();
    EXPECT_TRUE(std::ranges::none_of(logged_for("create"), is_alive));
    EXPECT_TRUE(is_right(run_on(*executor_, good_), good_));
  }
  EXPECT_TRUE(logged_for("locked_out").empty());
}

TEST_F(Worker, ResetDoesNotWaitForAForgottenJobThatHangs) {
  Executor& executor = open("fault:hang;min_elements:100;seconds:1000");
  executor.info();
  executor.submit(struck_.job);
  std::this_thread::sleep_for(100ms);
  executor.reset();
  EXPECT_EQ(executor.take_incidents(), Lines());
  EXPECT_TRUE(is_right(run_on(executor, good_), good_));
}

TEST_F(Worker, OneThatLeaksIsReplacedUnnoticed) {
  settings_.recycle_growth = 4 << 20;
  Executor& executor = open("fault:leak;step:delegate");
  for (int i = 0; i < 4; ++i) {
    EXPECT_TRUE(is_right(run_on(executor, good_), good_));
    std::this_thread::sleep_for(120ms);  // It weighs itself ten times a second.
  }
  EXPECT_GT(logged_for("destroy").size(), 0);
  EXPECT_EQ(executor.take_incidents(), Lines());
}

TEST_F(Worker, OnePastTheMemoryLimitIsKilled) {
  settings_.memory_limit = 100 << 20;
  const Outcome outcome = among_good_jobs("fault:exhaust;megabytes:500");
  EXPECT_TRUE(ended(outcome, Outcome::kCrash, "invoke 1"));
  EXPECT_TRUE(contains(outcome.message, "too much memory"));
}

TEST_F(Worker, StopInterruptsAWaitAndLeavesNoProcess) {
  std::atomic<bool> stop = false;
  settings_.stop = &stop;
  Executor& executor = open("fault:hang");
  executor.info();
  executor.submit(good_.job);
  const std::jthread user([&] {
    std::this_thread::sleep_for(100ms);
    stop = true;
  });
  EXPECT_THROW(executor.take(), Interrupted);
  EXPECT_FALSE(is_alive(logged_for("create").at(0)));
  executor_.reset();
}

TEST_F(Worker, NoneOutlivesAKilledOpvet) {
  const pid_t opvet = fork();
  if (opvet == 0) {
    run_on(open("fault:hang"), good_);
    _exit(0);
  }
  ASSERT_TRUE(eventually([&] { return !logged_for("create").empty(); }));
  const pid_t worker = logged_for("create").at(0);
  EXPECT_NE(getsid(worker), getsid(0));  // So a terminal's Ctrl-C does not reach it.
  const pid_t supervisor = getsid(worker);
  kill(opvet, SIGKILL);
  waitpid(opvet, nullptr, 0);
  EXPECT_TRUE(eventually([&] { return !is_alive(worker) && !is_alive(supervisor); }));
}

TEST_F(Worker, DebugWaitsAndPrintsLive) {
  settings_.debug = true;
  settings_.timeout_seconds = 0.01;
  settings_.launcher = "exec 2>" + folder_ + "/terminal;";
  Executor& executor = open("fault:print;text:live");
  executor.submit(good_.job);
  const auto terminal = [&] {
    return std::string(std::istreambuf_iterator<char>(std::ifstream(folder_ + "/terminal").rdbuf()),
                       {});
  };
  ASSERT_TRUE(eventually([&] { return terminal().find("-USR1 ") != std::string::npos; }));
  std::this_thread::sleep_for(100ms);
  EXPECT_TRUE(logged_for("create").empty());
  kill(std::stoi(terminal().substr(terminal().find("-USR1 ") + 6)), SIGUSR1);
  EXPECT_TRUE(is_right(executor.take(), good_));
  EXPECT_TRUE(contains(terminal(), "live\nlive\n"));
}

TEST_F(Worker, ALauncherCarriesJobsAndCrashes) {
  // Pipes and a middleman on each side, as with ssh.
  settings_.launcher = R"(sh -c 'cat | "$0" | cat')";
  EXPECT_TRUE(ended(among_good_jobs("fault:segfault"), Outcome::kCrash, "invoke 1"));
}

TEST_F(Worker, ALostConnectionIsAnErrorNotACrash) {
  settings_.launcher =
      R"(sh -c '"$0" | dd bs=1 count=1500 status=none; echo Connection reset >&2; exit 255')";
  Executor& executor = open("");
  int finished = 0;
  const std::string error = error_of([&] {
    for (; finished < 100; ++finished) ASSERT_TRUE(is_right(run_on(executor, good_), good_));
  });
  EXPECT_GT(finished, 0);
  EXPECT_TRUE(contains(error, "the connection to the worker was lost"));
  EXPECT_TRUE(contains(error, "Connection reset"));
}

TEST_F(Worker, AKilledSupervisorIsAnErrorAndTakesItsWorkerAlong) {
  Executor& executor = open("");
  executor.info();
  const pid_t worker = logged_for("create").at(0);
  kill(getsid(worker), SIGKILL);
  ASSERT_TRUE(eventually([&] { return !is_alive(worker); }));
  EXPECT_TRUE(contains(error_of([&] { run_on(executor, good_); }), "was lost"));
}

TEST_F(Worker, OneThatDoesNotStartIsExplained) {
  const auto error = [&](std::string launcher, std::string worker = built("opvet-worker")) {
    return error_opening(logged(""),
                         {.worker = std::move(worker), .launcher = std::move(launcher)});
  };
  EXPECT_TRUE(contains(error("", built("absent")), "No such file"));
  EXPECT_TRUE(contains(error("env", built("absent")), "No such file"));
  EXPECT_TRUE(contains(error("echo Welcome;"), "print nothing to stdout:\n  Welcome"));
  EXPECT_TRUE(contains(error("echo opvet-worker, protocol 0; true"), "another release"));
}

}  // namespace
}  // namespace opvet::test
