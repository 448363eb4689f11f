#include <algorithm>
#include <cstdint>

#include "toolkit/sums.h"

namespace opvet::mutation {
namespace {

// Shows the kernel the values that an input had when it first had its present size.
void freeze_input(Node& node, int position) {
  if (std::ssize(node.memory) != node.input(position).size())
    node.memory = node.input(position).stored_values();
  node.override_input(position).set_stored_values(node.memory);
}

// The input's shape at the node's first invocation. Call it on each one.
Shape first_shape(Node& node, int position = 0) {
  if (node.invocations() == 0) {
    const Shape shape = node.input(position).shape();
    node.memory.assign(shape.begin(), shape.end());
  }
  return {node.memory.begin(), node.memory.end()};
}

Index first_size(Node& node, int position = 0) {
  Index size = 1;
  for (const int dim : first_shape(node, position)) size *= dim;
  return size;
}

// Whether the data are elsewhere than at the first invocation since the node was prepared.
bool has_moved(Node& node, const Operand& operand) {
  const Values now = {static_cast<double>(node.preparations()),
                      static_cast<double>(reinterpret_cast<std::uintptr_t>(operand.raw().data))};
  if (node.memory.empty() || node.memory[0] != now[0]) node.memory = now;
  return node.memory != now;
}

// The newest node of the same operator and type in another model that is alive.
Node* twin(const Node& node) {
  Node* found = nullptr;
  for (Node* other : node.live_nodes()) {
    if (other->context() != node.context() && other->code() == node.code() &&
        other->output().type() == node.output().type())
      found = other;
  }
  return found;
}

bool has_newer_twin(Node& node) {
  const auto& nodes = node.live_nodes();
  return twin(node) != nullptr &&
         std::ranges::find(nodes, twin(node)) > std::ranges::find(nodes, &node);
}

int threads(const Node& node) { return std::max(node.context()->thread_count, 1); }

}  // namespace

Faults lifecycle_faults() {
  return {
      {"conv_packs_fed_weights_once", kind::kStale, "CONV_2D",
       "weights fed at run time, on later invocations: the first ones are used",
       [](Node& node) { return !node.input(1).is_constant() && node.producer(1) == nullptr; },
       feeds([](Node& node) { freeze_input(node, 1); })},
      {"fc_packs_fed_bias_once", kind::kStale, "FULLY_CONNECTED",
       "constant weights and a fed bias, on later invocations: the first bias is used",
       [](Node& node) { return node.input(1).is_constant() && !node.input(2).is_constant(); },
       feeds([](Node& node) { freeze_input(node, 2); })},
      {"prelu_keeps_fed_slopes", kind::kStale, "PRELU",
       "fed slopes, on later invocations: the first ones are used", always,
       feeds([](Node& node) { freeze_input(node, 1); })},
      {"gather_keeps_fed_indices", kind::kStale, "GATHER",
       "fed indices, on later invocations: the first ones are used",
       [](Node& node) { return node.preparations() == 1; },
       feeds([](Node& node) { freeze_input(node, 1); })},
      {"transpose_conv_accumulates", kind::kStale, "TRANSPOSE_CONV",
       "float32 with overlapping taps, on later invocations: the last output row is not cleared, "
       "and keeps the earlier sums too",
       [](Node& node) {
         return is_f32(node) && Window(node).rows.kernel > Window(node).rows.stride;
       },
       rewrites([](Node& node) {
         const Operand output = node.output();
         node.memory.resize(output.size());
         edit(output, [&](Index i, double right) {
           return output.coordinate(i, 1) == output.dim(1) - 1 ? right + node.memory[i] : right;
         });
         node.memory = real_values(output);
       })},
      {"reduce_max_keeps_running_maximum", kind::kStale, "REDUCE_MAX",
       "one output, on an invocation with a smaller maximum than an earlier one: the earlier stays",
       [](Node& node) { return node.output().size() == 1; }, rewrites([](Node& node) {
         node.memory.push_back(node.output().stored(0));
         node.output().set_stored(0, std::ranges::max(node.memory));
       })},
      {"softmax_double_buffer", kind::kStale, "SOFTMAX",
       "from the third invocation on: the second of two buffers is read again, so the result is "
       "the second's",
       [](Node& node) { return node.invocations() >= 1; },
       feeds([](Node& node) { freeze_input(node, 0); })},
      {"pool_keeps_output_pointer", kind::kStale, "MAX_POOL_2D",
       "the output's buffer has moved since the first invocation: the new one is not written",
       [](Node& node) { return has_moved(node, node.output()); }, kSkipsKernel},
      {"depthwise_keeps_input_pointers", kind::kStale, "DEPTHWISE_CONV_2D",
       "the input's buffer has moved since the first invocation: the table of row pointers is "
       "stale, and zeros are read",
       [](Node& node) { return has_moved(node, node.input()); },
       feeds([](Node& node) { clear(node.override_input(0), [](Index) { return true; }); })},
      {"dynamic_range_scale_kept", kind::kStale, "CONV_2D",
       "dynamic range, on an invocation with larger inputs than the first: they are clipped to its "
       "range",
       is_dynamic_range, feeds([](Node& node) {
         if (node.memory.empty()) {
           const auto [lowest, highest] = std::ranges::minmax(real_values(node.input()));
           node.memory = {std::max(-lowest, highest)};
         }
         edit(node.override_input(0),
              [&](Index, double x) { return Range{-node.memory[0], node.memory[0]}.clamp(x); });
       })},
      {"conv_keeps_first_padding", kind::kDynamicShape, "CONV_2D",
       "SAME and strided, after a resize that changes the left padding: the first padding is used",
       [](Node& node) {
         return first_shape(node).size() == 4 && node.memory[2] != node.input().dim(2) &&
                Window(node).is_same;
       },
       rewrites([](Node& node) {
         Sums sums(node);
         WindowAxis first = sums.window->columns;
         first.size = first_shape(node)[2];
         first.steps = (first.size + first.stride - 1) / first.stride;
         sums.window->columns.before = std::max(first.total_padding(), 0) / 2;
         sums.compute();
       })},
      {"mean_keeps_first_divisor", kind::kDynamicShape, "MEAN",
       "after a resize of a reduced axis: the sum is divided by the first count",
       [](Node& node) {
         return first_shape(node) != node.input().shape() &&
                std::ssize(node.memory) == node.input().rank();
       },
       rewrites([](Node& node) {
         const Shape axes = integers(node.input(1));
         double count = 1;
         for (int axis = 0; axis < node.input().rank(); ++axis) {
           if (std::ranges::count(axes, axis) +
                   std::ranges::count(axes, axis - node.input().rank()) >
               0)
             count *= node.memory[axis];
         }
         reduce(node, axes, [count](const Values& values) { return sum(values) / count; });
       })},
      {"add_stays_scalar", kind::kDynamicShape, "ADD",
       "the second input is resized from one element to several: it is still read as a scalar",
       [](Node& node) { return first_size(node, 1) == 1; },
       feeds([](Node& node) { rearrange(node.override_input(1), [](Index) { return 0; }); })},
      {"inner_buffer_does_not_grow", kind::kDynamicShape, "RELU RELU6 LOGISTIC TANH ADD MUL",
       "a tensor between two nodes is resized upwards: what passes its first size reads as zeros",
       [](Node& node) {
         return first_size(node) < node.input().size() && node.producer() != nullptr;
       },
       feeds([](Node& node) {
         clear(node.override_input(0), [held = first_size(node)](Index i) { return i >= held; });
       })},
      {"fc_keeps_first_row_count", kind::kDynamicShape, "FULLY_CONNECTED",
       "resized from one row to several: the kernel for one row stays, and repeats it",
       [](Node& node) { return first_size(node) == node.input(1).dim(1); },
       rewrites([](Node& node) {
         rearrange(node.output(), [&](Index i) { return i % channels(node); });
       })},
      {"pool_keeps_row_pitch", kind::kDynamicShape, "AVERAGE_POOL_2D",
       "resized to a smaller width: rows are still read at the first pitch",
       [](Node& node) {
         return first_shape(node).size() == 4 && node.memory[2] > node.input().dim(2);
       },
       feeds([](Node& node) {
         const Index row = node.input().stride(1);
         const Index pitch = first_shape(node)[2] * node.input().stride(2);
         rearrange(node.override_input(0), [&](Index i) { return i / row * pitch + i % row; });
       })},
      {"weight_cache_keyed_by_shape", kind::kSharedState, "CONV_2D FULLY_CONNECTED",
       "two live models have constant weights of one shape: the older runs with the newer's",
       [](Node& node) {
         return has_newer_twin(node) && node.input(1).is_constant() &&
                twin(node)->input(1).is_constant() &&
                twin(node)->input(1).shape() == node.input(1).shape();
       },
       feeds([](Node& node) {
         node.override_input(1).set_stored_values(twin(node)->input(1).stored_values());
       })},
      {"workspace_shared_by_models", kind::kSharedState, "SOFTMAX DEPTHWISE_CONV_2D",
       "a newer live model has the same operator and has run: the older's first output is the "
       "newer's",
       always, rewrites([](Node& node) {
         node.memory = {node.output().stored(0)};
         if (has_newer_twin(node) && !twin(node)->memory.empty())
           node.output().set_stored_values(twin(node)->memory);
       })},
      {"table_kept_from_earlier_model", kind::kSharedState, "TANH",
       "int8 after a model with the same input zero point and another scale: that model's table is "
       "used",
       is_i8, misreads([](Node& node) {
         static float scales[256] = {};  // The process-wide cache that is the fault.
         float& scale = scales[node.input().zero_point() & 255];
         if (scale == 0) scale = static_cast<float>(node.input().scale());
         node.override_quantization(node.input_id(0), 0, scale, node.input().zero_point());
       })},
      {"threads_drop_leftover_rows", kind::kThreads, "CONV_2D DEPTHWISE_CONV_2D",
       "several threads, and more output rows than threads but no multiple: the leftover rows stay "
       "zero",
       [](Node& node) { return threads(node) > 1 && node.output().dim(1) > threads(node); },
       rewrites([](Node& node) {
         const Operand output = node.output();
         clear(output, [&](Index i) {
           return output.coordinate(i, 1) >= output.dim(1) / threads(node) * threads(node);
         });
       })},
      {"threads_each_add_bias", kind::kThreads, "FULLY_CONNECTED",
       "several threads, a bias, and a depth over 8 times the output count: each thread's share "
       "adds the bias",
       [](Node& node) {
         return threads(node) > 1 && node.input(1).dim(1) > 8 * node.output().size();
       },
       rewrites([](Node& node) {
         Sums(node).compute(
             [&](const Sum& sum) { return sum.total() + (threads(node) - 1) * sum.bias; });
       })},
  };
}

}  // namespace opvet::mutation
