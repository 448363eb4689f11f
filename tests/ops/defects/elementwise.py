import math

import numpy as np
from references import REFERENCES

from defects import KERNELS, Defect

WRONG = ("wrong", "imprecise")
COMPARISONS = ("EQUAL", "NOT_EQUAL", "LESS", "LESS_EQUAL", "GREATER", "GREATER_EQUAL")
RELU_N1_TO_1 = 2


def scales(node):
    return [tensor.scale for tensor in node.inputs if tensor.quantized]


def reach(tensor):
    """The largest magnitude that a quantised tensor holds."""
    return max(abs(limit - tensor.zero_point) for limit in tensor.limits()) * tensor.scale


def largest_steps(node):
    """The largest result before it saturates, in steps of the output. 0 for plain numbers."""
    if not scales(node):
        return 0
    if node.op == "DIV":
        largest = reach(node.inputs[0]) / node.inputs[1].scale
    else:
        largest = (sum if node.op == "ADD" else math.prod)(map(reach, node.inputs))
    return largest / node.outputs[0].scale


def is_power_of_two(scale):
    return abs(math.log2(scale) - round(math.log2(scale))) < 1e-3


def has_constant(node):
    return any(tensor.constant for tensor in node.inputs)


def has_huge_data(node):
    return node.settings.get("data") == "wide" or float(node.settings.get("mag", 1)) >= 1000


def may_be_empty(node):
    return node.outputs[0].size == 0 or node.settings.get("resize", "").endswith(",0")


def comparison_grid_is_too_coarse(node):
    if not scales(node):
        return False
    a, b = scales(node)
    return a < 2**-7 if a == b else max(a, b) < 1


def output_multiplier_reaches_one(node):
    headroom = 14 if node.type == "i16" else 19
    return any(scale / node.outputs[0].scale >= 2**headroom for scale in scales(node))


def out_scale(node):
    return node.outputs[0].scale


def may_broadcast(node):
    return node.inputs[0].shape != node.inputs[1].shape or "resize" in node.settings


def has_power_of_two_scales(node):
    return (
        node.type == "i16"
        and bool(scales(node))
        and node.options.potScaleInt16
        and all(map(is_power_of_two, [*scales(node), node.outputs[0].scale]))
    )


def shifts_out_all_bits(node):
    return has_power_of_two_scales(node) and min(scales(node)) / out_scale(node) <= 2**-15


def takes_fixed_point_path(node):
    scale = node.inputs[0].scale
    return node.type == "i16" and is_power_of_two(scale) and round(math.log2(scale)) in (-12, -11)


def table_leaps(node):
    if node.type != "i16":
        return False
    with np.errstate(all="ignore"):
        exact = REFERENCES[node.op](node, np.arange(-256, 257) * 128.0 * node.inputs[0].scale)
    entries = np.clip(np.nan_to_num(exact / node.outputs[0].scale, nan=-np.inf), -32768, 32767)
    return np.max(abs(np.diff(entries))) > 32000


def quantizes_huge_floats(node):
    is_tiny = np.min(out_scale(node)) < 2**-24
    return node.type == "f32" and (node.settings.get("data") == "wide" or is_tiny)


def has_scales_along_an_axis(node):
    return any(np.size(tensor.scale) > 1 for tensor in node.inputs + node.outputs)


