// The oracle is trusted with what its own tests put to it: the kinds of operands and the option
// fields that an operator's generated cases have. So no operator lists them a second time.
#include "cases/oracle_coverage.h"

#include <bit>
#include <cmath>
#include <map>
#include <mutex>
#include <set>

#include "cases/declared_options.h"
#include "cases/stream.h"
#include "graph/error.h"

namespace opvet {
namespace {

// Enough to meet the rarest combination of a layer's weights and bias many times.
constexpr size_t kCasesOfEachType = 500;

bool takes_any_number_of_inputs(const Operator& op) {
  const Arguments arguments(op.parameters);
  return arguments.position_of("b") &&
         (arguments.position_of("count") || arguments.position_of("more"));
}

std::string kind_of(const Tensor& tensor, bool axis_matters) {
  std::string type(name_of(tensor.type));
  if (!tensor.quantized()) return type;
  if (tensor.quantization.block_size != 0) return type + " by blocks";
  if (tensor.quantization.per_tensor()) return "quantised " + type;
  return type + (axis_matters ? fmt::format(" by axis {}", tensor.quantization.axis) : " by axis");
}

std::string kinds_of(const Graph& graph, std::span<const TensorId> ids, bool axis_matters,
                     bool merge_repeats) {
  while (!ids.empty() && ids.back() == kAbsent) ids = ids.first(ids.size() - 1);
  std::string list;
  std::string last;
  for (const TensorId id : ids) {
    std::string kind = id == kAbsent ? "none" : kind_of(graph.tensors[id], axis_matters);
    if (merge_repeats && kind == last) continue;
    list += (list.empty() ? "" : ", ") + kind;
    last = std::move(kind);
  }
  return list;
}

// "quantised i8, i8 by axis 0, i32 by axis 0 -> quantised i8"
std::string operands_of(const Operator& op, const Graph& graph, const Node& node) {
  // Integer sums are bounded channel by channel.
  const bool axis_matters = op.sums && graph.tensors[node.outputs.front()].quantized();
  return kinds_of(graph, node.inputs, axis_matters, takes_any_number_of_inputs(op)) + " -> " +
         kinds_of(graph, node.outputs, axis_matters, true);
}

bool has_several_scales(const Graph& graph, const Node& node) {
  const Quantization* first = nullptr;
  for (const std::vector<TensorId>* ids : {&node.inputs, &node.outputs}) {
    for (const TensorId id : *ids) {
      if (id == kAbsent || !graph.tensors[id].quantized()) continue;
      if (first == nullptr) first = &graph.tensors[id].quantization;
      if (*first != graph.tensors[id].quantization) return true;
    }
  }
  return false;
}

// What an operator's cases have shown so far. They are drawn only until a question is answered.
class Experience {
 public:
  struct Question {
    std::string operands;
    bool several_scales;
    uint64_t fields;
  };

  explicit Experience(const Operator& op) : op_(op), fields_(declared_fields(op)) {}

  void require_known(const Question& question, const std::vector<ElementType>& likely_types) {
    for (const ElementType type : likely_types) {
      if (!op_.types.has(type) || is_known(question)) continue;
      const Stream stream = operator_stream(op_, type);
      for (size_t& drawn = drawn_[type]; drawn < kCasesOfEachType && !is_known(question); ++drawn) {
        const Graph graph = stream.draw(Random(0), drawn).blueprint.graph;
        const Node& node = graph.nodes.back();
        may_rescale_[operands_of(op_, graph, node)] |= has_several_scales(graph, node);
        fields_ |= nonzero_fields(node.options);
      }
    }
    const auto found = may_rescale_.find(question.operands);
    require(found != may_rescale_.end(), "the oracle has no {} for these operands: {:.200}",
            op_.name, question.operands);
    require(found->second || !question.several_scales,
            "{} is defined only for operands of one scale and zero point", op_.name);
    require((question.fields & ~fields_) == 0, "the oracle does not know field {} of its options",
            std::countr_zero(question.fields & ~fields_));
  }

 private:
  bool is_known(const Question& question) const {
    const auto found = may_rescale_.find(question.operands);
    return found != may_rescale_.end() && (found->second || !question.several_scales) &&
           (question.fields & ~fields_) == 0;
  }

