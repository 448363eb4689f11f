#pragma once

#include <optional>
#include <vector>

#include "graph/graph.h"
#include "tflite/file_table.h"

namespace opvet {

// Reads a model's tensors. Those that share a buffer in the file share it in memory.
class TensorReader {
 public:
  TensorReader(ModelFile& file, const FileTable& model);

  // A subgraph's tensors, as constant, variable or computed. Throws Error, naming the tensor.
  std::vector<Tensor> read(const FileTable& subgraph);

 private:
  Tensor tensor(const FileTable& table);
  const SharedBytes& buffer(uint32_t index);
  void read_data(const FileTable& table, Tensor& tensor);
  Quantization blockwise(const FileTable& table, const Tensor& tensor,
                         const std::vector<Tensor>& all);

  ModelFile& file_;
  std::vector<FileTable> tables_;
  std::vector<std::optional<SharedBytes>> buffers_;
};

}  // namespace opvet
