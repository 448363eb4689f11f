#pragma once

#include <string>
#include <vector>

#include "graph/graph.h"

namespace opvet {

// A case of one operator as a kernel library is given it: by names, where a runtime gets a file.
struct Call {
  struct Parameter {
    std::string name;
    std::string word;  // Empty for a number or a list.
    std::vector<double> numbers;
  };

  std::string op;
  std::vector<Parameter> parameters;
  std::vector<Tensor> tensors;
  std::vector<TensorId> inputs;  // The operator's.
  std::vector<TensorId> outputs;
  std::vector<TensorId> input_ports;  // The job's.
  std::vector<TensorId> output_ports;
};

}  // namespace opvet
