from defects import Defect
from defects.npu import COMPARISONS, NO_BUFFERS, NPU, WRONG, is_plain_integer


def has_high_gain(node):
    return float(node.settings.get("gain", 1)) >= 20


DEFECTS = [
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
]
