#include <algorithm>
#include <numeric>
#include <set>

#include "toolkit/edits.h"

namespace opvet::mutation {
namespace {

Shape axes(const Node& node) { return integers(node.input(1)); }

std::set<int> distinct_axes(const Node& node) {
  std::set<int> distinct;
  for (const int axis : axes(node)) distinct.insert(axis < 0 ? axis + node.input().rank() : axis);
  return distinct;
}

Index reduced_count(const Node& node) { return node.input().size() / node.output().size(); }
bool reduces_last_axis(const Node& node) {
  return distinct_axes(node).contains(node.input().rank() - 1);
}

double last_best_position(const Values& values, bool wants_largest) {
  const auto best = wants_largest ? std::max_element(values.rbegin(), values.rend())
                                  : std::min_element(values.rbegin(), values.rend());
  return static_cast<double>(values.rend() - best - 1);
}

CumsumOptions scan(const Node& node) { return node.options<CumsumOptions>(); }

}  // namespace

Faults reduction_faults() {
  return {
      {"mean_repeated_axis_counts_twice", kind::kCorner, "MEAN",
       "an axis that is listed twice: its size is in the divisor twice",
       [](Node& node) { return distinct_axes(node).size() < axes(node).size(); },
       rewrites([](Node& node) {
         double divisor = 1;
         for (const int axis : axes(node)) divisor *= node.input().dim(axis);
         reduce(node, axes(node),
                [divisor](const Values& values) { return sum(values) / divisor; });
       })},
      {"sum_gap_between_axes", kind::kAxis, "SUM",
       "two axes with one that is kept between them: they are merged as if adjacent",
       [](Node& node) {
         const std::set<int> distinct = distinct_axes(node);
         return distinct.size() == 2 && *distinct.rbegin() - *distinct.begin() == 2;
       },
       feeds([](Node& node) {
         const Operand input = node.override_input(0);
         const int kept = *distinct_axes(node).begin() + 1;
         rearrange(input, [&](Index i) {
           const Shape at = coordinates(input, i);
           const Index within = i % input.stride(kept - 1) / input.stride(kept + 1);
           return i + (Index{at[kept + 1]} * input.dim(kept) + at[kept] - within) *
                          input.stride(kept + 1);
         });
       })},
      {"mean_running_sum_overflows", kind::kOverflow, "MEAN",
       "floats whose sum passes 65,504: it has the range of an fp16, and becomes infinite",
       [](Node& node) { return node.output().is_float(); }, rewrites([](Node& node) {
         edit(node.output(), [&](Index, double right) {
           return std::abs(right * reduced_count(node)) > 65504 ? right * HUGE_VAL : right;
         });
       })},
      {"mean_spatial_keeps_scale", kind::kQuantization, "MEAN",
       "8 bits over height and width of rank 4, with different scales: it is run as an average "
       "pool, which does not rescale",
       [](Node& node) {
         return is_8_bit(node) && node.input().rank() == 4 && distinct_axes(node) == std::set{1, 2};
       },
       rewrites([](Node& node) {
         const double factor = node.output().scale() / node.input().scale();
         reduce(node, axes(node),
                [factor](const Values& values) { return sum(values) / values.size() * factor; });
       })},
      {"sum_zero_point_once", kind::kQuantization, "SUM",
       "8 bits with an input zero point, over the first of several axes: it is subtracted once and "
       "not for each term",
       [](Node& node) {
         return is_8_bit(node) && node.input().rank() > 1 && distinct_axes(node).contains(0);
       },
       rewrites([](Node& node) {
         const double offset = -real_of(node.input(), 0) * (reduced_count(node) - 1);
         reduce(node, axes(node), [offset](const Values& values) { return sum(values) + offset; });
       })},
      {"sum_partial_work_group", kind::kSize, "SUM",
       "over 1024 terms, no multiple of 256: the last, partial work group is left out",
       [](Node& node) { return reduced_count(node) > 1024; }, rewrites([](Node& node) {
         reduce(node, axes(node), [](const Values& values) {
           return std::accumulate(values.begin(), values.end() - std::ssize(values) % 256, 0.0);
         });
       })},
      {"sum_of_nothing_unwritten", kind::kSize, "SUM REDUCE_PROD",
       "an empty input and an output that is not: the node is skipped",
       [](Node& node) {
         return node.input().size() == 0 && node.input(1).is_constant() &&
                !node.input().is_constant();
       },
       kSkipsKernel},
      {"reduce_max_padded_lanes", kind::kTail, "REDUCE_MAX",
       "the last axis, above 4 and no multiple of 4, with only negative values: the zeros that pad "
       "it win",
       [](Node& node) {
         return reduces_last_axis(node) && node.input().dim(-1) > 4 &&
                node.input().dim(-1) % 4 != 0;
       },
       rewrites([](Node& node) {
         edit(node.output(), [](Index, double right) { return std::max(right, 0.0); });
       })},
      {"reduce_min_starts_at_fp16_limit", kind::kOverflow, "REDUCE_MIN",
       "float32 with all values above 65,504: that is the starting value", is_f32,
       rewrites([](Node& node) {
         edit(node.output(), [](Index, double right) { return std::min(right, 65504.0); });
       })},
      {"reduce_prod_negative_axis_drops_dims", kind::kAxis, "REDUCE_PROD",
       "keep_dims with a constant, negative first axis: the reduced dimensions are dropped",
       [](Node& node) { return node.input(1).is_constant() && node.input(1).stored(0) < 0; },
       misreads([](Node& node) { node.override_options(false); })},
      {"reduce_any_first_word", kind::kSize, "REDUCE_ANY REDUCE_ALL",
       "over 32 terms, with the deciding ones after the 32nd: only one word of flags is read",
       [](Node& node) { return reduced_count(node) > 32; }, rewrites([](Node& node) {
         const double needed = node.op() == "REDUCE_ANY" ? 1 : 32;
         reduce(node, axes(node), [needed](const Values& values) {
           return std::accumulate(values.begin(), values.begin() + 32, 0.0) >= needed;
         });
       })},
      {"arg_max_last_tie", kind::kTies, "ARG_MAX ARG_MIN",
       "a tie for the best value along an axis that is not the last: the last position is given",
       [](Node& node) { return !reduces_last_axis(node); }, rewrites([](Node& node) {
         reduce(node, axes(node), [&](const Values& values) {
           return last_best_position(values, node.op() == "ARG_MAX");
         });
       })},
      {"arg_max_8_bit_position", kind::kSize, "ARG_MAX",
       "8-bit inputs with the largest after position 255: positions are kept in bytes",
       [](Node& node) {
         return node.input().type() == Type::kInt8 || node.input().type() == Type::kUInt8;
       },
       rewrites([](Node& node) {
         edit(node.output(), [](Index, double right) { return std::fmod(right, 256); });
       })},
      {"arg_max_signed_bytes", kind::kQuantization, "ARG_MAX ARG_MIN",
       "uint8 along a last axis of 16 or more: the vector loop compares signed bytes",
       [](Node& node) {
         return node.input().type() == Type::kUInt8 && reduces_last_axis(node) &&
                node.input().dim(-1) >= 16;
       },
       feeds([](Node& node) {
         const Operand input = node.override_input(0);
         for (Index i = 0; i < input.size(); ++i)
           input.set_stored(i, std::fmod(input.stored(i) + 128, 256));
       })},
      {"top_k_unstable", kind::kTies, "TOPK_V2",
       "equal values among the top k: the later position comes first", always,
       rewrites([](Node& node) {
         const Operand values = node.output(0);
         for (Index i = 0; i + 1 < values.size(); ++i) {
           if (values.coordinate(i + 1, -1) == 0 || values.stored(i) != values.stored(i + 1))
             continue;
           const double earlier = node.output(1).stored(i);
           node.output(1).set_stored(i, node.output(1).stored(i + 1));
           node.output(1).set_stored(i + 1, earlier);
         }
       })},
      {"top_k_flat_positions", kind::kAxis, "TOPK_V2",
       "k = 1 with several rows: positions count from the start of the tensor",
       [](Node& node) { return channels(node) == 1; }, rewrites([](Node& node) {
         edit(node.output(1),
              [&](Index row, double right) { return right + row * node.input().dim(-1); });
       })},
      {"cumsum_exclusive_and_reverse", kind::kCorner, "CUMSUM",
       "exclusive and reverse together: the sums are inclusive",
       [](Node& node) { return scan(node).exclusive && scan(node).reverse; },
       misreads([](Node& node) { node.override_options(CumsumOptions{false, true}); })},
      {"cumsum_carry_lost", kind::kSize, "CUMSUM",
       "inclusive and forward along over 128 elements: the carry into each block of 128 is lost",
       [](Node& node) {
         return !scan(node).exclusive && !scan(node).reverse &&
                node.input().dim(axes(node)[0]) > 128;
       },
       rewrites([](Node& node) {
         map_lanes(node, axes(node)[0], [](Values& lane) {
           for (std::size_t i = 1; i < lane.size(); ++i) lane[i] += i % 128 == 0 ? 0 : lane[i - 1];
         });
       })},
  };
}

}  // namespace opvet::mutation
