// Shows the Python tests what opvet makes of each case line on standard input: the model, the
// inputs of its first invocation, and the oracle's values and radii for each output.
//
//   oracle_probe [--half] [--model-only] [--resized]
//
// Each of those is written as a 64-bit length and that many bytes. --resized shows the invocation
// after the case's resize, and a model that has its shapes.
#include <cstdio>
#include <iostream>
#include <set>
#include <string>

#include "cases/data.h"
#include "check/graph_judge.h"
#include "check/workload.h"
#include "tflite/model_writer.h"

namespace {

template <class T>
void write_block(std::span<const T> block) {
  const uint64_t size = block.size_bytes();
  std::fwrite(&size, sizeof(size), 1, stdout);
  if (size != 0) std::fwrite(block.data(), 1, size, stdout);
}

void show(const std::string& line, bool half, bool model_only, bool resized) {
  using namespace opvet;
  const Case test_case = parse_case(line);
  const Workload workload(test_case, half);
  const size_t data_set = resized ? workload.job.data_sets.size() - 1 : 0;
  const Graph& graph = workload.graph_for(data_set);
  // What TFLite cannot express is written with its own code, and its options are in the line.
  write_block<uint8_t>(workload.job.model.empty() || resized ? write_model(graph)
                                                             : workload.job.model);
  if (model_only) return;
  const std::vector<Buffer>& inputs = workload.job.data_sets[data_set].inputs;
  for (const Buffer& input : inputs) write_block<uint8_t>(input.bytes);
  const Assumptions assumptions{{half ? Precision::fp16 : Precision::fp32},
                                is_independent(test_case.settings.word<DataKind>("data"))};
  for (const Operand& output : estimate_outputs(graph, inputs, assumptions)) {
    std::vector<double> numbers(output.size());
    for (const Field field : {Field::value, Field::radius}) {
      output.read(field, 0, numbers);
      write_block<double>(numbers);
    }
  }
}

}  // namespace

int main(int argc, char** argv) try {
  const std::set<std::string> flags(argv + 1, argv + argc);
  for (std::string line; std::getline(std::cin, line);) {
    show(line, flags.contains("--half"), flags.contains("--model-only"),
         flags.contains("--resized"));
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
