#include <algorithm>

#include "toolkit/edits.h"

namespace opvet::mutation {
namespace {

StridedSliceOptions masks(const Node& node) { return node.options<StridedSliceOptions>(); }

// Whether each entry of begin, end and strides stands for the axis of the same number.
bool has_plain_axes(const Node& node) {
  return masks(node).ellipsis_mask == 0 && masks(node).new_axis_mask == 0 &&
         node.input(3).size() == node.input().rank();
}

int last_stride(const Node& node) {
  return static_cast<int>(node.input(3).stored(node.input(3).size() - 1));
}

// Moves the first input's elements, so that the kernel finds at each place along `axis` the one
// that lies `distance` further on.
void shift_input(Node& node, int axis, int distance) {
  const Operand input = node.override_input(0);
  rearrange(input, [&](Index i) { return i + distance * input.stride(axis); });
}

int gather_axis(const Node& node) {
  const int axis = node.options<GatherOptions>().axis;
  return axis < 0 ? axis + node.input().rank() : axis;
}

}  // namespace

Faults indexing_faults() {
  return {
      {"slice_to_end_ignores_begin", kind::kCorner, "SLICE",
       "a size of -1 on a middle axis whose begin is above 0: the slice starts at 0",
       [](Node& node) { return node.input().rank() >= 3 && node.input(2).stored(1) == -1; },
       feeds([](Node& node) { shift_input(node, 1, -integers(node.input(1))[1]); })},
      {"slice_aligns_channel_offset", kind::kTail, "SLICE",
       "a multiple of 4 channels from a begin that is none: the begin is rounded down to one",
       [](Node& node) {
         return node.input().rank() > 1 && node.input(2).stored(node.input().rank() - 1) > 0 &&
                integers(node.input(2)).back() % 4 == 0;
       },
       feeds([](Node& node) { shift_input(node, -1, -(integers(node.input(1)).back() % 4)); })},
      {"strided_slice_backwards_start", kind::kCorner, "STRIDED_SLICE",
       "a last stride of -2 or less with its begin masked: the walk starts one short of the end",
       [](Node& node) {
         return has_plain_axes(node) && last_stride(node) <= -2 &&
                (masks(node).begin_mask >> (node.input().rank() - 1) & 1) != 0;
       },
       feeds([](Node& node) { shift_input(node, -1, -1); })},
      {"strided_slice_shrinks_negative_begin", kind::kCorner, "STRIDED_SLICE",
       "the first of several axes is shrunk at a negative begin: that is clamped to 0, not wrapped",
       [](Node& node) {
         return has_plain_axes(node) && node.input().rank() > 1 &&
                (masks(node).shrink_axis_mask & ~masks(node).begin_mask & 1) != 0 &&
                node.input(1).stored(0) < 0;
       },
       feeds([](Node& node) {
         shift_input(node, 0, -(node.input().dim(0) + integers(node.input(1))[0]));
       })},
      {"strided_slice_count_rounds_down", kind::kCorner, "STRIDED_SLICE",
       "a last stride of 3 or more with several outputs along it: the last of them is not copied",
       [](Node& node) {
         return has_plain_axes(node) && masks(node).shrink_axis_mask == 0 &&
                last_stride(node) >= 3 && channels(node) > 1;
       },
       rewrites([](Node& node) {
         clear(node.output(), [&](Index i) { return (i + 1) % channels(node) == 0; });
       })},
      {"gather_batch_uses_first_indices", kind::kAxis, "GATHER",
       "batch_dims other than 0, with a batch above 1: all items use the first's indices",
       [](Node& node) {
         return node.options<GatherOptions>().batch_dims != 0 && node.input(1).rank() > 1 &&
                node.input(1).dim(0) == node.input().dim(0);
       },
       feeds([](Node& node) {
         rearrange(node.override_input(1),
                   [item = node.input(1).stride(0)](Index i) { return i % item; });
       })},
      {"gather_int64_as_int32", kind::kCorner, "GATHER",
       "several fed int64 indices on an axis other than the first: they are read as int32",
       [](Node& node) {
         return node.input(1).type() == Type::kInt64 && !node.input(1).is_constant() &&
                gather_axis(node) > 0;
       },
       feeds([](Node& node) {
         rearrange(node.override_input(1), [](Index i) { return i % 2 == 0 ? i / 2 : -1; });
       })},
      {"gather_indices_in_fp16", kind::kSize, "GATHER EMBEDDING_LOOKUP",
       "an index above 2048: it passes through an fp16 and loses its low bits", always,
       feeds([](Node& node) {
         edit(node.override_input(node.op() == "GATHER" ? 1 : 0), [](Index, double index) {
           return index > 2048 ? index - std::fmod(index, std::ldexp(1, std::ilogb(index) - 10))
                               : index;
         });
       })},
      {"gather_nd_third_coordinate", kind::kAxis, "GATHER_ND",
       "indices of three or more coordinates: only two are read", always, feeds([](Node& node) {
         const Operand indices = node.override_input(1);
         clear(indices, [&](Index i) { return indices.coordinate(i, -1) >= 2; });
       })},
      {"scatter_nd_repeats_overwrite", kind::kTies, "SCATTER_ND",
       "an index that is given twice: the later update replaces the earlier", always,
       feeds([](Node& node) {
         const Shape indices = integers(node.input(0));
         const int width = node.input(0).dim(-1);
         const Index count = std::ssize(indices) / width;
         const Index slice = node.input(1).size() / count;
         clear(node.override_input(1), [&](Index i) {
           const auto own = indices.begin() + i / slice * width;
           for (auto later = own + width; later != indices.end(); later += width) {
             if (std::equal(own, own + width, later)) return true;
           }
           return false;
         });
       })},
      {"one_hot_clamps_index", kind::kCorner, "ONE_HOT",
       "an index outside the depth: it is clamped, where all should be off", always,
       feeds([](Node& node) {
         const Range valid{0, node.input(1).stored(0) - 1};
         edit(node.override_input(0), [&](Index, double index) { return valid.clamp(index); });
       })},
      {"reverse_odd_middle", kind::kCorner, "REVERSE_V2",
       "an odd length above 1 along an axis that is not the last: the middle is not copied",
       [](Node& node) { return node.input().stride(integers(node.input(1))[0]) > 1; },
       rewrites([](Node& node) {
         const int axis = integers(node.input(1))[0];
         const int length = node.output().dim(axis);
         clear(node.output(), [&](Index i) {
           return length > 1 && 2 * node.output().coordinate(i, axis) + 1 == length;
         });
       })},
      {"update_slice_start_not_clamped", kind::kCorner, "DYNAMIC_UPDATE_SLICE",
       "a start from which the update would pass the end of the first axis: nothing is updated",
       [](Node& node) {
         return node.input(2).stored(0) + node.input(1).dim(0) > node.input(0).dim(0);
       },
       rewrites([](Node& node) { node.output().set_stored_values(node.input().stored_values()); })},
      {"broadcast_to_cycles", kind::kBroadcast, "BROADCAST_TO",
       "a size of 1 is stretched after a larger one: the input is cycled through", always,
       rewrites([](Node& node) {
         move_elements(node, [&](const Shape& at) {
           return index_of(node.output(), at) % node.input().size();
         });
       })},
  };
}

}  // namespace opvet::mutation
