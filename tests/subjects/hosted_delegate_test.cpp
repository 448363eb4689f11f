#include <dlfcn.h>

#include <cstdlib>

#include "subjects/support/sample_jobs.h"

namespace opvet::test {
namespace {

SubjectSpec stable(const std::string& library, const std::string& runtime = litert()) {
  return {.kind = SubjectKind::stable,
          .runtime = runtime,
          .library = built(library),
          // A FlatBuffer whose root table is empty.
          .settings = {8, 0, 0, 0, 4, 0, 4, 0, 4, 0, 0, 0}};
}

TEST(StableDelegate, RunsOnBothRuntimesUnderItsOwnName) {
  const Sample sample = addition({2, 3});
  for (const std::string& runtime : {litert(), classic_runtime()}) {
    const auto executor =
        make_worker_executor(stable("libsample_delegate.so", runtime), worker_settings());
    EXPECT_TRUE(contains(executor->info().name, "sample"));
    EXPECT_FALSE(executor->info().version.empty());
    EXPECT_TRUE(is_right(run_on(*executor, sample), sample));
  }
}

TEST(StableDelegate, IsToldItsFolder) {
  make_local_executor(stable("libsample_delegate.so"))->info();
  const char* folder = std::getenv("TFLITE_STABLE_DELEGATE_LIBRARY_PATH");
  ASSERT_NE(folder, nullptr);
  EXPECT_EQ(std::string(folder) + "/", built(""));
}

TEST(StableDelegate, IsNeverUnloaded) {
  const SubjectSpec subject = stable("libfaulty_delegate_empty.so");
  EXPECT_ANY_THROW(make_local_executor(subject)->info());
  EXPECT_NE(dlopen(subject.library.c_str(), RTLD_LAZY | RTLD_NOLOAD), nullptr);
}

TEST(StableDelegate, IsRefusedWithTheCause) {
  EXPECT_TRUE(contains(error_opening(stable("libfaulty_delegate_abi2.so")), "version '2.0.0'"));
  EXPECT_TRUE(contains(error_opening(stable("libfaulty_delegate_empty.so")), "no functions"));
  EXPECT_TRUE(contains(error_opening(stable("libreflagged_delegate.so")), "is an external"));
  EXPECT_TRUE(contains(error_opening(stable("absent.so")), "No such file"));
  SubjectSpec unset = stable("libsample_delegate.so");
  unset.settings.clear();
  EXPECT_TRUE(contains(error_opening(unset), "needs its settings"));
}

TEST(ExternalDelegate, IsRefusedWithTheCause) {
  SubjectSpec subject = faulty_subject("colour:blue");
  EXPECT_TRUE(contains(error_opening(subject), "creates no delegate"));
  EXPECT_TRUE(contains(error_opening(subject), "colour"));
  subject.library = built("libfaulty_delegate_abi2.so");
  EXPECT_TRUE(contains(error_opening(subject), "is a stable delegate"));
  subject.library = classic_runtime();
  subject.runtime = classic_runtime();
  EXPECT_TRUE(contains(error_opening(subject), "does not export tflite_plugin_create_delegate"));
}

TEST(Companion, IsPreparedSecondAndRunsBeforeEachInvocationButTheLast) {
  Sample sample = addition({2, 3});
  sample.job.companion = sample.job.model;
  const auto strike = [&](const char* options) { return run_on(faulty_subject(options), sample); };
  EXPECT_TRUE(ended(strike("fault:abort;step:delegate;after_models:1"), Outcome::kCrash,
                    "companion compile"));
  EXPECT_TRUE(
      ended(strike("fault:error;after_invocations:1"), Outcome::kError, "companion invoke 2"));
  EXPECT_TRUE(ended(strike("fault:error;after_invocations:2"), Outcome::kError, "invoke 3"));
  const Outcome released = strike("fault:abort;step:release");
  EXPECT_TRUE(ended(released, Outcome::kCrash, "companion release"));
  EXPECT_EQ(released.invocations.size(), 2);
}

}  // namespace
}  // namespace opvet::test
