from defects import Defect
from defects.elementwise import COMPARISONS, has_constant, scales
from defects.gpu import GPU, NO_SHADER, WRONG

BINARY = (
    *("ADD", "SUB", "MUL", "DIV", "SQUARED_DIFFERENCE", "MAXIMUM", "MINIMUM", "FLOOR_DIV"),
    *("FLOOR_MOD", "RIGHT_SHIFT", "STABLEHLO_SHIFT_LEFT", "BITWISE_XOR", *COMPARISONS),
)
SUMS = ("CONV_2D", "TRANSPOSE_CONV", "FULLY_CONNECTED", "BATCH_MATMUL", "SUM", "MEAN")


def may_overflow_fp16(node):
    return node.type in ("f32", "f16") and node.settings.get("data") == "wide"


def quantized_ranks_differ(node):
    a, b = node.inputs
    return a.quantized and a.rank != b.rank and not has_constant(node)


def has_unusual_constant(node):
    types = ("i16", "u16", "u32", "f16") if node.op == "PRELU" else ("i16", "u16", "u32")
    return any(tensor.constant and tensor.type in types for tensor in node.inputs)


def base_may_be_negative(node):
    return node.settings.get("exponent") in ("whole", "3")


def exp_may_overflow_fp16(node):
    return node.settings.get("data") == "wide" or float(node.settings.get("mag", 1)) >= 3


def reaches_sum(tensor):
    return any(node.op in SUMS or any(map(reaches_sum, node.outputs)) for node in tensor.readers)


def divides_by_padding(node):
    divisor, output = node.inputs[-1], node.outputs[0]
    is_padded = output.rank < 2 or output.shape[-1] % 4 != 0
    is_broadcast = divisor.shape[-1:] != output.shape[-1:]
    return not output.quantized and is_padded and not is_broadcast and reaches_sum(output)


