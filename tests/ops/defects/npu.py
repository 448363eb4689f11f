"""The defects of Intel's plug-ins on OpenVINO's CPU device.

The plug-in claims a node by its operator alone, so much of what OpenVINO lacks fails afterwards.
"""

import re

from defects import ANY_OPERATOR, Defect
from defects.gpu import has_empty_tensor

NPU = ("npu",)
WRONG = ("wrong", "imprecise")
LAYERS = ("CONV_2D", "DEPTHWISE_CONV_2D", "TRANSPOSE_CONV", "FULLY_CONNECTED", "BATCH_MATMUL")
COMPARISONS = ("EQUAL", "NOT_EQUAL", "LESS", "LESS_EQUAL", "GREATER", "GREATER_EQUAL")
MISSHAPEN = "because the model output tensor"
NO_BUFFERS = "Only opvet has shown this, as the Python API has no 16-bit integer buffers."
SYMMETRIC = 1


def fails(ops, what, example, message, strikes=lambda node: True):
    """A model that is claimed, and then fails to compile with `message`, which is no pattern."""
    title = f"{what} is claimed, and then fails to compile."
    evidence = f'The plug-in stops with "{message}".'
    return Defect(NPU, ops, ("error",), title, evidence, example, strikes, re.escape(message))


def is_plain_integer(tensor):
    return tensor.type not in ("f32", "f16") and not tensor.quantized


def has_large_values(node):
    return node.settings.get("data") in ("wide", "extreme")


def has_fed_integer_bias(node):
    return node.settings.get("bias") == "fed" and node.outputs[0].quantized


def sums_bytes_in_pairs(node):
    is_plain_depthwise = node.op == "DEPTHWISE_CONV_2D" and node.options.depthMultiplier == 1
    return node.outputs[0].type in ("i8", "u8") and not is_plain_depthwise


def has_high_gain(node):
    return float(node.settings.get("gain", 1)) >= 20


def is_strided_pointwise(node):
    strides = (node.options.strideH, node.options.strideW)
    return node.inputs[1].shape[1:3] == (1, 1) and strides != (1, 1)


