import numpy as np

from defects import AVX2, AVX512, Defect
from defects.layers import data, largest_bias, multiplier, weights
from defects.npu import (
    MISSHAPEN,
    NO_BUFFERS,
    NPU,
    RELU6,
    WRONG,
    fails,
    is_fed_or_computed_byte,
    steps_below_zero,
)

LAYERS = ("CONV_2D", "DEPTHWISE_CONV_2D", "TRANSPOSE_CONV", "FULLY_CONNECTED", "BATCH_MATMUL")


def has_fed_integer_bias(node):
    return node.settings.get("bias") == "fed" and node.outputs[0].quantized


def sums_bytes_in_pairs(node):
    is_plain_depthwise = node.op == "DEPTHWISE_CONV_2D" and node.options.depthMultiplier == 1
    return node.outputs[0].type in ("i8", "u8") and not is_plain_depthwise


def is_strided_pointwise(node):
    strides = (node.options.strideH, node.options.strideW)
    return node.inputs[1].shape[1:3] == (1, 1) and strides != (1, 1)


def zero_point_rises(tensor):
    """Whether the zero point comes out too high from the ends of the range, in float32."""
    if not tensor.quantized:
        return False
    steps = steps_below_zero(tensor)
    low, high = np.float32([-steps, 255 - steps]) * np.float32(tensor.scale)
    return -255 * low / (high - low) > steps


def has_no_offset(tensor):
    """Whether OpenVINO can hold it as int8 or uint8 without a zero point."""
    return is_fed_or_computed_byte(tensor) and steps_below_zero(tensor) in (0, 128)