DEFECTS = [
    Defect(
        GPU,
        ("LEAKY_RELU",),
        WRONG,
        "LEAKY_RELU is wrong for an alpha below 0 or above 1.",
        "With alpha 2.5, -1.905 stays -1.905, where -4.764 is right. With alpha -2 it becomes 0.",
        "LEAKY_RELU f32 in=2 alpha=2.5 data=negative",
        lambda node: not 0 <= node.options.alpha <= 1,
    ),
    Defect(
        GPU,
        ("POW",),
        WRONG,
        "POW loses the sign of a negative base.",
        "The cube of -1.5 comes out as 3.375.",
        "POW f32 a=4 b=4 exponent=3 data=ties",
        base_may_be_negative,
    ),
    Defect(
        GPU,
        ("EXP",),
        WRONG,
        "In fp16, an EXP that overflows changes the element after it.",
        "For the inputs 12, 0, 50, 0 it gives NaN, 1.002, NaN, 1.003. The cause may lie in"
        " SwiftShader's conversion to fp16.",
        "EXP f16 in=2x4x4x40 data=wide seed=4313",
        exp_may_overflow_fp16,
    ),
    Defect(
        GPU,
        BINARY,
        WRONG,
        "Quantised arithmetic is wrong when two fed operands differ in rank.",
        "8-bit SUB gives -35 for -37. With equal ranks it is right.",
        "SUB i8 a=2x6 b=1",
        quantized_ranks_differ,
    ),
    Defect(
        GPU,
        ("ADD", "SUB", "MUL", "DIV"),
        WRONG,
        "A fused activation spoils int32 arithmetic.",
        "ADD with RELU gives 0 for 168.",
        "ADD i32 a=4 b=4 act=relu",
        lambda node: node.type == "i32" and node.options.fusedActivationFunction != 0,
    ),
    Defect(
        GPU,
        BINARY,
        WRONG,
        "A constant int32 operand is swapped with the other, rounded, or broadcast wrongly.",
        "SUB with a constant first operand gives 169 for -169. MAXIMUM gives 203,766,480 for the"
        " constant 203,766,475, and with the shapes 2x20x13 and 20x13 it gives 99 for -72.",
        "SUB i32 a=6 b=6 a_const=on",
        lambda node: node.type == "i32" and has_constant(node),
    ),
    Defect(
        GPU,
        BINARY,
        ("crash",),
        "An 8-bit constant without a scale crashes the compilation.",
        "The process gets SIGSEGV.",
        "FLOOR_MOD i8 a=7 b=7 b_const=on",
        lambda node: node.type in ("i8", "u8") and not scales(node) and has_constant(node),
    ),
    Defect(
        GPU,
        (*BINARY, "SELECT", "SELECT_V2", "PRELU"),
        ("crash",),
        "A 16-bit or uint32 constant operand aborts the compilation.",
        "The process gets SIGABRT, for an int16 MUL, a uint32 SELECT_V2 and a float16 PRELU.",
        "MUL i16 a=4 b=4 b_const=on",
        has_unusual_constant,
    ),
    Defect(
        GPU,
        ("BITCAST",),
        ("wrong", "error"),
        "BITCAST is taken for types of any width, and gives other bits or fails to compile.",
        "Four int8 values read as one int32 give 6, where about -1.8 billion is right.",
        "BITCAST i8 in=4 to=i32",
    ),
    Defect(
        GPU,
        ("QUANTIZE", "DEQUANTIZE", "CAST"),
        ("wrong", "error"),
        "int4 tensors are taken, but not computed.",
        "DEQUANTIZE gives 0 for 3.58, QUANTIZE gives 0 for 4, and CAST fails to compile.",
        "DEQUANTIZE i4 in=scalar data=positive seed=2661",
        lambda node: "i4" in (node.type, node.outputs[0].type),
    ),
    Defect(
        GPU,
        ("SELECT_V2",),
        WRONG,
        "SELECT_V2 picks the wrong operand when its operands differ in rank.",
        "With a 4x3 condition and 2x4x3 values it gives -3.82 for 3.61. With 2x4x1 it is right.",
        "SELECT_V2 f32 cond=4x3 a=2x4x3 b=2x4x3 seed=2",
        lambda node: len({tensor.rank for tensor in node.inputs if tensor.size > 1}) > 1,
    ),
    Defect(
        GPU,
        BINARY,
        WRONG,
        "16-bit quantised arithmetic is taken, and gives wrong results.",
        "MUL gives -2,645 for -116. The Python API has no int16 buffers, so the bytes were passed"
        " as float16.",
        "MUL i16 a=4 b=4",
        lambda node: node.type == "i16" and bool(scales(node)),
    ),
    Defect(
        GPU,
        ("ADD", "SUB", "MUL", "DIV", "POW", "PRELU", "SQUARE", "SQUARED_DIFFERENCE"),
        WRONG,
        "Arithmetic whose result overflows fp16 gives NaN, and changes the element beside it.",
        "The example gives NaN for 393,667, and 1.2e-7 for a 0 beside such an element. EXP does "
        "the same.",
        "DIV f16 a=3x3x1x2 b=3x3x1x1 act=relu data=wide seed=5932",
        may_overflow_fp16,
        flags=("--precision", "fp32"),
    ),
    Defect(
        GPU,
        ("ADD", "SUB", "MUL", "DIV"),
        ("wrong",),
        "Plain int16 arithmetic with a fused activation gives zeros.",
        "ADD gives 0 for 168. The shader does not compile, and the run reports success.",
        "ADD i16 a=4 b=4 plain=on act=relu",
        says=f"{NO_SHADER}.*unresolved value 'activation_m",
    ),
    Defect(
        GPU,
        ("ABS",),
        WRONG,
        "A 16-bit quantised ABS ignores the scales.",
        "It gives 29,501 for 5,517.",
        "ABS i16 in=8 gain=0.2",
        lambda node: node.type == "i16" and node.inputs[0].quantized,
    ),
    Defect(
        GPU,
        ("EQUAL", "NOT_EQUAL"),
        ("wrong",),
        "Comparing bools is wrong when a fed operand is broadcast against a constant.",
        "NOT_EQUAL is true for equal values. With equal shapes it is right.",
        "NOT_EQUAL bool a=1x1 b=7 b_const=on seed=2017",
        lambda node: (
            node.type == "bool"
            and any(tensor.constant for tensor in node.inputs)
            and node.inputs[0].shape != node.inputs[1].shape
        ),
    ),
    Defect(
        GPU,
        ("DEQUANTIZE",),
        ("wrong",),
        "DEQUANTIZE of a float16 constant is not written if the model outputs it.",
        "An element of 3.60 stays 0.",
        "DEQUANTIZE f16 in=4 in_const=on",
        lambda node: node.inputs[0].constant and node.outputs[0].is_output,
        says="left unwritten",
    ),
    Defect(
        GPU,
        ("PRELU",),
        ("error",),
        "PRELU with a slope for each position fails to compile for a batch above 1.",
        'The accelerator logs "Unable to parse bc coord for BATCH axis".',
        "PRELU f32 a=2x1x2x3 b=1x1x2x3 b_const=on",
        says="Unable to parse bc coord for BATCH axis",
    ),
    Defect(
        GPU,
        ("RSQRT", "DIV"),
        WRONG,
        "A sum over the channels after RSQRT or DIV gives NaN, unless their count is a multiple "
        "of 4.",
        "The example gives NaN for 1.97, and is right with four channels. The zeros that pad the "
        "channels to four are divided by too, and a layer, SUM or MEAN then adds the result times "
        "zero.",
        "RSQRT f32 in=1x3 | FULLY_CONNECTED f32 in=@0",
        divides_by_padding,
    ),
    Defect(
        GPU,
        ("SELECT_V2",),
        ("error",),
        "SELECT_V2 fails to prepare after a resize that makes it broadcast its values.",
        'The accelerator declines the same shapes at first. Here it logs "Unable to parse bc coord '
        'for BATCH axis".',
        "SELECT_V2 f32 cond=1x1x1 a=1x1x1x1 b=1x1x1x1 resize=-1,0,2",
        lambda node: "resize" in node.settings and node.inputs[0].rank != node.inputs[1].rank,
        says="Unable to parse bc coord for BATCH axis.*cond_tensor",
    ),
]
