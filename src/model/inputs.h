#pragma once

#include <map>
#include <optional>
#include <string>

#include "subjects/job.h"
#include "tflite/model_reader.h"

namespace opvet {

struct InputFlags {
  std::vector<std::string> files;   // NAME=FILE.npy
  std::vector<std::string> shapes;  // NAME=1x224x224x3
  uint64_t seed = 1;
};

// The subgraphs that an application runs: those of the signatures, or else the first.
std::vector<int> entry_subgraphs(const Model& model);

// What a model's inputs are given.
class Inputs {
 public:
  // Throws Error for a name that is no input's, or a file or shape that does not fit its input.
  Inputs(const Model& model, const InputFlags& flags);

  // One for each input of the subgraph. Those that the user did not give are seeded.
  std::vector<Buffer> of(int subgraph) const;
  uint64_t seed() const { return seed_; }

 private:
  using Port = std::pair<int, TensorId>;  // With its subgraph.

  std::vector<Port> named(std::string_view name, std::string_view flag) const;
  void add_file(const std::string& argument);
  void add_shape(const std::string& argument);
  void set_shape(Port port, const Shape& shape);

  const Model& model_;
  uint64_t seed_;
  std::map<Port, Shape> shapes_;
  std::map<Port, Bytes> values_;
};

// If the tensor holds indices into tables, how many rows the smallest has.
std::optional<int> rows_looked_up(const Graph& graph, TensorId id);

// Values that a tensor of the graph might have: an image, indices within their table, or noise.
Bytes plausible_values(const Graph& graph, TensorId id, const Shape& shape, uint64_t seed);

}  // namespace opvet
