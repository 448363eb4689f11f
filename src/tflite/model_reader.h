#pragma once

#include <span>
#include <string>
#include <vector>

#include "graph/graph.h"

namespace opvet {

inline constexpr size_t kMaxModelTensors = size_t{1} << 20;  // And as many nodes.

struct Signature {
  struct Port {
    std::string name;
    TensorId tensor;
  };

  std::string key;
  int subgraph = 0;
  std::vector<Port> inputs;
  std::vector<Port> outputs;
};

// What a .tflite file holds. Tensors, nodes and subgraphs keep their numbers.
//
// Every index is in range; each tensor that a node reads is fed, constant, variable or written by
// one earlier node; no subgraph calls itself; a constant has all its data, dense even if it is
// sparse; and scales fit their tensor. Whether a node's operands fit its operator is not checked:
// see cases/oracle_coverage.h. Shapes are the file's, with `resizable_axes` from its shape
// signatures, and `shape_from_data` is never set.
struct Model {
  std::vector<Graph> subgraphs;  // At least one.
  std::vector<std::string> subgraph_names;
  std::vector<Signature> signatures;  // Old files have none.
  std::string description;
};

// Throws Error with the cause. The model does not refer to `file` afterwards.
Model read_model(std::span<const uint8_t> file);

// The same, and the error names the file.
Model read_model_file(const std::string& path);

// "CONV_2D", for any builtin operator, or a custom operator's own name.
std::string operator_name(const Node& node);

// The subgraphs that a node such as WHILE or CALL_ONCE runs.
std::vector<int> called_subgraphs(const Node& node);

}  // namespace opvet