DEFECTS = [
    Defect(
        NPU,
        ANY_OPERATOR,
        ("error",),
        "Nodes with an empty tensor are claimed, and then fail to compile or to run.",
        'The example fails in its first invocation, with "Failed to register buffer".',
        "RELU f32 in=0x3",
        has_empty_tensor,
    ),
    Defect(
        NPU,
        ("DENSIFY",),
        ("error",),
        "A model with sparse weights no longer loads once the plug-in has compiled it.",
        "LiteRT writes the model again without its sparsity, and then reports that the tensor "
        '"is invalidly specified in schema".',
        "FULLY_CONNECTED f32 in=1x8 out_c=4 weights=sparse",
        says="is invalidly specified in schema",
    ),
    Defect(
        NPU,
        ANY_OPERATOR,
        ("crash",),
        "Blockwise weights crash the plug-in.",
        'It logs "Unsupported Quantization type 3", and dies of SIGSEGV.',
        "FULLY_CONNECTED f32 in=1x64 weights=i4_block",
        says="Unsupported Quantization type 3",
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
        ANY_OPERATOR,
        ("wrong",),
        "int64 and uint32 values are cut to int32, even where they are only moved.",
        "EXPAND_DIMS gives -309,672,448 for 5.66e14.",
        "EXPAND_DIMS i64 in=64 data=wide",
        lambda node: (
            has_large_values(node)
            and any(t.type in ("i64", "u32") for t in node.tensors[:1] + node.outputs)
        ),
    ),
    Defect(
        NPU,
        (
            "ADD",
            "SUB",
            "MUL",
            "MAXIMUM",
            "MINIMUM",
            "SQUARED_DIFFERENCE",
            "FLOOR_MOD",
            "SUM",
            "PADV2",
            *COMPARISONS,
        ),
        ("wrong",),
        "Integer arithmetic, comparisons and padding values pass through float32, and lose the "
        "low bits.",
        "NOT_EQUAL is false for large values that lie close together.",
        "NOT_EQUAL i32 a=17 b=17 close=on",
        lambda node: (
            node.type in ("i32", "i64", "u32")
            and (has_large_values(node) or "close" in node.settings)
        ),
    ),
    Defect(
        NPU,
        ("FLOOR_DIV",),
        ("wrong",),
        "Integer FLOOR_DIV rounds toward zero.",
        "It gives -2 for -3.",
        "FLOOR_DIV i32 a=8 b=8",
        lambda node: is_plain_integer(node.inputs[0]),
    ),
    Defect(
        NPU,
        ("DIV",),
        ("wrong",),
        "Integer DIV rounds down, not toward zero.",
        "It gives -3 for -2.",
        "DIV i32 a=1x6 b=scalar data=sweep seed=225",
        lambda node: is_plain_integer(node.inputs[0]),
    ),
    Defect(
        NPU,
        ("SELECT", "SELECT_V2"),
        ("wrong",),
        "SELECT of integers or bools picks the wrong operand.",
        "It gives -37 for 84. With floats it is right.",
        "SELECT i32 cond=9 a=9 b=9",
        lambda node: is_plain_integer(node.outputs[0]),
    ),
    Defect(
        NPU,
        ("CONCATENATION",),
        WRONG,
        "CONCATENATION ignores its fused activation.",
        "With RELU it gives -3.39 for 0.",
        "CONCATENATION f32 a=4 b=4 act=relu",
        lambda node: node.options.fusedActivationFunction != 0,
    ),
    Defect(
        NPU,
        ("MIRROR_PAD",),
        (*WRONG, "error"),
        "MIRROR_PAD reflects in the SYMMETRIC mode too.",
        "It gives 3.60 for -1.20, and fails to compile where an axis is too short to reflect.",
        "MIRROR_PAD f32 in=3 mode=symmetric before=1 after=1",
        lambda node: node.options.mode == SYMMETRIC,
    ),
    Defect(
        NPU,
        ("PADV2",),
        WRONG,
        "PADV2 pads with zero when its value is fed.",
        "The padding is 0 where 0.179 is due. Only opvet has shown this, as the Python API cannot "
        "write a scalar into the plug-in's buffer.",
        "PADV2 f32 in=1 value_fed=on before=2 after=1",
        lambda node: not node.inputs[2].constant,
    ),
    Defect(
        NPU,
        ("ONE_HOT",),
        (*WRONG, "error"),
        "ONE_HOT ignores its axis.",
        "An element that is off comes out on. Where the shape changes too, the run fails.",
        "ONE_HOT f32 indices=3 depth=3 axis=0",
        lambda node: node.options.axis not in (-1, node.inputs[0].rank),
    ),
    Defect(
        NPU,
        ("STRIDED_SLICE",),
        (*WRONG, "error"),
        "STRIDED_SLICE ignores its option `offset`.",
        "The run fails, as OpenVINO's output is 1x2 where 2x2 is due.",
        "STRIDED_SLICE i8 in=3x3 offset=on strides=1,1 begin=1,0 end=2,2",
        lambda node: node.options.offset,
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
    Defect(
        NPU,
        ("SPLIT", "SPLIT_V", "UNPACK"),
        WRONG,
        "Splitting a quantised constant gives wrong values.",
        "The example gives 65 for -124.",
        "SPLIT i8 in=9x5 axis=0 count=9 in_const=on",
        lambda node: any(tensor.constant and tensor.quantized for tensor in node.inputs),
    ),
    Defect(
        NPU,
        ("DEQUANTIZE", "ADD", "SUB", *COMPARISONS),
        WRONG,
        "16-bit values are dequantised with an error relative to their whole range.",
        "DEQUANTIZE gives -0.00484383 for -0.00484288, and EQUAL is false for a fed value and an "
        f"equal constant. {NO_BUFFERS}",
        "DEQUANTIZE i16 in=5x6x3x2 mag=3 seed=4906",
        lambda node: (
            node.type == "i16"
            and node.inputs[0].quantized
            and (node.op not in ("ADD", "SUB") or has_high_gain(node))
        ),
    ),
    Defect(
        NPU,
        ("QUANTIZE",),
        ("wrong", "error"),
        "QUANTIZE to int32 is claimed, and then fails to compile or is wrong.",
        f"It gives -2^31 for 0, or stops because its count of levels is below 2. {NO_BUFFERS}",
        "QUANTIZE i32 in=4 from=i16",
        lambda node: node.outputs[0].type == "i32",
    ),
    fails(
        ("RESHAPE",),
        "A RESHAPE whose shape is an operand, and not an option too,",
        "RESHAPE f32 in=4 shape=2,2",
        "Requested output shape [] is incompatible with input shape",
    ),
    Defect(
        NPU,
        ("RESHAPE",),
        ("error",),
        "Where such a RESHAPE compiles, it makes a scalar, and the run or a later node fails.",
        "OpenVINO's output has the shape [] where 1x1x1 is due.",
        "RESHAPE f32 in=1x1 shape=1,1,1",
        lambda node: node.options is None or node.options.newShape is None,
        says=rf"{MISSHAPEN} \(shape=\[\]\)|mismatches with rank of input",
    ),
    fails(
        ANY_OPERATOR,
        "A node whose output's rank depends on a fed operand",
        "REDUCE_MAX f32 in=3x4x5 axes=1,1 axes_fed=on",
        "operation with dynamic rank",
    ),
    fails(
        ("ARG_MAX", "ARG_MIN"),
        "ARG_MAX along a fed axis",
        "ARG_MAX f32 in=8 axis=0 axis_fed=on",
        "ArgMax/ArgMin is not supported with non-constant axis input",
    ),
    fails(
        ("REVERSE_V2",),
        "REVERSE_V2 of several axes",
        "REVERSE_V2 f32 in=2x2 axes=0,1",
        "does not support Reverse or ReverseV2 with multiple axes",
    ),
    fails(
        ("REVERSE_V2",),
        "REVERSE_V2 along a fed axis",
        "REVERSE_V2 f32 in=2x2 axes=1 dynamic=on",
        "Input 1 cannot be folded to Constant",
    ),
    fails(
        ("SPLIT",),
        "A SPLIT whose axis is a vector of one",
        "SPLIT i8 in=1x12x8 axis=-2 count=4 data=ties seed=7112",
        "'axis' input must be a scalar",
    ),
    fails(
        ("PADV2",),
        "A PADV2 whose value is a vector of one",
        "PADV2 f32 in=1 before=2 after=1 seed=7273",
        "Argument for padding value is not a scalar",
    ),
    fails(
        ("TRANSPOSE",),
        "A TRANSPOSE that counts an axis from the end",
        "TRANSPOSE f32 in=2x3 perm=1,-2",
        "is not valid for input shape",
        lambda node: node.inputs[1].constant and any(node.inputs[1].stored() < 0),
    ),
    fails(
        ("SLICE",),
        "SLICE of a scalar",
        "SLICE f32 in=scalar begin=none size=none",
        "Slice `data` input can't be a scalar",
    ),
    fails(
        ("MEAN", "SUM", "REDUCE_MAX"),
        "A reduction that names an axis twice after a TRANSPOSE",
        "TRANSPOSE f32 in=1x3x2x4 perm=1,2,0,3 | MEAN f32 in=@0 axes=2,2",
        "[TSReductionForward] END",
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
    fails(
        ("RESIZE_BILINEAR",),
        "RESIZE_BILINEAR of integers without a scale",
        "SCALE u8 in=1x2x2x1 factor_x=2 policy=bilinear border=undefined plain=on",
        "Inconsistent type inference",
        lambda node: is_plain_integer(node.inputs[0]),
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
    Defect(
        NPU,
        ("L2_NORMALIZATION",),
        WRONG,
        "L2_NORMALIZATION divides a small vector by 0.001, not by its length.",
        "With elements near 1e-7 it gives 0.00036 for 0.36: it applies to the squared length the "
        "floor of 1e-6 that TFLite applies to the length.",
        "L2_NORMALIZATION f32 in=2x4 mag=1e-07",
        lambda node: has_large_values(node) or float(node.settings.get("mag", 1)) <= 0.01,
    ),
    Defect(
        NPU,
        ("REDUCE_MAX",),
        ("wrong",),
        "An unsigned 8-bit REDUCE_MAX of rank 5 can give 128 for smaller values.",
        "It gives 128 for 18.",
        "REDUCE_MAX u8 in=2x3x3x2x2 axes=-2,-1 keep_dims=on data=sweep zero=centre seed=4033",
        lambda node: node.type == "u8" and node.inputs[0].rank == 5,
    ),
    Defect(
        NPU,
        ("STRIDED_SLICE",),
        ("wrong", "error"),
        "STRIDED_SLICE with an ellipsis can read the wrong elements, or fail to run.",
        "The example, whose ellipsis stands for no axis, gives 92 for -23.",
        "STRIDED_SLICE i8 in=1x1x5x6 ellipsis_mask=4 strides=1,1,1,1,1 begin_mask=10 "
        "begin=0,0,-1,0,0 end=2,1,1,-1,1 mag=0.25 seed=7309",
        lambda node: node.options.ellipsisMask != 0,
    ),
    Defect(
        NPU,
        ("SLICE",),
        ("wrong", "error"),
        "SLICE with a size of -1 can take the wrong extent in a model that can be resized.",
        "The example leaves its output unwritten: 0 for 71.",
        "SLICE i32 in=1x6x1x5x2 begin=0,2,0,0,0 size=-1,1,-1,-1,1 data=positive resize=0,0,2",
        lambda node: (
            "resize" in node.settings and node.inputs[2].constant and -1 in node.inputs[2].stored()
        ),
    ),
    Defect(
        NPU,
        ("GATHER",),
        ("crash",),
        "GATHER with `batch_dims` and constant indices can crash on an input of one element.",
        "The process dies of SIGSEGV.",
        "GATHER i32 in=1x1x1 indices=1x4 axis=1 batch_dims=1 indices_const=on",
        lambda node: (
            node.options.batchDims != 0 and node.inputs[1].constant and node.inputs[0].size == 1
        ),
    ),
    fails(
        ("BATCH_MATMUL",),
        "An 8-bit BATCH_MATMUL whose constant has more axes than its input",
        "BATCH_MATMUL i8 a=39x5 b=4x5x4 weights=i8 b_const=on data=wide resize=0,0,38 seed=4386",
        "could not create a primitive descriptor for the matmul primitive",
        lambda node: node.type == "i8" and node.inputs[1].rank > node.inputs[0].rank,
    ),
]
