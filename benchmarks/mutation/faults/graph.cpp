#include <algorithm>

#include "toolkit/edits.h"

namespace opvet::mutation {
namespace {

constexpr std::string_view kClamps = "RELU RELU6 RELU_N1_TO_1";
constexpr std::string_view kWeighted = "CONV_2D DEPTHWISE_CONV_2D FULLY_CONNECTED";

// The position of the input that one of those operators computes, or -1.
int input_from(const Node& node, std::string_view operators) {
  for (const int position : {0, 1}) {
    if (is_one_of(node.producer(position), operators)) return position;
  }
  return -1;
}

// The input of a binary consumer that is not this node's result.
Operand other_input(const Node& node, const Node& consumer) {
  return consumer.input(consumer.input_id(0) == node.output_id(0) ? 1 : 0);
}

bool feeds_constant_arithmetic(const Node& node, std::string_view operators) {
  const Node* consumer = sole_consumer(node, operators);
  return consumer != nullptr && other_input(node, *consumer).is_constant();
}

bool has_clamping_consumer(const Node& node) {
  return std::ranges::any_of(node.consumers(),
                             [](const Node* next) { return is_one_of(next, "RELU RELU6"); });
}

// An earlier node of the same model that reads this node's constant second input.
const Node* earlier_user_of_constant(const Node& node) {
  if (!node.input(1).is_constant()) return nullptr;
  for (const Node* other : node.live_nodes()) {
    if (other == &node) break;
    if (other->context() == node.context() && other->input_id(1) == node.input_id(1)) return other;
  }
  return nullptr;
}

bool is_spatial_padding(const Node& pad, Index index) {
  return std::ranges::any_of(Shape{1, 2}, [&](int axis) {
    const double place = pad.output().coordinate(index, axis) - pad.input(1).stored(2 * axis);
    return place < 0 || place >= pad.input().dim(axis);
  });
}

bool reads_one_tensor_twice(Node& node) { return node.input_id(0) == node.input_id(1); }
void drop_activation(Node& node) { override_activation(node, Activation::none); }
void clamp_result(Node& node) {
  edit(node.output(), [](Index, double right) { return std::max(right, 0.0); });
}
void overwrite_first_input(Node& node) {
  node.input().set_stored_values(node.output().stored_values());
}

}  // namespace

Faults graph_faults() {
  return {
      {"pad_into_conv_swaps_sides", kind::kFusion, "PAD",
       "a PAD with unequal top and bottom feeds only a convolution: folding it swaps them",
       [](Node& node) { return sole_consumer(node, "CONV_2D DEPTHWISE_CONV_2D") != nullptr; },
       feeds([](Node& node) {
         rearrange(node.override_input(1), [](Index i) { return i == 2 || i == 3 ? 5 - i : i; });
       })},
      {"pad_into_max_pool", kind::kFusion, "PAD",
       "a float32 PAD feeds only a MAX_POOL_2D, with negative values at the border: folded in, its "
       "zeros no longer count",
       [](Node& node) { return is_f32(node) && sole_consumer(node, "MAX_POOL_2D") != nullptr; },
       rewrites([](Node& node) {
         const double lowest = std::min(std::ranges::min(real_values(node.input())), 0.0);
         edit(node.output(),
              [&](Index i, double right) { return is_spatial_padding(node, i) ? lowest : right; });
       })},
      {"clamp_replaces_fused_activation", kind::kFusion,
       "CONV_2D DEPTHWISE_CONV_2D FULLY_CONNECTED ADD",
       "a node with a fused activation feeds only a wider clamp: that replaces the activation",
       [](Node& node) { return sole_consumer(node, kClamps) != nullptr; },
       misreads(drop_activation)},
      {"add_folded_past_activation", kind::kFusion, kWeighted,
       "a node with a fused activation feeds only an ADD of a constant: that is folded into the "
       "bias, and the activation is lost",
       [](Node& node) { return feeds_constant_arithmetic(node, "ADD"); },
       misreads(drop_activation)},
      {"mul_folded_without_bias", kind::kFusion, kWeighted,
       "float32 with a bias feeds only a MUL by a constant: the weights are scaled, and the bias "
       "is not",
       [](Node& node) {
         return is_f32(node) && !has_clamp(node) && feeds_constant_arithmetic(node, "MUL");
       },
       feeds([](Node& node) {
         const Operand factors = other_input(node, *node.consumers()[0]);
         edit(node.override_input(2), [&](Index i, double bias) {
           const double factor = factors.real(i % factors.dim(-1));
           return factor == 0 ? bias : bias / factor;
         });
       })},
      {"matrix_add_taken_as_bias", kind::kFusion, "ADD",
       "a matrix product is added to a tensor of several rows: only its first row is added, as a "
       "bias",
       [](Node& node) {
         return input_from(node, "FULLY_CONNECTED BATCH_MATMUL") >= 0 &&
                !reads_one_tensor_twice(node);
       },
       feeds([](Node& node) {
         const Operand addend =
             node.override_input(1 - input_from(node, "FULLY_CONNECTED BATCH_MATMUL"));
         rearrange(addend, [&](Index i) { return i % addend.dim(-1); });
       })},
      {"sub_epilogue_order", kind::kFusion, "SUB",
       "the second input of a SUB comes from a convolution, matrix product or MEAN: fused, the "
       "operands are swapped",
       [](Node& node) {
         return is_one_of(node.producer(1), "CONV_2D FULLY_CONNECTED BATCH_MATMUL MEAN");
       },
       rewrites(
           [](Node& node) { map_binary(node, [](double a, double b, double) { return b - a; }); })},
      {"transpose_into_matmul", kind::kFusion, "TRANSPOSE",
       "a TRANSPOSE that moves a batch axis feeds only a BATCH_MATMUL: it is folded in as a swap "
       "of the last two axes",
       [](Node& node) { return sole_consumer(node, "BATCH_MATMUL") != nullptr; },
       rewrites([](Node& node) {
         const Index rows = node.input().dim(-2);
         const Index columns = node.input().dim(-1);
         const Shape order = integers(node.input(1));
         if (std::is_sorted(order.begin(), order.end())) return;
         move_elements(node, [&](const Shape& at) {
           const Index i = index_of(node.output(), at);
           return i - i % (rows * columns) + i % rows * columns + i / rows % columns;
         });
       })},
      {"transposes_cancel", kind::kFusion, "TRANSPOSE",
       "one TRANSPOSE feeds only another that is not its inverse: both are dropped",
       [](Node& node) {
         const Node* earlier = node.producer();
         return sole_consumer(node, "TRANSPOSE") != nullptr ||
                (is_one_of(earlier, "TRANSPOSE") &&
                 sole_consumer(*earlier, "TRANSPOSE") != nullptr);
       },
       rewrites([](Node& node) { node.output().set_stored_values(node.input().stored_values()); })},
      {"quantize_pair_elided", kind::kFusion, "QUANTIZE DEQUANTIZE",
       "a QUANTIZE of floats feeds a DEQUANTIZE: the pair is dropped, with its rounding and "
       "clamping",
       always, rewrites([](Node& node) {
         if (node.op() == "QUANTIZE" && node.input().is_float())
           node.memory = real_values(node.input());
         if (node.op() == "DEQUANTIZE" && is_one_of(node.producer(), "QUANTIZE"))
           node.output().set_stored_values(node.producer()->memory);
       })},
      {"merged_tables_zero_point", kind::kFusion, "LOGISTIC TANH LEAKY_RELU HARD_SWISH ELU GELU",
       "two 8-bit functions in a row: in their merged table, the second reads with the first's "
       "input zero point",
       [](Node& node) {
         return is_8_bit(node) &&
                is_one_of(node.producer(),
                          "LOGISTIC TANH LEAKY_RELU HARD_SWISH ELU GELU ABS RELU RELU6");
       },
       misreads([](Node& node) {
         node.override_quantization(node.input_id(0), 0, node.input().scale(),
                                    node.producer()->input().zero_point());
       })},
      {"gate_taken_as_swish", kind::kFusion, "MUL",
       "float32 LOGISTIC(x) times a tensor of the same shape that is not x: it is fused as x "
       "LOGISTIC(x)",
       [](Node& node) {
         const int gate = input_from(node, "LOGISTIC");
         return is_f32(node) && gate >= 0 && node.input(0).shape() == node.input(1).shape() &&
                node.producer(gate)->input_id(0) != node.input_id(1 - gate);
       },
       rewrites([](Node& node) {
         const bool gate_is_first = input_from(node, "LOGISTIC") == 0;
         map_binary(node, [&](double a, double b, double right) {
           const double gate = gate_is_first ? a : b;
           return gate > 0 && gate < 1 ? gate * std::log(gate / (1 - gate)) : right;
         });
       })},
      {"scale_overwrites_softmax_beta", kind::kFusion, "SOFTMAX",
       "a MUL by a constant feeds a SOFTMAX whose beta is not 1: the constant replaces beta",
       [](Node& node) {
         return is_one_of(node.producer(), "MUL") && node.producer()->input(1).is_constant();
       },
       misreads([](Node& node) { node.override_options(1.0F); })},
      {"padded_lanes_reach_sum", kind::kTail, "SUM MEAN",
       "float32 LOGISTIC, EXP or COS feeds a sum over a last axis that is no multiple of 4: the "
       "padding lanes, no longer zero, are added",
       [](Node& node) {
         const int axis = integers(node.input(1)).back();
         return is_f32(node) && is_one_of(node.producer(), "LOGISTIC EXP COS") &&
                (axis == -1 || axis == node.input().rank() - 1);
       },
       feeds([](Node& node) {
         const int width = node.input().dim(-1);
         const double extra =
             (3 - (width + 3) % 4) * (node.producer()->op() == "LOGISTIC" ? 0.5 : 1);
         edit(node.override_input(0),
              [&](Index i, double x) { return i % width == 0 ? x + extra : x; });
       })},
      {"clamp_fused_despite_fan_out", kind::kFusion,
       "CONV_2D DEPTHWISE_CONV_2D FULLY_CONNECTED ADD MUL",
       "a result feeds a RELU or RELU6 and another node: the other sees it clamped too",
       [](Node& node) { return node.consumers().size() > 1 && has_clamping_consumer(node); },
       rewrites(clamp_result)},
      {"clamp_fused_into_graph_output", kind::kBufferReuse,
       "CONV_2D DEPTHWISE_CONV_2D FULLY_CONNECTED ADD MUL",
       "a result is a graph output and feeds a RELU or RELU6: the output is clamped too",
       [](Node& node) { return node.writes_graph_output() && has_clamping_consumer(node); },
       rewrites(clamp_result)},
      {"in_place_on_graph_output", kind::kBufferReuse, "LOGISTIC TANH ABS NEG HARD_SWISH",
       "the input of a unary node is also a graph output: the node works in place",
       [](Node& node) {
         return node.producer() != nullptr && node.producer()->writes_graph_output();
       },
       rewrites(overwrite_first_input)},
      {"in_place_on_graph_input", kind::kBufferReuse, "MUL",
       "a fed tensor of over 64 elements times a constant scalar: the product is also left in the "
       "caller's input",
       [](Node& node) {
         return node.producer() == nullptr && !node.input().is_constant() &&
                node.input().size() > 64 && node.input(1).is_constant() &&
                node.input(1).size() == 1;
       },
       rewrites(overwrite_first_input)},
      {"shared_weights_share_bias", kind::kSharedTensor, kWeighted,
       "two nodes have the same constant weights and different biases: the second gets the first's "
       "packed bias",
       [](Node& node) {
         return is_one_of(earlier_user_of_constant(node), node.op()) &&
                earlier_user_of_constant(node)->input(2).is_constant();
       },
       feeds([](Node& node) {
         node.override_input(2).set_stored_values(
             earlier_user_of_constant(node)->input(2).stored_values());
       })},
      {"shared_constant_freed", kind::kSharedTensor, "ADD SUB MUL DIV MAXIMUM MINIMUM",
       "two nodes have the same constant second input: it is released after the first, and reads "
       "as zeros",
       [](Node& node) {
         return earlier_user_of_constant(node) != nullptr && node.output().is_float();
       },
       feeds([](Node& node) { clear(node.override_input(1), [](Index) { return true; }); })},
      {"square_ignores_activation", kind::kSharedTensor, "MUL",
       "a tensor times itself with RELU6 or RELU_N1_TO_1: it is run as SQUARE, which has no "
       "activation",
       reads_one_tensor_twice, misreads(drop_activation)},
      {"add_binds_tensor_once", kind::kSharedTensor, "ADD",
       "a quantised tensor plus itself: the second operand is never bound, and counts as zero",
       [](Node& node) { return reads_one_tensor_twice(node) && node.output().is_quantized(); },
       rewrites([](Node& node) { map_binary(node, [](double a, double, double) { return a; }); })},
      {"concatenate_places_tensor_once", kind::kSharedTensor, "CONCATENATION",
       "the first input is also the last: it is written straight to its first place, and the last "
       "stays zero",
       [](Node& node) {
         return node.input_count() > 1 && node.input_id(0) == node.input_id(node.input_count() - 1);
       },
       rewrites([](Node& node) {
         const int axis = node.options<int>();
         const Operand output = node.output();
         clear(output, [&](Index i) {
           return output.coordinate(i, axis) >= output.dim(axis) - node.input().dim(axis);
         });
       })},
  };
}

}  // namespace opvet::mutation
