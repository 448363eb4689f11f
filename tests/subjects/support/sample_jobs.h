#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <optional>

#include "worker/worker_executor.h"

namespace opvet::test {

std::string dependency(const std::string& path);
std::string built(const std::string& file);

// `folder` is where scripts/setup put the release.
std::string litert(const std::string& folder = "litert");
std::string classic_runtime();

SubjectSpec cpu_subject(SubjectKind kind, std::string runtime = litert());
// `options` as in "fault:abort;step:prepare".
SubjectSpec faulty_subject(std::string_view options, std::string runtime = litert());
WorkerSettings worker_settings();

// A job and the outputs of each of its data sets.
struct Sample {
  Job job;
  std::vector<std::vector<Bytes>> expected;
};

// A float ADD of two fed tensors, on two data sets. With `resized`, the second has that shape.
Sample addition(const Shape& shape, std::optional<Shape> resized = {});
Sample addition_of_version(int version);
// An ADD and then a CUMSUM, which XNNPACK does not take.
Sample addition_then_cumsum();
// A PAD by fed amounts, whose output has a shape that depends on data.
Sample fed_padding();
// A SHAPE, which the runtime folds to a constant.
Sample shape_query();
// An int8 ADD with scales so far apart that the builtin kernel aborts while it is prepared.
Sample aborting_addition();
// An ADD of bools, which the builtin kernel refuses with an error when it runs.
Sample bool_addition();
// A COS of integers, which the builtin kernel refuses with an error when it is prepared.
Sample integer_cosine();

Outcome run_on(Executor& executor, const Sample& sample);
Outcome run_on(const SubjectSpec& subject, const Sample& sample,
               const WorkerSettings& settings = worker_settings());

// Whether 1 + 2^-20 comes out as 1.
bool rounds_to_float16(Executor& executor);

// It ran, every output is exactly right, and nothing else was written.
testing::AssertionResult is_right(const Outcome& outcome, const Sample& sample);
testing::AssertionResult ended(const Outcome& outcome, Outcome::Status status,
                               std::string_view step);
testing::AssertionResult contains(std::string_view text, std::string_view part);

// The message of the Error that `action` throws.
std::string error_of(const std::function<void()>& action);
std::string error_opening(const SubjectSpec& subject,
                          const WorkerSettings& settings = worker_settings());

}  // namespace opvet::test
