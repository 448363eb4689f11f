#pragma once

#include <optional>
#include <span>

#include "graph/function_ref.h"
#include "ops/core/blueprint.h"
#include "ops/core/operator.h"

namespace opvet {

struct Input {
  Fill fill;
  std::optional<ElementType> type;  // If not the case's. Then only kValues can have a scale.
  TensorId like = kAbsent;          // Takes this tensor's type, quantisation and range.
};

// Adds one node to a blueprint. An operator's `build` names its inputs and outputs in order;
// options that parameters declare, the version and the outputs' shapes follow by themselves.
class NodeBuilder {
 public:
  // Gives the tensor that an operand names. It may be an input of the node so far.
  using SourceFinder = FunctionRef<TensorId(const Source&, const Node& own)>;

  NodeBuilder(Blueprint& blueprint, const Operator& op, ElementType type,
              const Arguments& arguments, SourceFinder find_source, const Conditions& conditions,
              Random random);

  const Arguments& arguments() const { return arguments_; }
  const Conditions& conditions() const { return conditions_; }
  ElementType type() const { return type_; }
  bool quantized() const { return quantized_; }
  Random& random() { return random_; }
  Options& options() { return node_.options; }
  // Adding a tensor ends the life of these references.
  Tensor& tensor(TensorId id) { return blueprint_.graph.tensors[id]; }
  Range range(TensorId id) const { return blueprint_.fills[id].range; }

  // The operand that a parameter gives: a new tensor, fed or constant, or one of an earlier node.
  TensorId input(std::string_view parameter, Input spec = {});
  TensorId input(const Shape& shape, Role role, Input spec = {});
  TensorId input(TensorId id);
  // An input that the outputs' shapes depend on, such as axes or paddings. It is constant unless
  // the flag `fed_flag` is on.
  TensorId structural(std::span<const double> values, const Shape& shape, std::string_view fed_flag,
                      ElementType type = ElementType::i32);
  TensorId structural(const Dims& vector, std::string_view fed_flag,
                      ElementType type = ElementType::i32);

  // An output of the case's type, with a scale that fits the values expected.
  TensorId output(Range expected);
  TensorId output(ElementType type, Range expected, Quantization quantization = {});
  TensorId output_like(TensorId input);
  // For an operator whose outputs' shapes always depend on data.
  void shapes_depend_on_data() { shape_from_data_ = true; }

  // A tensor that is not yet an input. It may be an earlier constant, if the case shares them.
  TensorId add_tensor(Tensor tensor, Fill fill);
  // A node before this one that unpacks a constant, such as DEQUANTIZE. Returns its output.
  TensorId add_helper(std::string_view op_name, TensorId packed, ElementType unpacked_type);
  // A scale and zero point for an output of any type.
  Quantization fitted_quantization(ElementType type, Range expected);

  // Runs the operator's `build`, and adds the node. Throws Error if the arguments do not fit.
  void build();

 private:
  Quantization quantization_for(ElementType type, Range range, ZeroPoint zero);
  void store_options();
  void add_node(const Operator& op, Node node);

  Blueprint& blueprint_;
  const Operator& op_;
  ElementType type_;
  const Arguments& arguments_;
  SourceFinder find_source_;
  const Conditions& conditions_;
  Random random_;
  bool quantized_;
  bool shape_from_data_ = false;
  size_t earlier_tensors_;
  Node node_;
};

// The real values that a quantised tensor can hold.
Range representable(const Tensor& tensor);

// Sets the shapes of a node's outputs from its inputs. Throws Error if they do not fit, or are too
// large.
void infer_shapes(Graph& graph, const Node& node);

}  // namespace opvet
