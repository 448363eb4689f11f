// op_compat_test: the suite of `opvet check` as a GoogleTest program. See docs/kit.md.
#include <gtest/gtest.h>

#include <cstdio>
#include <cstdlib>
#include <map>

#include "check/exit_status.h"
#include "cli/common_flags.h"
#include "cli/expectation_flags.h"
#include "cli/stop_signals.h"
#include "kit/op_compat/group_run.h"
#include "report/escape.h"
#include "report/summary.h"
#include "report/text_table.h"

namespace opvet {
namespace {

int refuse(const std::string& cause) {
  std::fflush(stdout);
  std::fprintf(stderr, "op_compat_test: %s\n", printable(cause).c_str());
  raise_caught_signal();
  return kExitCouldNotRun;
}

bool narrows(const Selection& selection) {
  return !selection.lines.empty() || !selection.operators.empty() || !selection.types.empty() ||
         !selection.filter.empty() || selection.shard_count > 1;
}

// Has a test for each group of cases. Only once an iteration starts is it known which tests
// GoogleTest's filters and shards leave, and in which order; then their cases start to run.
class Program : public testing::EmptyTestEventListener {
 public:
  Program(const SubjectFlags& flags, const Selection& selection, CheckOptions options)
      : flags_(flags),
        options_(std::move(options)),
        selection_(selection),
        suite_(selection),
        groups_(group_cases(suite_)) {
    if (groups_.empty()) require_selected(selection);
    for (const CaseGroup& group : groups_) {
      const testing::TestInfo* test = testing::RegisterTest(
          group.op.c_str(), group.type.c_str(), nullptr, nullptr, "op_compat_test", 0,
          [this, &group] { return new GroupTest(*this, group); });
      group_of_[test] = &group;
    }
  }

  bool broke() const { return broke_; }

 private:
  class GroupTest : public testing::Test {
   public:
    GroupTest(Program& program, const CaseGroup& group) : program_(program), group_(group) {}
    void TestBody() override { program_.report(group_); }

   private:
    Program& program_;
    const CaseGroup& group_;
  };

  void OnTestIterationStart(const testing::UnitTest& tests, int /*iteration*/) override {
    std::vector<const CaseGroup*> chosen;
    for (int i = 0; i < tests.total_test_suite_count(); ++i) {
      const testing::TestSuite& of_operator = *tests.GetTestSuite(i);
      for (int k = 0; k < of_operator.total_test_count(); ++k) {
        const testing::TestInfo* test = of_operator.GetTestInfo(k);
        if (test->should_run()) chosen.push_back(group_of_.at(test));
      }
    }
    if (chosen.empty()) {
      if (std::getenv("GTEST_TOTAL_SHARDS") != nullptr || groups_.empty()) return;
      std::exit(refuse("no test matches --gtest_filter; they have names such as CONV_2D.f32"));
    }
    must_accept_ = !narrows(selection_) && chosen.size() == groups_.size();
    // GoogleTest has no way to give up here, and its XML would call tests that never ran passed.
    try {
      start(chosen);
    } catch (const Interrupted&) {
      std::exit(refuse("interrupted"));
    } catch (const std::exception& error) {
      std::exit(refuse(error.what()));
    }
  }

  void start(const std::vector<const CaseGroup*>& chosen) {
    if (!subject_) subject_ = choose_subject(flags_, &stop_);
    run_.emplace(suite_, chosen, *subject_, selection_, options_, stop_);
    std::printf("Subject: %s\n", printable(describe(run_->subject())).c_str());
  }

  void report(const CaseGroup& group) {
    const GroupOutcome outcome = run_->wait_for(group);
    if (outcome.cut_off && outcome.cut_off->kind == RunEnd::kInterrupted) {
      std::exit(refuse("interrupted"));
    }
    const Tally& tally = outcome.tally;
    for (size_t i = 0; i < kVerdictNames.size(); ++i) {
      if (tally.counts()[i] == 0) continue;
      testing::Test::RecordProperty(std::string(kVerdictNames[i]),
                                    std::to_string(tally.counts()[i]));
    }
    must_accept_ &= tally.counts().of(Verdict::declined) == tally.counts().total();

    std::string summary = totals(tally);
    if (outcome.abandoned != 0) {
      summary += fmt::format("; {} not run after so many deaths", outcome.abandoned);
    }
    const std::string balance = outcome.known.balance(tally.failed(), outcome.skipped);
    if (tally.failed() != 0) {
      ADD_FAILURE_AT(nullptr, -1) << summary << "\n"
                                  << balance << failure_list(tally, options_.rerun_command);
    }
    if (outcome.cut_off) {
      ADD_FAILURE_AT(nullptr, -1) << "not finished: " << printable(outcome.cut_off->cause);
    }
    if (testing::Test::HasFailure()) return;
    if (tally.counts().total() == 0) GTEST_SKIP() << balance;
    if (const std::optional<Result>& example = tally.declined_example()) {
      GTEST_SKIP() << summary << ", such as '" << example->line
                   << "': " << printable(example->reason);
    }
    if (GTEST_FLAG_GET(brief)) return;
    std::printf("%s\n%s", summary.c_str(), outcome.known.list(options_.rerun_command).c_str());
  }

  // This comes before GoogleTest's summary and XML.
  void OnTestIterationEnd(const testing::UnitTest& /*tests*/, int /*iteration*/) override {
    if (!run_) return;
    const RunEnd end = run_->finish();
    std::fputs(run_->remarks().c_str(), stdout);
    run_.reset();
    stop_ = false;
    raise_caught_signal();
    if (end.kind == RunEnd::kBroken) {
      broke_ = true;
      refuse(end.cause);
    }
    if (end.incidents != 0) {
      ADD_FAILURE_AT(nullptr, -1) << count_of(end.incidents, "failure")
                                  << " outside any case: " << printable(end.first_incident);
    }
    if (must_accept_) ADD_FAILURE_AT(nullptr, -1) << "the subject accepted none of the cases";
  }

  SubjectFlags flags_;
  CheckOptions options_;
  Selection selection_;
  Suite suite_;
  std::vector<CaseGroup> groups_;
  std::map<const testing::TestInfo*, const CaseGroup*> group_of_;
  std::atomic<bool>& stop_ = catch_stop_signals();
  std::optional<SubjectChoice> subject_;
  std::optional<GroupRun> run_;
  bool must_accept_ = false;  // The whole suite is run, and no case has been accepted yet.
  bool broke_ = false;
};

int run(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  SubjectFlags flags;
  Selection selection;
  CheckOptions options;
  const std::shared_ptr<CLI::App> app =
      make_program("op_compat_test", "Judges a subject, with a test for each operator and type.");
  add_subject_flags(*app, flags);
  add_profile_flags(*app, flags, options.require_full_delegation);
  add_selection_flags(*app, selection);
  add_worker_flags(*app, options);
  add_gate_flags(*app, options.gate);
  if (!parse_flags(*app, {argv + 1, argv + argc})) return kExitPassed;
  options.rerun_command = shell_quoted(argv[0]) + verdict_flags(*app);

  auto* program = new Program(flags, selection, std::move(options));
  testing::UnitTest::GetInstance()->listeners().Append(program);  // Which now owns it.
  const int status = RUN_ALL_TESTS();
  return program->broke() ? kExitCouldNotRun : status;
}

}  // namespace
}  // namespace opvet

int main(int argc, char** argv) {
  try {
    return opvet::run(argc, argv);
  } catch (const std::exception& error) {
    return opvet::refuse(error.what());
  }
}