def has_odd_groups_and_zero_point(node):
    source, channels = data(node), node.outputs[0].shape[3]
    depth = weights(node).shape[3] if node.op == "CONV_2D" else 1
    groups = source.shape[3] // max(depth, 1)
    return (
        is_fed_or_computed_byte(source)
        and steps_below_zero(source) != 0
        and groups > 1
        and (depth, channels) != (1, groups)
        and (depth % 4 != 0 or channels // groups % 4 != 0)
    )


DEFECTS = [
    Defect(
        subjects=NPU,
        ops=("TRANSPOSE_CONV",),
        verdicts=WRONG,
        title="TRANSPOSE_CONV ignores its fused activation.",
        evidence="The example gives -10.29 for 0.",
        example="TRANSPOSE_CONV f32 in=1x2x2x3 out_c=4 kernel=2x2 stride=2x2 act=relu6",
        strikes=lambda node: node.options.fusedActivationFunction != 0,
    ),
    Defect(
        NPU,
        LAYERS,
        WRONG,
        "Quantised layers are wrong when their bias is fed.",
        "The example gives 37 for -26.",
        "FULLY_CONNECTED i8 in=1x4 out_c=4 bias=fed",
        has_fed_integer_bias,
    ),
    Defect(
        NPU,
        LAYERS,
        WRONG,
        "8-bit layers are wrong when large inputs meet large weights.",
        "The example gives 39 for 115. With OpenVINO's `LP_TRANSFORMS_MODE` off, such layers are "
        "computed in floats and pass. The errors fit sums of two products that saturate at 16 "
        "bits, as AVX2's multiply-add does.",
        "CONV_2D i8 in=1x2x2x8 out_c=4 data=extreme",
        sums_bytes_in_pairs,
        says="outside their bounds",
        kernels=AVX2,
    ),
    Defect(
        NPU,
        ("CONV_2D",),
        ("error",),
        "A 1x1 CONV_2D of floats with 8-bit weights can ignore its stride.",
        "The run fails, as OpenVINO's output is 1x3x5x7 where 1x2x3x7 is due.",
        "CONV_2D f32 in=1x3x5x1 out_c=7 stride=2x2 weights=dequantized",
        is_strided_pointwise,
        says=MISSHAPEN,
    ),
    fails(
        LAYERS,
        "A layer with a fused SIGN_BIT",
        "CONV_2D f32 in=1x2x2x4 act=sign_bit",
        ", ov boolean",
    ),
    fails(
        LAYERS,
        "A quantised convolution of a constant",
        "CONV_2D i8 in=1x2x2x4 out_c=2 in_const=on",
        "contains empty child edge for index 0",
        lambda node: "in_const" in node.settings,
    ),
    fails(
        (*LAYERS, "TRANSPOSE"),
        "A convolution with int4 weights, or an int4 TRANSPOSE,",
        "CONV_2D f32 in=1x2x2x4 out_c=2 kernel=2x2 weights=i4_axis",
        "Transpose for i4/u4 dtype is supported only for ndims <= 3",
    ),
    fails(
        (*LAYERS, "QUANTIZE", "PRELU"),
        "A 16-bit layer with fed weights, QUANTIZE or PRELU",
        "CONV_2D i16 in=1x4x4x8 out_c=8 groups=8 weights=per_axis weights_fed=on bias_type=i32",
        "CPU plugin does not support i16 for use with oneDNN",
    ),
    fails(
        ("TRANSPOSE_CONV", "CONV_3D_TRANSPOSE"),
        "A transposed convolution whose output shape is fed",
        "TRANSPOSE_CONV f32 in=1x2x2x1 shape_fed=on",
        "Destination memory is undefined",
    ),
    fails(
        ("BATCH_MATMUL",),
        "A BATCH_MATMUL of floats with 8-bit weights of rank 4",
        "BATCH_MATMUL f32 a=2x7x3x4 b=1x1x4x4 weights=i8_axis b_const=on",
        "[ConvertFullyConnectedToFullyConnectedCompressed] END",
    ),
    fails(
        (*LAYERS, "CONV_3D"),
        "A convolution whose fed weights can be resized",
        "DEPTHWISE_CONV_2D f32 in=1x4x4x2 kernel=2x2 weights_fed=on resize=1,1,3",
        "Doesn't support dynamic weights shape",
    ),
    fails(
        LAYERS,
        "A 16-bit layer with a constant input and int4 weights",
        "FULLY_CONNECTED i16 in=1x8x4 out_c=4 keep_dims=on act=relu_n1_to_1 weights=i4_axis "
        "bias=fed in_const=on gain=3 seed=9139",
        "m_element_type.is_static()",
        lambda node: "in_const" in node.settings,
    ),
    Defect(
        NPU,
        ("AVERAGE_POOL_2D",),
        ("error",),
        "Some 8-bit AVERAGE_POOL_2D over a whole image are claimed, and then fail.",
        "OpenVINO finds no kernel for the node, while it compiles or in the first invocation.",
        "AVERAGE_POOL_2D i8 in=1x1x5x1 kernel=5x1 stride=2x2 pad=same act=relu_n1_to_1 seed=5853",
        lambda node: node.inputs[0].quantized,
        says="descriptors list is empty for node: AvgPool|AvgPool.* object is not initialized",
        kernels=AVX2,
    ),
    Defect(
        NPU,
        LAYERS,
        WRONG,
        "16-bit layers with fed weights keep only about 8 bits of their result.",
        f"The example gives -14,982 for -14,878. {NO_BUFFERS}",
        "CONV_2D i16 in=1x2x2x8 out_c=3 weights_fed=on",
        lambda node: node.outputs[0].type == "i16" and "weights_fed" in node.settings,
    ),
    fails(
        ("BATCH_MATMUL",),
        "An 8-bit BATCH_MATMUL whose constant has more axes than its input",
        "BATCH_MATMUL i8 a=39x5 b=4x5x4 weights=i8 b_const=on data=wide resize=0,0,38 seed=4386",
        "could not create a primitive descriptor for the matmul primitive",
        lambda node: node.type == "i8" and node.inputs[1].rank > node.inputs[0].rank,
    ),
    Defect(
        NPU,
        ("AVERAGE_POOL_2D",),
        ("wrong",),
        "With some scales, an 8-bit AVERAGE_POOL_2D with RELU6 gives one step more than zero.",
        "It gives 61 for the zero point 60. OpenVINO works the zero point out again from the ends "
        "of the range, as 60.000004, and rounds the activation's lower limit up.",
        "AVERAGE_POOL_2D u8 in=1x2x2x1 kernel=2x2 act=relu6 data=negative mag=3 seed=6766",
        lambda node: (
            node.options.fusedActivationFunction == RELU6 and zero_point_rises(node.inputs[0])
        ),
        gives=lambda got, due: got == due + 1,
    ),
    Defect(
        NPU,
        ("TRANSPOSE_CONV",),
        ("wrong",),
        "A 16-bit TRANSPOSE_CONV wraps where it should saturate, if its bias is millions of steps.",
        "The example gives -32,768 for 32,767, and -32,767 for -32,768. It is right without the "
        f"bias, or with steps six times as large. {NO_BUFFERS}",
        "TRANSPOSE_CONV i16 in=1x5x2x1 kernel=4x1 stride=1x2 pad=same slack=0x1 weights=per_axis "
        "bias_type=i32 mag=3 gain=600 seed=4377",
        lambda node: multiplier(node) * largest_bias(node) >= 2**22,
        gives=lambda got, due: got * due < 0 and min(abs(got), abs(due)) > 32000,
    ),
    fails(
        ("TRANSPOSE_CONV", "CONV_3D_TRANSPOSE"),
        "A transposed convolution whose fed weights can be resized",
        "TRANSPOSE_CONV f32 in=1x2x2x2 kernel=2x2 pad=same weights_fed=on resize=0,1,3",
        "Doesn't support dynamic shapes for 'weights' and 'output_shape' inputs",
        lambda node: not node.inputs[1].constant,
    ),
    Defect(
        NPU,
        ("CONV_2D", "DEPTHWISE_CONV_2D"),
        WRONG,
        "An 8-bit convolution in groups is wrong if its input has a zero point, unless a group's "
        "channels come in fours.",
        "The example gives 39 for -25. It is right when the zero point is the type's least value. "
        "OpenVINO runs these, and those with a depth multiplier, on its `jit_gemm` kernel.",
        "DEPTHWISE_CONV_2D i8 in=1x2x2x2 multiplier=2",
        has_odd_groups_and_zero_point,
        kernels=AVX512,
    ),
    Defect(
        NPU,
        ("CONV_2D",),
        WRONG,
        "Where an 8-bit CONV_2D of a constant compiles, it can be wrong.",
        "The example gives 46 for 127, and is right when its input is fed.",
        "CONV_2D i8 in=1x3x3x8 out_c=8 kernel=2x2 weights_fed=on in_const=on",
        lambda node: node.type in ("i8", "u8") and data(node).constant,
    ),
    Defect(
        NPU,
        ("TRANSPOSE_CONV",),
        WRONG,
        "A uint8 TRANSPOSE_CONV can be wrong if its input's zero point is 0 or 128, and that of "
        "its weights is not 128.",
        "The example gives 255 for 128. With OpenVINO's `LP_TRANSFORMS_MODE` off, such a layer is "
        "right.",
        "TRANSPOSE_CONV u8 in=1x2x2x2 out_c=2 zero=low seed=1",
        lambda node: has_no_offset(data(node)) and np.any(steps_below_zero(weights(node)) != 128),
    ),
    Defect(
        NPU,
        ("TRANSPOSE_CONV",),
        WRONG,
        "An 8-bit TRANSPOSE_CONV with fed weights is wrong if its input's zero point is the "
        "type's least or middle value.",
        "The example gives 103 for 70. With OpenVINO's `LP_TRANSFORMS_MODE` off, such a layer is "
        "right.",
        "TRANSPOSE_CONV i8 in=1x2x2x2 out_c=2 weights_fed=on zero=low seed=1",
        lambda node: has_no_offset(data(node)) and not weights(node).constant,
    ),
]
