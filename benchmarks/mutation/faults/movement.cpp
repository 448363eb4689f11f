#include <algorithm>

#include "toolkit/edits.h"

namespace opvet::mutation {
namespace {

int padding_before(const Node& node, int axis) {
  return static_cast<int>(node.input(1).stored(2 * axis));
}

int concatenation_axis(const Node& node) {
  const int axis = node.options<int>();
  return axis < 0 ? axis + node.output().rank() : axis;
}

int long_axes(const Operand& operand) {
  const Shape shape = operand.shape();
  return static_cast<int>(std::ranges::count_if(shape, [](int size) { return size > 1; }));
}

void copy_in_order(Node& node) { node.output().set_stored_values(node.input().stored_values()); }

// Reads the last axis, of `outer` x `inner` values, as if it were `inner` x `outer`.
void transpose_channels(const Operand& operand, int outer) {
  const int depth = operand.dim(-1);
  const int inner = depth / outer;
  rearrange(operand,
            [&](Index i) { return i - i % depth + i % inner * outer + i % depth / inner; });
}

}  // namespace

Faults movement_faults() {
  return {
      {"pad_with_stored_zero", kind::kQuantization, "PAD",
       "int8 with a zero point and padding before the last axis: all padding is a stored 0",
       [](Node& node) { return is_i8(node) && padding_before(node, node.input().rank() - 1) > 0; },
       feeds([](Node& node) {
         for (const int tensor : {node.input_id(0), node.output_id(0)})
           node.override_quantization(tensor, 0, node.input().scale(), 0);
       })},
      {"pad_batch_all_after", kind::kAxis, "PAD PADV2",
       "rank 4 or more with padding before the first axis: it goes after it",
       [](Node& node) { return node.input().rank() >= 4 && padding_before(node, 0) > 0; },
       rewrites([](Node& node) {
         const Operand output = node.output();
         rearrange(output, [&](Index i) {
           return (i + padding_before(node, 0) * output.stride(0)) % output.size();
         });
       })},
      {"padv2_value_as_integer", kind::kCorner, "PADV2",
       "float32 with a fed padding value that has a fraction: it is truncated",
       [](Node& node) { return is_f32(node) && !node.input(2).is_constant(); },
       feeds([](Node& node) {
         edit(node.override_input(2), [](Index, double value) { return std::trunc(value); });
       })},
      {"mirror_pad_symmetric_far_side", kind::kCorner, "MIRROR_PAD",
       "symmetric with two or more after the last axis: the edge is repeated",
       [](Node& node) { return node.options<MirrorMode>() == MirrorMode::symmetric; },
       rewrites([](Node& node) {
         const Operand output = node.output();
         const int edge = padding_before(node, output.rank() - 1) + node.input().dim(-1) - 1;
         rearrange(output,
                   [&](Index i) { return i - std::max(output.coordinate(i, -1) - edge, 0); });
       })},
      {"transpose_same_shape_is_copy", kind::kAxis, "TRANSPOSE",
       "rank 3 or more with axes of equal size swapped, so that the shape stays: it is run as a "
       "copy",
       [](Node& node) {
         return node.input().rank() >= 3 && node.input().shape() == node.output().shape();
       },
       rewrites(copy_in_order)},
      {"transpose_five_long_axes", kind::kAxis, "TRANSPOSE",
       "five or more axes above size 1: the outermost loop is missing, and the first block is "
       "repeated",
       [](Node& node) { return long_axes(node.input()) >= 5; }, rewrites([](Node& node) {
         rearrange(node.output(), [block = node.output().stride(0)](Index i) { return i % block; });
       })},
      {"transpose_byte_tile_corner", kind::kTail, "TRANSPOSE",
       "8 bits with the last axis moved, and the output's last two sizes above 16 and no multiples "
       "of it: the corner tile stays zero",
       [](Node& node) {
         return is_8_bit(node) && node.output().dim(-2) > 16 && channels(node) > 16 &&
                node.input(1).stored(node.input().rank() - 1) != node.input().rank() - 1;
       },
       rewrites([](Node& node) {
         const Operand output = node.output();
         clear(output, [&](Index i) {
           return in_tail(output, i, 16) && output.coordinate(i, -2) >= output.dim(-2) / 16 * 16;
         });
       })},
      {"reshape_keeps_planar_layout", kind::kAxis, "RESHAPE",
       "rank 4 to rank 2 with several pixels and channels: the elements come out channel by "
       "channel",
       [](Node& node) { return node.input().rank() == 4 && node.output().rank() == 2; },
       rewrites([](Node& node) {
         const Operand input = node.input();
         const Index image = input.stride(0);
         const Index pixels = image / input.dim(3);
         rearrange(node.output(), [&](Index i) {
           return i - i % image + i % pixels * input.dim(3) + i % image / pixels;
         });
       })},
      {"concatenate_unaligned_channels", kind::kTail, "CONCATENATION",
       "three or more inputs along the last axis, the first a multiple of 4 wide and the second "
       "not: the third's first channel is lost",
       [](Node& node) {
         return node.input_count() >= 3 && concatenation_axis(node) == node.output().rank() - 1 &&
                node.input(0).dim(-1) % 4 == 0 && node.input(1).dim(-1) % 4 != 0;
       },
       rewrites([](Node& node) {
         clear(node.output(), [&](Index i) {
           return i % channels(node) == node.input(0).dim(-1) + node.input(1).dim(-1);
         });
       })},
      {"concatenate_ignores_zero_point", kind::kQuantization, "CONCATENATION",
       "uint8 with a last input whose zero point is not the output's: the difference is ignored",
       is_u8, misreads([](Node& node) {
         const int last = node.input_count() - 1;
         node.override_quantization(node.input_id(last), 0, node.input(last).scale(),
                                    node.output().zero_point());
       })},
      {"concatenate_sixth_input", kind::kSize, "CONCATENATION",
       "over five inputs: the later ones are never bound, and read as zeros", always,
       feeds([](Node& node) {
         for (int position = 5; position < node.input_count(); ++position)
           clear(node.override_input(position), [](Index) { return true; });
       })},
      {"split_middle_outputs_swapped", kind::kBufferReuse, "SPLIT UNPACK",
       "four or more outputs: the second and third are swapped",
       [](Node& node) { return node.output_count() >= 4; }, rewrites([](Node& node) {
         const Values second = node.output(1).stored_values();
         node.output(1).set_stored_values(node.output(2).stored_values());
         node.output(2).set_stored_values(second);
       })},
      {"split_v_inferred_size_offset", kind::kCorner, "SPLIT_V",
       "a size of -1 that is not the last: it counts as 0 in the offset of the last output",
       [](Node& node) {
         const Shape sizes = integers(node.input(1));
         return std::count(sizes.begin(), sizes.end() - 1, -1) == 1;
       },
       rewrites([](Node& node) {
         const Shape sizes = integers(node.input(1));
         const int axis = (integers(node.input(2))[0] + node.input().rank()) % node.input().rank();
         int offset = 0;
         for (std::size_t i = 0; i + 1 < sizes.size(); ++i) offset += std::max(sizes[i], 0);
         const Operand last = node.output(node.output_count() - 1);
         edit(last, [&](Index i, double) {
           Shape at = coordinates(last, i);
           at[axis] += offset;
           return node.input().real(index_of(node.input(), at));
         });
       })},
      {"pack_last_axis", kind::kAxis, "PACK",
       "three or more inputs of rank 1 or more, along the last axis: the data are laid out as for "
       "the axis before",
       [](Node& node) {
         return node.input_count() >= 3 && node.options<PackOptions>().axis == node.input().rank();
       },
       rewrites([](Node& node) {
         const Index width = node.input().dim(-1);
         const Index block = width * node.input_count();
         rearrange(node.output(), [&](Index i) {
           return i - i % block + i % width * node.input_count() + i % block / width;
         });
       })},
      {"depth_to_space_channel_major", kind::kAxis, "DEPTH_TO_SPACE",
       "a block of 3 or more and several output channels: the input is read channel first",
       [](Node& node) { return node.options<int>() >= 3; }, feeds([](Node& node) {
         transpose_channels(node.override_input(0), node.options<int>() * node.options<int>());
       })},
      {"space_to_depth_one_channel", kind::kAxis, "SPACE_TO_DEPTH",
       "one input channel: each block is read by columns",
       [](Node& node) { return node.input().dim(3) == 1; },
       rewrites([](Node& node) { transpose_channels(node.output(), node.options<int>()); })},
      {"batch_to_space_crop_side", kind::kCorner, "BATCH_TO_SPACE_ND",
       "unequal crops along the first spatial axis: the two sides are swapped", always,
       feeds([](Node& node) {
         rearrange(node.override_input(2), [](Index i) { return i < 2 ? 1 - i : i; });
       })},
      {"space_to_batch_image_order", kind::kAxis, "SPACE_TO_BATCH_ND",
       "a batch above 1: the output is ordered by image, not by place in the block",
       [](Node& node) { return node.input().dim(0) > 1; }, rewrites([](Node& node) {
         const Index image = node.output().stride(0);
         const int places = node.output().dim(0) / node.input().dim(0);
         rearrange(node.output(), [&](Index i) {
           return (i / image % places * node.input().dim(0) + i / image / places) * image +
                  i % image;
         });
       })},
      {"tile_repeats_elements", kind::kAxis, "TILE",
       "several axes are tiled, the last among them: its elements are each repeated, not the whole "
       "row",
       [](Node& node) {
         return channels(node) > node.input().dim(-1) &&
                node.output().size() / channels(node) > node.input().size() / node.input().dim(-1);
       },
       rewrites([](Node& node) {
         const int times = channels(node) / node.input().dim(-1);
         rearrange(node.output(),
                   [&](Index i) { return i - i % channels(node) + i % channels(node) / times; });
       })},
  };
}

}  // namespace opvet::mutation
