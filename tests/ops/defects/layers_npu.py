from defects import Defect
from defects.npu import MISSHAPEN, NO_BUFFERS, NPU, WRONG, fails

LAYERS = ("CONV_2D", "DEPTHWISE_CONV_2D", "TRANSPOSE_CONV", "FULLY_CONNECTED", "BATCH_MATMUL")


def has_fed_integer_bias(node):
    return node.settings.get("bias") == "fed" and node.outputs[0].quantized


def sums_bytes_in_pairs(node):
    is_plain_depthwise = node.op == "DEPTHWISE_CONV_2D" and node.options.depthMultiplier == 1
    return node.outputs[0].type in ("i8", "u8") and not is_plain_depthwise


def is_strided_pointwise(node):
    strides = (node.options.strideH, node.options.strideW)
    return node.inputs[1].shape[1:3] == (1, 1) and strides != (1, 1)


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
        "bits, as AVX2's multiply-add does, so a processor with VNNI may not show them.",
        "CONV_2D i8 in=1x2x2x8 out_c=4 data=extreme",
        sums_bytes_in_pairs,
        says="outside their bounds",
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
        LAYERS,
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
]
