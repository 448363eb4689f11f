// Each runtime is opened in a worker: two releases in one process crash.
#include <fstream>
#include <sstream>

#include "subjects/support/sample_jobs.h"

namespace opvet::test {
namespace {

struct Runtime {
  const char* name;
  std::string path;
};

class OnEachRuntime : public testing::TestWithParam<Runtime> {
 protected:
  static SubjectSpec cpu(SubjectKind kind) { return cpu_subject(kind, GetParam().path); }
  static SubjectSpec faulty(std::string_view options) {
    return faulty_subject(options, GetParam().path);
  }
  static SubjectSpec sample_delegate() {
    SubjectSpec subject = cpu(SubjectKind::external);
    subject.library = built("libsample_delegate.so");
    return subject;
  }
  // With 0 it is like most delegates, which cannot take dynamic shapes.
  static SubjectSpec with_flags(int flags, SubjectSpec subject) {
    subject.options.insert(subject.options.begin(),
                           {{"library", subject.library}, {"flags", std::to_string(flags)}});
    subject.library = built("libreflagged_delegate.so");
    return subject;
  }
};

INSTANTIATE_TEST_SUITE_P(, OnEachRuntime,
                         testing::Values(Runtime{"pinned", litert()},
                                         Runtime{"litert_2_1_6", litert("litert-2.1.6")},
                                         Runtime{"litert_2_4_1", litert("litert-2.4.1")},
                                         Runtime{"classic", classic_runtime()}),
                         [](const auto& runtime) { return runtime.param.name; });

TEST_P(OnEachRuntime, EverySubjectComputesThroughTheWholeLifecycle) {
  Sample with_companion = addition({3, 5}, Shape{4, 9});
  with_companion.job.companion = with_companion.job.model;
  Sample threaded = addition({64, 64});
  threaded.job.threads = 2;
  const Sample samples[] = {addition({2, 3}),
                            addition({}),
                            addition({2, 3}, Shape{40, 70}),
                            addition({40, 70}, Shape{1, 2}),
                            with_companion,
                            threaded};
  for (const SubjectSpec& subject :
       {cpu(SubjectKind::xnnpack), cpu(SubjectKind::builtin), sample_delegate(),
        with_flags(0, sample_delegate()), faulty("")}) {
    const auto executor = make_worker_executor(subject, worker_settings());
    for (const Sample& sample : samples) {
      EXPECT_TRUE(is_right(run_on(*executor, sample), sample))
          << executor->info().name << ", sample " << &sample - samples;
    }
    executor->reset();
    EXPECT_EQ(executor->take_incidents(), std::vector<std::string>());
  }
}

TEST_P(OnEachRuntime, BindsEmptyConstantAndDynamicOutputs) {
  const auto executor = make_worker_executor(cpu(SubjectKind::builtin), worker_settings());
  for (const Sample& sample : {addition({2, 0, 3}), addition({0}), shape_query(), fed_padding()}) {
    EXPECT_TRUE(is_right(run_on(*executor, sample), sample));
  }
}

TEST_P(OnEachRuntime, ReportsTheTrueShapeOfADynamicOutput) {
  Sample sample = fed_padding();
  sample.job.data_sets[0].inputs[1].bytes[0] = 4;  // Pads by more than the model expects.
  const Outcome outcome = run_on(cpu(SubjectKind::builtin), sample);
  ASSERT_TRUE(ended(outcome, Outcome::kRan, ""));
  EXPECT_EQ(outcome.invocations.at(0).outputs.at(0), (Buffer{{8}, {}}));
}

TEST_P(OnEachRuntime, PartOfAGraphIsDeclinedAndNotRun) {
  const Outcome outcome = run_on(cpu(SubjectKind::xnnpack), addition_then_cumsum());
  EXPECT_TRUE(ended(outcome, Outcome::kDeclined, "compile"));
  EXPECT_EQ(outcome.delegated_nodes, 1);
  EXPECT_TRUE(outcome.invocations.empty());
}

TEST_P(OnEachRuntime, WhatTheBuiltinKernelsRefuseIsDeclinedButAnAbortIsTheirCrash) {
  const auto executor = make_worker_executor(cpu(SubjectKind::builtin), worker_settings());
  EXPECT_TRUE(ended(run_on(*executor, addition_of_version(99)), Outcome::kDeclined, "compile"));
  EXPECT_TRUE(ended(run_on(*executor, bool_addition()), Outcome::kDeclined, "invoke 1"));
  const Outcome refused = run_on(*executor, integer_cosine());
  EXPECT_TRUE(ended(refused, Outcome::kDeclined, "prepare"));
  EXPECT_TRUE(contains(refused.log, "COS"));
  const Outcome aborted = run_on(*executor, aborting_addition());
  EXPECT_TRUE(ended(aborted, Outcome::kCrash, "prepare"));
  EXPECT_EQ(aborted.signal, "SIGABRT");
}

TEST_P(OnEachRuntime, ADelegateIsNotBlamedForTheRuntimesKernels) {
  const auto executor = make_worker_executor(with_flags(0, faulty("")), worker_settings());
  for (const Sample& sample :
       {addition_of_version(99), integer_cosine(), fed_padding(), aborting_addition()}) {
    const Outcome outcome = run_on(*executor, sample);
    EXPECT_TRUE(ended(outcome, Outcome::kDeclined, "compile"));
    EXPECT_TRUE(contains(outcome.message, "the runtime"));
  }
  const SubjectSpec with_propagated_shapes = with_flags(3, faulty(""));
  EXPECT_TRUE(
      ended(run_on(with_propagated_shapes, aborting_addition()), Outcome::kDeclined, "prepare"));
  EXPECT_TRUE(ended(run_on(faulty(""), addition_of_version(99)), Outcome::kDeclined, "compile"));
}

TEST_P(OnEachRuntime, ADelegateIsBlamedForItsOwnFailuresInTheSameSteps) {
  const Sample sample = addition({4});
  for (const int flags : {0, 1, 3}) {
    for (const char* step : {";step:delegate", ";step:prepare"}) {
      const auto status = [&](const std::string& fault) {
        return run_on(with_flags(flags, faulty(fault + step)), sample).status;
      };
      EXPECT_EQ(status("fault:error"), Outcome::kError) << step << flags;
      EXPECT_EQ(status("fault:abort"), Outcome::kCrash) << step << flags;
    }
  }
  // The runtime's kernel would abort here, but only this delegate calls it.
  EXPECT_EQ(run_on(faulty(""), aborting_addition()).status, Outcome::kCrash);
}

TEST_P(OnEachRuntime, SeesWhatASubjectDoesToTheBuffers) {
  const Sample sample = addition({2, 3});
  const auto invocations = [&](std::string_view options) {
    const Outcome outcome = run_on(faulty(options), sample);
    EXPECT_TRUE(ended(outcome, Outcome::kRan, "")) << options;
    return outcome.invocations;
  };
  const auto unwritten = invocations("fault:unwritten");
  for (size_t i = 0; i < 3; ++i) {
    EXPECT_EQ(unwritten.at(i).outputs.at(0).bytes, Bytes(24, output_marker(i)));
  }
  EXPECT_EQ(invocations("fault:input_changed").at(0).changed_input, 0);
  EXPECT_EQ(invocations("fault:overrun;bytes:1").at(0).overrun_output, 0);
  EXPECT_EQ(invocations("fault:wrong_shape").at(0).outputs.at(0), (Buffer{{1, 2, 3}, {}}));
  EXPECT_EQ(invocations("fault:wrong_size").at(0).outputs.at(0), (Buffer{{7}, {}}));
}

TEST_P(OnEachRuntime, XnnpackTakesItsFlags) {
  SubjectSpec subject = cpu(SubjectKind::xnnpack);
  EXPECT_FALSE(rounds_to_float16(*make_worker_executor(subject, worker_settings())));
  subject.xnnpack_flags = 7;  // Forces float16.
  EXPECT_TRUE(rounds_to_float16(*make_worker_executor(subject, worker_settings())));
}

TEST_P(OnEachRuntime, ASubjectThatLetsGoAfterAResizeHasDeclined) {
  const Outcome outcome =
      run_on(with_flags(0, sample_delegate()), addition({2, 3}, Shape{2, 3, 4}));
  EXPECT_TRUE(ended(outcome, Outcome::kDeclined, "resize"));
  EXPECT_EQ(outcome.delegated_nodes, 0);
  EXPECT_EQ(outcome.invocations.size(), 1);
}

TEST(Runtimes, EachReleaseHasReferenceKernels) {
  const Sample sample = addition({2, 3});
  for (const char* folder : {"litert", "litert-2.1.6", "litert-2.4.1"}) {
    EXPECT_TRUE(
        is_right(run_on(cpu_subject(SubjectKind::reference, litert(folder)), sample), sample));
  }
}

TEST(Runtimes, OneThatIgnoresTheChoiceOfKernelsIsRefused) {
  // A copy of a release, changed to look for its options under another identifier.
  std::stringstream contents;
  contents << std::ifstream(litert("litert-2.4.1")).rdbuf();
  std::string library = contents.str();
  const std::string identifier("cpu_options", sizeof "cpu_options");
  for (size_t at = 0; (at = library.find(identifier, at)) != std::string::npos;) library[at] = 'x';
  const std::string copy = testing::TempDir() + "opvet-runtime-" + std::to_string(getpid());
  std::ofstream(copy) << library;
  EXPECT_TRUE(contains(error_opening(cpu_subject(SubjectKind::reference, copy)),
                       "runs its builtin kernels when asked for reference"));
  std::remove(copy.c_str());
}

TEST(Runtimes, AResizeThatTheRuntimeRefusesKeepsTheFinishedInvocations) {
  const Outcome outcome = run_on(cpu_subject(SubjectKind::xnnpack, litert("litert-2.1.6")),
                                 addition({2, 3}, Shape{0, 3}));
  EXPECT_TRUE(ended(outcome, Outcome::kDeclined, "resize"));
  EXPECT_EQ(outcome.invocations.size(), 1);
}

TEST(Runtimes, SayWhatTheyAre) {
  const SubjectInfo classic =
      make_worker_executor(cpu_subject(SubjectKind::xnnpack, classic_runtime()), worker_settings())
          ->info();
  EXPECT_EQ(classic.name, "xnnpack");
  EXPECT_EQ(classic.runtime, "TFLite C API");
  EXPECT_EQ(classic.runtime_version, "2.17.1");
  EXPECT_FALSE(classic.machine.empty());
  const SubjectSpec oldest = cpu_subject(SubjectKind::builtin, litert("litert-2.1.6"));
  EXPECT_EQ(make_worker_executor(oldest, worker_settings())->info().runtime_version, "2.1.6");
}

TEST(Runtimes, RefuseWithTheCause) {
  const auto error = [](SubjectKind kind, const std::string& runtime) {
    return error_opening(cpu_subject(kind, runtime));
  };
  EXPECT_TRUE(contains(error(SubjectKind::xnnpack, built("absent.so")), "No such file"));
  EXPECT_TRUE(contains(error(SubjectKind::xnnpack, built("libsample_delegate.so")), "is neither"));
  EXPECT_TRUE(contains(error(SubjectKind::xnnpack, litert("litert-2.1.5")), "older than 2.1.6"));
  for (const SubjectKind kind : {SubjectKind::reference, SubjectKind::gpu, SubjectKind::npu}) {
    EXPECT_TRUE(contains(error(kind, classic_runtime()), "classic C API, which has no"));
  }
}

TEST(Runtimes, RunInThisProcessToo) {
  const auto executor = make_local_executor(faulty_subject("fault:error;min_elements:5"));
  const Sample small = addition({4});
  EXPECT_TRUE(is_right(run_on(*executor, small), small));
  EXPECT_TRUE(ended(run_on(*executor, addition({5})), Outcome::kError, "invoke 1"));
  executor->reset();
  EXPECT_TRUE(is_right(run_on(*executor, small), small));
}

}  // namespace
}  // namespace opvet::test
