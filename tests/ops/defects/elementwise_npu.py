from defects import AVX2, AVX512, Defect
from defects.npu import (
    COMPARISONS,
    NO_BUFFERS,
    NPU,
    RELU6,
    RELU_N1_TO_1,
    WRONG,
    is_fed_or_computed_byte,
    is_plain_integer,
)


def shows_error_of_dequantizing(node):
    """That error is up to 2^-23 of half the range, which a fine enough output can show."""
    source, output = node.inputs[0], node.outputs[0]
    if source.type != "i16" or not source.quantized:
        return False
    if not output.quantized:
        return True
    scales = [tensor.scale for tensor in node.inputs if tensor.quantized]
    return sum(scales) * 2**15 * 2**-23 > output.scale / 4


def stops_short_of_one(node):
    source, output = node.inputs[0], node.outputs[0]
    return source.quantized and 1 % source.scale > output.scale / 2


def clamps_after_one_constant(node):
    return (
        node.options.fusedActivationFunction in (RELU_N1_TO_1, RELU6)
        and any(map(is_fed_or_computed_byte, node.inputs))
        and any(tensor.constant and tensor.size == 1 for tensor in node.inputs)
    )


DEFECTS = [
    Defect(
        NPU,
        ("FLOOR_DIV",),
        ("wrong",),
        "Integer FLOOR_DIV rounds toward zero.",
        "It gives -2 for -3.",
        "FLOOR_DIV i32 a=8 b=8",
        lambda node: is_plain_integer(node.inputs[0]),
        kernels=AVX2,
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
        kernels=AVX2,
    ),
    Defect(
        NPU,
        ("DEQUANTIZE", "ADD", "SUB", "SUM", "MEAN", *COMPARISONS),
        WRONG,
        "16-bit values are dequantised with an error relative to their whole range.",
        "DEQUANTIZE gives -0.00484383 for -0.00484288, a SUM into much finer steps -600 for -598, "
        f"and EQUAL is false for a fed value and an equal constant. {NO_BUFFERS}",
        "DEQUANTIZE i16 in=5x6x3x2 mag=3 seed=4906",
        shows_error_of_dequantizing,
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
    Defect(
        NPU,
        ("POW",),
        ("wrong",),
        "Integer POW is computed in float32, and loses the low bits above 2^24.",
        "The sixth power of 17 comes out as 24,137,570 for 24,137,569.",
        "POW i32 a=1x3x4x4 b=1x3x4x4 seed=7752",
        lambda node: is_plain_integer(node.inputs[0]),
        gives=lambda got, due: abs(due) > 2**24 and abs(got - due) <= abs(due) * 2**-20,
    ),
    Defect(
        NPU,
        ("RELU_0_TO_1",),
        WRONG,
        "An 8-bit RELU_0_TO_1 stops at the input's last step below 1, however fine its output.",
        "The example gives 79 for 100. OpenVINO's `ClampTransformation` clamps the stored input, "
        "so each limit is cut to a whole step of that.",
        "RELU_0_TO_1 i8 in=256 data=sweep mag=10",
        stops_short_of_one,
        gives=lambda got, due: got < due,
    ),
    Defect(
        NPU,
        ("ADD", "SUB", "MUL"),
        WRONG,
        "8-bit arithmetic with one constant number moves the limits of a fused RELU6 or "
        "RELU_N1_TO_1.",
        "The example gives -31 for the limit 20. The constant becomes part of the other "
        "operand's scale or zero point, and each limit is then cut to a whole step of it.",
        "MUL i8 a=256 b=scalar act=relu_n1_to_1 b_const=on data=sweep mag=3",
        clamps_after_one_constant,
    ),
    Defect(
        NPU,
        ("FLOOR_DIV",),
        ("wrong",),
        "FLOOR_DIV of two int8 constants rounds the quotient to the nearest number first.",
        "-97 by -7 gives 14, and -21 by 12 gives -3.",
        "FLOOR_DIV i8 a=64 b=64 a_const=on b_const=on",
        lambda node: node.type == "i8" and all(tensor.constant for tensor in node.inputs),
        gives=lambda got, due: abs(got - due) == 1,
        kernels=AVX512,
    ),
]
