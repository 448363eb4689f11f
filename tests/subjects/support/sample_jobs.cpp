#include "subjects/support/sample_jobs.h"

#include <cstring>

#include "graph/error.h"
#include "graph/text.h"
#include "tflite/model_writer.h"

namespace opvet::test {
namespace {

enum Code { kAdd = 0, kPad = 34, kShape = 77, kCos = 108, kCumsum = 128 };
constexpr OptionsTable kAddOptions{11};

template <class Value>
Bytes bytes_of(const std::vector<Value>& values) {
  const auto* first = reinterpret_cast<const uint8_t*>(values.data());
  return {first, first + values.size() * sizeof(Value)};
}

// Small whole numbers, whose sums are exact even in float16.
Bytes ramp(const Shape& shape, int start, int step) {
  std::vector<float> values(element_count(shape));
  float* next = values.data();
  for (size_t i = 0; i < values.size(); ++i) *next++ = start + step * static_cast<int>(i % 101);
  return bytes_of(values);
}

Tensor fed(ElementType type, const Shape& shape) {
  return {.type = type, .shape = shape, .role = Role::fed};
}

Job job_of(const Graph& graph, std::vector<DataSet> data_sets) {
  Job job{.model = write_model(graph), .node_count = static_cast<int>(graph.nodes.size())};
  for (const TensorId id : graph.inputs) job.input_types.push_back(graph.tensors[id].type);
  for (const TensorId id : graph.outputs) {
    const Tensor& output = graph.tensors[id];
    job.outputs.push_back({output.type, output.shape_from_data ? id : kAbsent});
  }
  job.invocations = {0, static_cast<uint8_t>(data_sets.size() - 1), 0};
  job.data_sets = std::move(data_sets);
  return job;
}

Graph add_graph(ElementType type, const Shape& shape) {
  return {.tensors = {fed(type, shape), fed(type, shape), {.type = type, .shape = shape}},
          .nodes = {{.code = kAdd, .table = kAddOptions, .inputs = {0, 1}, .outputs = {2}}},
          .inputs = {0, 1},
          .outputs = {2}};
}

// For a graph whose fed tensors are all zeros, and whose one output is then zeros too.
Sample on_zeros(const Graph& graph) {
  const auto zeros = [&](TensorId id) {
    return Bytes(byte_size(graph.tensors[id].type, graph.tensors[id].size()));
  };
  DataSet data{.output_shapes = {graph.tensors[graph.outputs[0]].shape}};
  for (const TensorId id : graph.inputs)
    data.inputs.push_back({graph.tensors[id].shape, zeros(id)});
  return {job_of(graph, {data}), {{zeros(graph.outputs[0])}}};
}

testing::AssertionResult failure(const Outcome& outcome) {
  return testing::AssertionFailure() << "status " << int{outcome.status} << " in '" << outcome.step
                                     << "' " << outcome.signal << ": " << outcome.message << "\n"
                                     << outcome.log.substr(0, 2000);
}

}  // namespace

std::string dependency(const std::string& path) { return DEPS_DIR "/" + path; }
std::string built(const std::string& file) { return BUILD_DIR "/" + file; }

std::string litert(const std::string& folder) {
  return dependency(folder + "/ai_edge_litert/libLiteRt.so");
}

std::string classic_runtime() {
  return dependency("classic/pymicro_wakeword/lib/libtensorflowlite_c.so");
}

SubjectSpec cpu_subject(SubjectKind kind, std::string runtime) {
  return {.kind = kind, .runtime = std::move(runtime)};
}

SubjectSpec faulty_subject(std::string_view options, std::string runtime) {
  SubjectSpec subject = cpu_subject(SubjectKind::external, std::move(runtime));
  subject.library = built("libfaulty_delegate.so");
  for (const std::string_view option : split(options, ";")) {
    const size_t colon = option.find(':');
    subject.options.emplace_back(option.substr(0, colon), option.substr(colon + 1));
  }
  return subject;
}

WorkerSettings worker_settings() { return {.worker = built("opvet-worker")}; }

Sample addition(const Shape& shape, std::optional<Shape> resized) {
  Sample sample;
  std::vector<DataSet> data_sets;
  for (const Shape& size : {shape, resized.value_or(shape)}) {
    const int start = 7 * data_sets.size();
    data_sets.push_back({{{size, ramp(size, start, 1)}, {size, ramp(size, 1, 2)}}, {size}});
    sample.expected.push_back({ramp(size, start + 1, 3)});
  }
  sample.job = job_of(add_graph(ElementType::f32, shape), std::move(data_sets));
  return sample;
}

Sample addition_of_version(int version) {
  Graph graph = add_graph(ElementType::f32, {4});
  graph.nodes[0].version = version;
  return on_zeros(graph);
}

Sample addition_then_cumsum() {
  Graph graph = add_graph(ElementType::f32, {4});
  graph.tensors.push_back({.type = ElementType::i32, .role = Role::constant, .data = Bytes(4)});
  graph.tensors.push_back({.shape = {4}});
  graph.nodes.push_back({.code = kCumsum, .table = {102}, .inputs = {2, 3}, .outputs = {4}});
  graph.outputs = {4};
  return on_zeros(graph);
}

Sample fed_padding() {
  const Graph graph{.tensors = {fed(ElementType::f32, {2}),
                                fed(ElementType::i32, {1, 2}),
                                {.shape = {5}, .shape_from_data = true}},
                    .nodes = {{.code = kPad, .inputs = {0, 1}, .outputs = {2}}},
                    .inputs = {0, 1},
                    .outputs = {2}};
  const DataSet data{{{{2}, bytes_of<float>({3, 4})}, {{1, 2}, bytes_of<int32_t>({1, 2})}}, {{5}}};
  return {job_of(graph, {data}), {{bytes_of<float>({0, 3, 4, 0, 0})}}};
}

Sample shape_query() {
  Graph graph{.tensors = {fed(ElementType::f32, {2, 3}), {.type = ElementType::i32, .shape = {2}}},
              .nodes = {{.code = kShape, .table = {55}, .inputs = {0}, .outputs = {1}}},
              .inputs = {0},
              .outputs = {1}};
  graph.nodes[0].options.set({0, Slot::kByte}, static_cast<int>(ElementType::i32));
  Sample sample = on_zeros(graph);
  sample.expected = {{bytes_of<int32_t>({2, 3})}};
  return sample;
}

Sample aborting_addition() {
  Graph graph = add_graph(ElementType::i8, {4});
  for (Tensor& tensor : graph.tensors) tensor.quantization = {{1}, {0}};
  graph.tensors[2].quantization.scales = {1e-6F};
  return on_zeros(graph);
}

Sample bool_addition() { return on_zeros(add_graph(ElementType::boolean, {4})); }

Sample integer_cosine() {
  return on_zeros(
      {.tensors = {fed(ElementType::i32, {4}), {.type = ElementType::i32, .shape = {4}}},
       .nodes = {{.code = kCos, .inputs = {0}, .outputs = {1}}},
       .inputs = {0},
       .outputs = {1}});
}

Outcome run_on(Executor& executor, const Sample& sample) {
  executor.submit(sample.job);
  return executor.take();
}

Outcome run_on(const SubjectSpec& subject, const Sample& sample, const WorkerSettings& settings) {
  return run_on(*make_worker_executor(subject, settings), sample);
}

bool rounds_to_float16(Executor& executor) {
  Sample sample = addition({1, 1, 1, 1});
  sample.job.data_sets[0].inputs[0].bytes = bytes_of<float>({0x1p-20F});
  const Bytes sum = run_on(executor, sample).invocations.at(0).outputs.at(0).bytes;
  const bool rounded = sum == bytes_of<float>({1});
  EXPECT_TRUE(rounded || sum == bytes_of<float>({1 + 0x1p-20F}));
  return rounded;
}

testing::AssertionResult is_right(const Outcome& outcome, const Sample& sample) {
  const Job& job = sample.job;
  if (outcome.status != Outcome::kRan || outcome.invocations.size() != job.invocations.size()) {
    return failure(outcome);
  }
  for (size_t i = 0; i < job.invocations.size(); ++i) {
    Invocation expected;
    for (size_t output = 0; output < job.outputs.size(); ++output) {
      expected.outputs.push_back({job.data_sets[job.invocations[i]].output_shapes[output],
                                  sample.expected[job.invocations[i]][output]});
    }
    if (outcome.invocations[i] != expected) return failure(outcome) << "wrong invocation " << i;
  }
  return testing::AssertionSuccess();
}

testing::AssertionResult ended(const Outcome& outcome, Outcome::Status status,
                               std::string_view step) {
  return outcome.status == status && outcome.step == step ? testing::AssertionSuccess()
                                                          : failure(outcome);
}

testing::AssertionResult contains(std::string_view text, std::string_view part) {
  return testing::AssertionResult(text.find(part) != std::string_view::npos)
         << "looking for '" << part << "' in: " << text.substr(0, 2000);
}

std::string error_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "(no error)";
}

std::string error_opening(const SubjectSpec& subject, const WorkerSettings& settings) {
  return error_of([&] { make_worker_executor(subject, settings)->info(); });
}

}  // namespace opvet::test