DEFECTS = [
    Defect(
        KERNELS,
        COMPARISONS,
        WRONG,
        "Quantised comparisons take values that are less than 1/256 apart for equal.",
        "With one scale of 0.0004, EQUAL is true for different stored values. The kernel multiplies"
        " each input by 256 times its scale and rounds to an integer, where it should divide by the"
        " larger scale first.",
        "EQUAL i8 a=64 b=64 same_scale=on mag=0.01",
        comparison_grid_is_too_coarse,
    ),
    Defect(
        KERNELS,
        COMPARISONS,
        WRONG,
        "Quantised comparisons give wrong answers when a scale is above 1.",
        "With one scale of 39.8, LESS is false for a smaller value. The kernel hands a left shift"
        " to a routine that only shifts right.",
        "LESS i8 a=16 b=16 same_scale=on mag=1000",
        lambda node: any(scale > 1 for scale in scales(node)),
    ),
    Defect(
        KERNELS,
        COMPARISONS,
        ("crash",),
        "Quantised comparisons abort when a scale is exactly 1.",
        "The process gets SIGABRT. The kernel has a routine for scales below 1 and one for scales"
        " above 1, and each asserts its range.",
        "GREATER i8 a=scalar b=scalar b_mag=100 a_const=on data=ties mag=0.25 seed=8372",
        lambda node: 1 in scales(node),
    ),
    Defect(
        ("builtin",),
        ("ADD", "MUL"),
        WRONG,
        "8-bit ADD and MUL wrap around when a result lies 32,768 steps or more from zero.",
        "ADD gives -128 for 127. The vector loops pass through 16 bits without saturating. A fused"
        " RELU6 makes such results ordinary, as it narrows the output's scale.",
        "ADD i8 a=64 b=64 gain=600",
        lambda node: node.type in ("i8", "u8") and largest_steps(node) > 32767 - 255,
    ),
    Defect(
        KERNELS,
        ("QUANTIZE", "MUL", "DIV", "PRELU", "RELU6", "RELU_0_TO_1", "RELU_N1_TO_1"),
        WRONG,
        "Rescaling overflows when a result lies 2^30 steps or more from zero.",
        "16-bit DIV gives 1 for 32,767, and QUANTIZE from 16 to 32 bits is wrong for results that"
        " fit. The kernels shift left in 32 bits before they multiply and saturate.",
        "DIV i16 a=256 b=256 gain=600",
        lambda node: largest_steps(node) >= 2**30,
    ),
    Defect(
        KERNELS,
        ("ADD", "SUB"),
        ("crash", *WRONG),
        "ADD aborts and SUB is wrong when an input's scale is 2^19 times the output's (16 bits:"
        " 2^14).",
        "ADD gets SIGABRT from an assertion that its output multiplier is below 1. SUB has no"
        " assertion, and gives -30 for 127.",
        "ADD i16 a=7x1 b=7x9 b_mag=100 pot_scale=off act=relu_n1_to_1 mag=1000",
        output_multiplier_reaches_one,
    ),
    Defect(
        KERNELS,
        ("ADD", "SUB"),
        ("crash", *WRONG),
        "16-bit ADD is a step off, or aborts, when scales that are powers of two lie far apart.",
        "With scales 2^-11 and 2^-28 it gives -8,193 for -8,192, and with 2^-13 and 2^-29 it gets"
        " SIGABRT. It shifts a 16-bit value right by the whole difference.",
        "ADD i16 a=2 b=2 b_mag=1e-05 data=ties mag=3 seed=1139",
        shifts_out_all_bits,
    ),
    Defect(
        KERNELS,
        ("MUL",),
        ("wrong",),
        "uint32 MUL with a fused RELU_N1_TO_1 gives 1 for every product.",
        "A product of 0 comes out as 1. The lower limit, -1, is held as an unsigned number.",
        "MUL u32 a=64 b=64 act=relu_n1_to_1 mag=0.01",
        lambda node: node.type == "u32" and node.options.fusedActivationFunction == RELU_N1_TO_1,
    ),
    Defect(
        ("builtin",),
        ("ADD", "MUL", "PRELU"),
        ("crash", "wrong"),
        "Broadcasting an empty constant crashes ADD, MUL and PRELU, or writes past the output.",
        "The process gets SIGSEGV, though there is nothing to compute. The reference kernels are"
        " right.",
        "MUL f32 a=3x2x0 b=1x0 b_const=on",
        lambda node: may_be_empty(node) and node.inputs[0].shape != node.inputs[1].shape,
    ),
    Defect(
        KERNELS,
        ("SQRT",),
        WRONG,
        "Quantised SQRT rounds down.",
        "It gives -30 where -29 is nearest. The kernel converts to an integer without rounding, so"
        " results are half a step low on average.",
        "SQRT i8 in=9x32 seed=7555",
        lambda node: node.inputs[0].quantized,
    ),
    Defect(
        ("builtin",),
        ("LOGISTIC", "TANH"),
        WRONG,
        "16-bit LOGISTIC and TANH are several steps off when the input's scale is a power of two.",
        "LOGISTIC gives 215 for 219, and TANH 31,596 for 31,589. These scales take a path in 16-bit"
        " fixed point. The reference kernels use a table, and stay within the bound.",
        "LOGISTIC i16 in=16 data=ties seed=2672",
        takes_fixed_point_path,
    ),
    Defect(
        KERNELS,
        ("EXP", "GELU", "LOG", "RSQRT"),
        WRONG,
        "A 16-bit table gives the wrong sign between entries that are 32,768 or more apart.",
        "GELU gives -17,526 for 22,730. The difference of two entries is held in 16 bits.",
        "GELU i16 in=8 approximate=on data=wide gain=600 seed=7498",
        table_leaps,
    ),
    Defect(
        KERNELS,
        ("QUANTIZE",),
        WRONG,
        "QUANTIZE does not saturate floats that lie 2^31 steps or more from zero.",
        "A large positive input gives -128 for 127. The kernel converts to a 32-bit integer before"
        " it clamps. XNNPACK is right.",
        "QUANTIZE i8 in=16 data=wide",
        quantizes_huge_floats,
    ),
    Defect(
        KERNELS,
        ("QUANTIZE", "DEQUANTIZE"),
        ("crash", "wrong"),
        "Per-axis QUANTIZE and DEQUANTIZE crash on an empty tensor, or write past it.",
        "The process gets SIGSEGV. The loop handles one element before it tests for the end.",
        "DEQUANTIZE u8 in=0x3 axis=1",
        lambda node: may_be_empty(node) and has_scales_along_an_axis(node),
    ),
    Defect(
        KERNELS,
        ("DEQUANTIZE", "DENSIFY"),
        ("wrong",),
        "An output that DEQUANTIZE or DENSIFY makes from a constant is not written to new buffers.",
        "The kernels unpack a constant only once. In the Python CompiledModel API, an output buffer"
        " filled with 77 still holds 77 after the run. The Interpreter API keeps one buffer, so"
        " confirm.py does not show it.",
        "DEQUANTIZE i8 in=2 in_const=on",
        lambda node: has_constant(node) and node.outputs[0].is_output,
    ),
    Defect(
        ("xnnpack",),
        ("DEQUANTIZE", "DENSIFY"),
        ("error", "wrong"),
        "XNNPACK takes DEQUANTIZE or DENSIFY of a constant, then fails if the model outputs it.",
        'Invoking gives "failed to setup XNNPACK runtime". If a QUANTIZE reads it too, the run '
        "reports success and leaves the output unwritten.",
        "DEQUANTIZE i8 in=2 in_const=on",
        lambda node: has_constant(node) and node.outputs[0].is_output,
    ),
    Defect(
        ("xnnpack",),
        ("LOGISTIC",),
        WRONG,
        "Float LOGISTIC gives NaN for huge finite inputs.",
        "Inputs near 1e30 give NaN for 1. Near 1e26 it is right.",
        "SQUARE f32 in=4 | SQUARE f32 in=@0 | LOGISTIC f32 in=@1 mag=1e7",
        lambda node: node.type == "f32" and not node.inputs[0].is_input and has_huge_data(node),
    ),
    Defect(
        KERNELS,
        ("ADD",),
        ("crash",),
        "16-bit ADD aborts when it broadcasts and all scales are powers of two.",
        "The process gets SIGABRT when the model is invoked. With equal shapes it is right.",
        "ADD i16 a=1 b=2 b_mag=100 data=ties mag=3 seed=1827",
        lambda node: has_power_of_two_scales(node) and may_broadcast(node),
    ),
    Defect(
        KERNELS,
        ("SQUARED_DIFFERENCE",),
        ("crash",),
        "8-bit SQUARED_DIFFERENCE aborts when the output's scale is far too small for its inputs.",
        "The process gets SIGABRT when the model is prepared, if the larger input scale squared is"
        " 4,096 times the output's or more.",
        "SQUARED_DIFFERENCE i8 a=4 b=4 gain=1e9",
        lambda node: node.type == "i8" and max(scales(node)) ** 2 >= 4096 * node.outputs[0].scale,
    ),
    Defect(
        KERNELS,
        ("GELU", "RELU6"),
        WRONG,
        "GELU's table and RELU6's limit do not saturate at 2^31 steps or more from zero.",
        "GELU gives 0 for 255.",
        "GELU u8 in=8 mag=100 gain=1e9",
        lambda node: (
            bool(scales(node)) and max(6, reach(node.inputs[0])) >= 2**31 * out_scale(node)
        ),
    ),
    Defect(
        KERNELS,
        ("HARD_SWISH",),
        WRONG,
        "Quantised HARD_SWISH is a step off when the output's scale is far above the input's.",
        "It gives 129 for 128.003, with an output scale 590 times the input's.",
        "HARD_SWISH u8 in=1x3x6x16 data=negative mag=25 zero=low out_zero=centre gain=0.004 "
        "seed=2290",
        lambda node: bool(scales(node)) and out_scale(node) >= 256 * node.inputs[0].scale,
    ),
]
