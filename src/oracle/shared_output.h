#pragma once

#include "oracle/comparison.h"
#include "oracle/store.h"

namespace opvet {

// Judges a quantised output that later nodes read too. A back end that holds it as floats rounds it
// once for the caller and once for those nodes, and near a tie the two results may differ.
class SharedOutput : public Comparison {
 public:
  static bool applies(const Graph& graph, TensorId id, const Profile& profile);

  SharedOutput(const Tensor& tensor, const uint8_t* got, const Profile& profile,
               bool independent_data);

  // What the later nodes may have read.
  Operand take();

 private:
  void consume(size_t first, const Tile& tile) override;

  Arithmetic arithmetic_;
  Operand given_;
  Store nearest_;
};

}  // namespace opvet
