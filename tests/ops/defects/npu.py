"""The defects of Intel's plug-ins on OpenVINO's CPU device.

The plug-in claims a node by its operator alone, so much of what OpenVINO lacks fails afterwards.
"""

import re

from defects import ANY_OPERATOR, Defect
from defects.gpu import has_empty_tensor

NPU = ("npu",)
WRONG = ("wrong", "imprecise")
COMPARISONS = ("EQUAL", "NOT_EQUAL", "LESS", "LESS_EQUAL", "GREATER", "GREATER_EQUAL")
RELU_N1_TO_1, RELU6 = 2, 3
MISSHAPEN = "because the model output tensor"
NO_BUFFERS = "Only opvet has shown this, as the Python API has no 16-bit integer buffers."


def fails(ops, what, example, message, strikes=lambda node: True):
    """A model that is claimed, and then fails to compile with `message`, which is no pattern."""
    title = f"{what} is claimed, and then fails to compile."
    evidence = f'The plug-in stops with "{message}".'
    return Defect(NPU, ops, ("error",), title, evidence, example, strikes, re.escape(message))


def is_plain_integer(tensor):
    return tensor.type not in ("f32", "f16") and not tensor.quantized


def has_large_values(node):
    return node.settings.get("data") in ("wide", "extreme")


def product_may_pass_32_bits(node):
    """Plain integers are drawn up to 100 times `mag`."""
    reach = 100 * float(node.settings.get("mag", 1))
    return node.op == "MUL" and reach**2 * float(node.settings.get("b_mag", 1)) >= 2**31


def steps_below_zero(tensor):
    return tensor.zero_point - tensor.limits()[0]


def is_computed_as_signed(tensor):
    """OpenVINO holds an 8-bit tensor as int8 if zero is its middle, and else as uint8."""
    return steps_below_zero(tensor) == 128


def is_fed_or_computed_byte(tensor):
    return tensor.type in ("i8", "u8") and isinstance(tensor.scale, float) and not tensor.constant


def loses_zero_point(tensor):
    return is_fed_or_computed_byte(tensor) and 0 < steps_below_zero(tensor) * tensor.scale < 1e-6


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
        ANY_OPERATOR,
        ("wrong",),
        "int64 and uint32 values are cut to int32, even where they are only moved.",
        "EXPAND_DIMS gives -309,672,448 for 5.66e14, and MUL 1,858,151,570 for -6,731,783,022.",
        "EXPAND_DIMS i64 in=64 data=wide",
        lambda node: (
            (has_large_values(node) or product_may_pass_32_bits(node))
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
    fails(
        ANY_OPERATOR,
        "A node whose output's rank depends on a fed operand",
        "REDUCE_MAX f32 in=3x4x5 axes=1,1 axes_fed=on",
        "operation with dynamic rank",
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
        ANY_OPERATOR,
        WRONG,
        "An 8-bit tensor loses its zero point when its least value is above -1e-6.",
        "DEQUANTIZE gives 9.6e-8 for -3.6e-8, and is right at ten times the scale. OpenVINO's "
        "`getPrecisionDetails` takes an end of a range that is smaller than 1e-6 for zero.",
        "DEQUANTIZE i8 in=16 mag=1e-07",
        lambda node: any(map(loses_zero_point, node.tensors)),
    ),
]