  const Operator& op_;
  uint64_t fields_;
  std::map<std::string, bool> may_rescale_;  // By operands.
  std::map<ElementType, size_t> drawn_;
};

void require_like_a_case(const Operator& op, const Graph& graph, const Node& node) {
  std::vector<ElementType> types;
  for (const std::vector<TensorId>* ids : {&node.outputs, &node.inputs}) {
    for (const TensorId id : *ids) {
      if (id != kAbsent && std::ranges::count(types, graph.tensors[id].type) == 0)
        types.push_back(graph.tensors[id].type);
    }
  }
  const Experience::Question question{operands_of(op, graph, node), has_several_scales(graph, node),
                                      nonzero_fields(node.options)};
  static std::mutex mutex;
  static std::map<const Operator*, Experience> experience;
  const std::scoped_lock lock(mutex);
  experience.try_emplace(&op, op).first->second.require_known(question, types);
}

void require_sound(const Tensor& tensor) {
  require(is_computable(tensor.type), "the oracle does not compute with {}", name_of(tensor.type));
  require(tensor.role != Role::variable, "it keeps state in a variable");
  Shape nonzero = tensor.shape;
  for (int32_t& size : nonzero) size = size == 0 ? 1 : size;
  require(element_count(nonzero) <= kMaxElements, "the oracle is limited to tensors of {} elements",
          kMaxElements);
  const Quantization& given = tensor.quantization;
  // Weights that are all zero may have no scale. Blocks keep their sign in it.
  const bool constant = tensor.role == Role::constant && !given.per_tensor();
  for (const float scale : given.scales) {
    require(
        std::isfinite(scale) && (scale > 0 || (constant && scale == 0) || given.block_size != 0),
        "a tensor has the scale {}", scale);
  }
  for (const int64_t zero : given.zero_points) {
    const auto value = static_cast<double>(zero);
    require(value >= info(tensor.type).lowest && value <= info(tensor.type).highest,
            "a tensor of {} has the zero point {}", name_of(tensor.type), zero);
  }
  require(given.scales.size() <= 1 || given.block_size != 0 ||
              (given.axis < tensor.shape.size() && tensor.shape[given.axis] == given.scales.size()),
          "a tensor's scales do not fit its shape");
}

// Kernels add a bias to the integer sum as it is, whatever scale the file gives it.
void require_bias_in_step(const NodeView& node) {
  const int last = node.input_count() - 1;
  if (last < 2 || !node.has_input(last) || !kIntegers.has(node.input(last).type)) return;
  const Quantization& bias = node.input(last).quantization;
  const std::vector<float>& weights = node.input(1).quantization.scales;
  if (bias.empty() || weights.empty()) return;
  const double input = node.input(last == 2 ? 0 : 2).scale();
  for (size_t i = 0; i < std::max(bias.scales.size(), weights.size()); ++i) {
    const double product = input * weights[i % weights.size()];
    require(
        std::abs(bias.scales[i % bias.scales.size()] - product) <= 0x1p-20 * product + 0x1p-149 &&
            bias.zero_points[i % bias.scales.size()] == 0,
        "its bias's scale is not the product of its input's and its weights'");
  }
}

void require_covered(const Graph& graph, const Node& node) {
  const Operator* op = operator_with_code(node.code);
  require(op != nullptr && !op->as_tflite, "the oracle does not know this operator");
  require(!node.outputs.empty(), "it has no output");
  const bool own_table =
      node.table.tag == op->table.tag && node.table.in_second_union == op->table.in_second_union;
  require(own_table || (node.options.stored().empty() && node.options.entries().empty()),
          "it has another operator's options");
  for (const std::vector<TensorId>* ids : {&node.inputs, &node.outputs}) {
    for (const TensorId id : *ids) {
      if (id != kAbsent) require_sound(graph.tensors[id]);
    }
  }
  require_like_a_case(*op, graph, node);

  const NodeView view(graph, node);
  for (const Parameter& parameter : op->parameters) {
    if (!parameter.slots.empty()) read_parameter(parameter, view);
  }
  const Shapes shapes = op->shapes(view);
  require(shapes.size() == node.outputs.size(), "it has {} outputs, not {}", node.outputs.size(),
          shapes.size());
  for (int i = 0; i < shapes.size(); ++i) {
    require(shapes[i] == view.output(i).shape, "its operands give output {} the shape {}, not {}",
            i, to_string(shapes[i]), to_string(view.output(i).shape));
  }
  if (op->sums) require_bias_in_step(view);
}

}  // namespace

std::optional<std::string> why_not_covered(const Graph& graph, const Node& node) {
  try {
    require_covered(graph, node);
    return std::nullopt;
  } catch (const Error& error) {
    return error.what();
  }
}

}  // namespace opvet
