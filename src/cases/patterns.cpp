#include "cases/patterns.h"

#include <array>

namespace opvet {
namespace {

using enum ElementType;

constexpr TypeSet kF32{f32};
constexpr TypeSet kF32I8{f32, i8};
constexpr TypeSet kF32EightBit{f32, i8, u8};
constexpr auto kImage = Pattern::kImage;
constexpr auto kMatrices = Pattern::kMatrices;

// clang-format off
constexpr auto kPatterns = std::to_array<Pattern>({
    // Padding folded into the next window.
    {"PAD | CONV_2D,DEPTHWISE_CONV_2D in=@0", kF32EightBit, kImage},
    {"PAD spatial=on | CONV_2D,DEPTHWISE_CONV_2D in=@0 pad=valid", kF32I8, kImage},
    {"PAD,PADV2 spatial=on | MAX_POOL_2D,AVERAGE_POOL_2D in=@0", kF32I8, kImage},
    {"PADV2,MIRROR_PAD spatial=on | CONV_2D,DEPTHWISE_CONV_2D in=@0", kF32I8, kImage},
    {"PAD,PADV2 | PAD,PADV2,SLICE in=@0", kF32},
    {"PAD | ADD,MUL a=@0", kF32, kImage},
    {"SPACE_TO_BATCH_ND | CONV_2D,DEPTHWISE_CONV_2D in=@0 | BATCH_TO_SPACE_ND in=@1", kF32, kImage},

    // Activations, scales and offsets folded into their producer.
    {"CONV_2D,DEPTHWISE_CONV_2D,TRANSPOSE_CONV | RELU,RELU6,RELU_N1_TO_1,RELU_0_TO_1 in=@0", kF32EightBit},
    {"CONV_2D,DEPTHWISE_CONV_2D,FULLY_CONNECTED | LEAKY_RELU,HARD_SWISH,LOGISTIC,TANH,GELU,ELU in=@0", kF32I8},
    {"CONV_2D,DEPTHWISE_CONV_2D | PRELU a=@0 b_const=on", kF32I8},
    {"FULLY_CONNECTED,BATCH_MATMUL,ADD,SUB,MUL,DIV | RELU,RELU6,RELU_N1_TO_1 in=@0", kF32I8},
    {"MAX_POOL_2D,AVERAGE_POOL_2D,CONCATENATION | RELU,RELU6,RELU_N1_TO_1 in=@0", kF32I8},
    {"CONV_2D,DEPTHWISE_CONV_2D,TRANSPOSE_CONV,FULLY_CONNECTED | ADD,SUB,MUL,DIV a=@0 b_const=on", kF32I8},
    {"CONV_2D,DEPTHWISE_CONV_2D | MUL a=@0 b_const=on | ADD a=@1 b_const=on | RELU in=@2", kF32},
    {"ADD,MUL b_const=on | CONV_2D,DEPTHWISE_CONV_2D,FULLY_CONNECTED in=@0", kF32, kImage},
    {"FULLY_CONNECTED,BATCH_MATMUL | ADD,MUL a=@0", kF32I8},
    {"MAXIMUM,MINIMUM b_const=on | MINIMUM,MAXIMUM a=@0 b_const=on", kF32I8},
    {"ADD,MUL,FULLY_CONNECTED | MAXIMUM a=@0 b=scalar b_const=on | MINIMUM a=@1 b=scalar b_const=on", kF32},
    {"RELU,RELU6,RELU_N1_TO_1,LEAKY_RELU | RELU,RELU6,RELU_N1_TO_1,LEAKY_RELU in=@0", kF32I8},
    {"MUL,DIV,ADD,SUB | ADD,SUB,MUL,DIV a=@0", kF32I8},
    {"ADD,SUB,MUL,DIV b_const=on | ADD,SUB,MUL,DIV a=@0 b_const=on", kF32I8},

    // Blocks of real networks.
    {"DEPTHWISE_CONV_2D | CONV_2D in=@0 kernel=1x1", kF32I8},
    {"CONV_2D kernel=1x1 | DEPTHWISE_CONV_2D in=@0 | CONV_2D in=@1 kernel=1x1", kF32I8},
    {"CONV_2D,DEPTHWISE_CONV_2D | MAX_POOL_2D,AVERAGE_POOL_2D in=@0", kF32I8},
    {"DEPTHWISE_CONV_2D multiplier=1 stride=1x1 pad=same | ADD a=@0 b=@0:0 | RELU in=@1", kF32EightBit},
    {"CONV_2D out_c=6 groups=1 | CONV_2D in=@0 out_c=6 groups=1 stride=1x1 pad=same | ADD a=@1 b=@0", kF32I8},
    {"MEAN axes=1,2 keep_dims=on | CONV_2D in=@0 out_c=1 groups=1 kernel=1x1 | LOGISTIC in=@1 | MUL a=@0:0 b=@2", kF32I8, kImage},
    {"CONV_2D | MEAN in=@0 axes=1,2 | FULLY_CONNECTED in=@1 | SOFTMAX in=@2", kF32I8},
    {"RESIZE_BILINEAR,RESIZE_NEAREST_NEIGHBOR,DEPTH_TO_SPACE | CONV_2D in=@0", kF32I8},
    {"CONV_2D stride=1x1 pad=same | CONV_2D in=@0:0 stride=1x1 pad=same | CONCATENATION a=@0 b=@1 axis=3", kF32},
    {"FULLY_CONNECTED | GELU,RELU,TANH in=@0 | FULLY_CONNECTED in=@1", kF32I8},
    {"LOGISTIC,TANH,RELU6 | MUL a=@0:0 b=@0", kF32I8},

    // Normalisation.
    {"MEAN axes=-1 keep_dims=on | SUB a=@0:0 b=@0 act=none | SQUARE in=@1 | MEAN in=@2 axes=-1 keep_dims=on | RSQRT in=@3 | MUL a=@1 b=@4", kF32, kMatrices},
    {"SQUARE | MEAN,SUM in=@0 axes=-1 keep_dims=on | RSQRT,SQRT in=@1 | MUL,DIV a=@0:0 b=@2", kF32, kMatrices},
    {"MEAN keep_dims=on | SQUARED_DIFFERENCE a=@0:0 b=@0 | MEAN in=@1", kF32I8},
    {"MEAN,SUM,REDUCE_MAX,REDUCE_MIN keep_dims=on | SUB,MUL,ADD,DIV a=@0:0 b=@0", kF32I8},
    {"MEAN,SUM,REDUCE_MAX | ADD,MUL,DIV,SUB a=@0", kF32I8},
    {"MEAN,SUM,REDUCE_MAX | MEAN,SUM,REDUCE_MAX in=@0", kF32},
    {"REDUCE_MAX axes=-1 keep_dims=on | SUB a=@0:0 b=@0 act=none | EXP in=@1 | SUM in=@2 axes=-1 keep_dims=on | DIV a=@2 b=@3", kF32, kMatrices},
    {"MUL a=1x5x7 b=@0:0 | SUM,MEAN in=@0", kF32},

    // Attention, and transposes that a matrix product absorbs.
    {"TRANSPOSE | BATCH_MATMUL a=@0", kF32I8, kMatrices},
    {"TRANSPOSE | BATCH_MATMUL a=@0:0 b=@0", kF32I8, kMatrices},
    {"TRANSPOSE,RESHAPE | FULLY_CONNECTED in=@0", kF32I8, kMatrices},
    {"BATCH_MATMUL,FULLY_CONNECTED | TRANSPOSE,RESHAPE in=@0", kF32I8},
    {"BATCH_MATMUL | MUL a=@0 b=scalar b_const=on act=none | ADD a=@1 act=none | SOFTMAX in=@2 | BATCH_MATMUL a=@3", kF32I8},
    {"SOFTMAX | LOG,ARG_MAX in=@0", kF32},

    // Moves that cancel or merge.
    {"TRANSPOSE | TRANSPOSE,RESHAPE,SOFTMAX,MEAN in=@0", kF32I8},
    {"TRANSPOSE | RELU,ABS,LOGISTIC in=@0 | TRANSPOSE in=@1", kF32},
    {"RESHAPE,EXPAND_DIMS,SQUEEZE | RESHAPE,TRANSPOSE,SOFTMAX in=@0", kF32I8},
    {"SLICE,STRIDED_SLICE | SLICE,STRIDED_SLICE,PAD in=@0", kF32I8},
    {"CONCATENATION | SPLIT,SLICE,RELU in=@0", kF32I8},
    {"SPLIT | RELU,NEG,LOGISTIC in=@0", kF32I8},
    {"RELU,ABS,LOGISTIC | CONCATENATION a=@0 b=@0", kF32I8},
    {"TILE,BROADCAST_TO | ADD,MUL a=@0", kF32},

    // A producer that turns a padded channel's 0 into something else, then a sum over channels.
    {"LOGISTIC,EXP,COS,LOG,RSQRT | CONV_2D,FULLY_CONNECTED,MEAN,SUM,SOFTMAX,REDUCE_MAX in=@0", kF32, kImage},
    {"ADD,DIV,SUB | CONV_2D,FULLY_CONNECTED,MEAN,SUM,SOFTMAX,REDUCE_MAX in=@0", kF32, kImage},

    // Runs of 8-bit functions, which become one table, and the edges of a quantised region.
    {"LOGISTIC,TANH,HARD_SWISH,LEAKY_RELU,RELU,ABS,GELU | LOGISTIC,TANH,HARD_SWISH,LEAKY_RELU,RELU6 in=@0", kEightBit},
    {"TANH,LEAKY_RELU,HARD_SWISH | ADD,MUL a=@0 b=scalar b_const=on | LOGISTIC,TANH,RELU in=@1", kEightBit},
    {"QUANTIZE from=f32 | DEQUANTIZE in=@0", kEightBit},
    {"DEQUANTIZE | QUANTIZE in=@0 from=f32", kEightBit},
    {"QUANTIZE i8 from=f32 | QUANTIZE i8 in=@0 from=i8", {i8}},
    {"QUANTIZE from=f32 | CONV_2D,FULLY_CONNECTED,LOGISTIC,MAX_POOL_2D in=@0 | DEQUANTIZE in=@1", kEightBit, kImage},
    {"DEQUANTIZE | RELU f32 in=@0 | QUANTIZE in=@1 from=f32", kEightBit},
    {"CONV_2D,FULLY_CONNECTED,ADD | QUANTIZE i8 in=@0 from=i8", {i8}},

    // One tensor in two places.
    {"ADD,SUB,MUL,DIV,MAXIMUM,SQUARED_DIFFERENCE,CONCATENATION,BATCH_MATMUL b=@0:0", kF32I8},
    {"RELU,TANH,NEG | ADD,SUB,MUL,MINIMUM a=@0 b=@0", kF32I8},
    {"ADD,MUL b_const=on | ADD,SUB,MUL a=@0 b=@0:1", kF32I8},
    {"CONV_2D in=1x7x6x5 out_c=5 groups=1 kernel=3x3 pad=same weights=same | CONV_2D in=@0 out_c=5 groups=1 kernel=3x3 pad=same weights=same share=on", kF32I8},
    {"FULLY_CONNECTED in=3x9 out_c=9 depth_axes=1 weights=same | FULLY_CONNECTED in=@0 out_c=9 depth_axes=1 weights=same share=on", kF32I8},
    {"GREATER,LESS,EQUAL | SELECT_V2 cond=@0 a=@0:0 b=@0:1", kF32},
});
// clang-format on

}  // namespace

std::span<const Pattern> all_patterns() { return kPatterns; }

}  // namespace opvet
