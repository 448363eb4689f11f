"""The GPU's defects that cut across families of operators, and those that long runs found."""

from defects import ANY_OPERATOR, Defect

GPU = ("gpu",)
WRONG = ("wrong", "imprecise")
CRASH = ("crash",)
POOLS = ("AVERAGE_POOL_2D", "MAX_POOL_2D")
NO_SHADER = "Error while parsing WGSL"


def grows(node):
    """Whether the resize makes an input larger, or an output that is inferred from one."""
    if "resize" not in node.settings:
        return False
    _, axis, size = map(int, node.settings["resize"].split(","))
    fed = [t for t in node.inputs if t is not None and not t.constant and t.rank > axis]
    if node.op == "FULLY_CONNECTED" and any(t.shape[axis] != size for t in fed):
        return True
    return any(tensor.shape[axis] < size for tensor in fed)


def has_empty_tensor(node):
    return any(tensor.size == 0 for tensor in node.tensors)


def is_empty_or_becomes_so(node):
    if node.op == "SPLIT_V" and "resize" in node.settings and node.inputs[1].constant:
        given = sum(size for size in node.inputs[1].stored() if size > 0)
        if node.settings["resize"].endswith(f",{given}"):
            return True
    return has_empty_tensor(node)


def changes_nothing_before_output(node):
    source, output = node.inputs[0], node.outputs[0]
    is_computed = not source.is_input and not source.constant
    return is_computed and output.is_output and output.shape == source.shape


def is_merged_though_output(node):
    output = node.outputs[0]
    merged_with = ("CONV_2D", "DEPTHWISE_CONV_2D", *POOLS) if node.op == "PAD" else ("ADD", "MUL")
    return output.is_output and any(reader.op in merged_with for reader in output.readers)


def is_grouped(node):
    return node.inputs[0].shape[3] != node.inputs[1].shape[3]


def may_overflow_fp16(node):
    return node.type in ("f32", "f16") and node.settings.get("data") == "wide"


DEFECTS = [
    Defect(
        GPU,
        ANY_OPERATOR,
        (*WRONG, "unstable", "crash"),
        "After a resize, tensors in host memory are copied only up to their first size.",
        "Resized from 1x9 to 4x9, RELU6 leaves the last 27 elements unwritten, and the run reports "
        "success. The accelerator keeps the buffers through which it copied the first invocation. "
        "With buffers from `create_input_buffers` and `create_output_buffers` it is right.",
        "RELU6 f32 in=1x9 data=positive resize=0,0,4",
        grows,
        says="(?s)(after a resize|SIGSEGV).*different from LiteRT packed buffer size",
    ),
    Defect(
        GPU,
        ANY_OPERATOR,
        ("crash", "error", "wrong"),
        "Nodes with an empty tensor are taken, and then crash, fail to compile or are wrong.",
        "WebGPU refuses to create a texture of size 0, and the example then dies of SIGFPE.",
        "RELU f32 in=0x3",
        is_empty_or_becomes_so,
    ),
    Defect(
        GPU,
        ("CONV_2D", "DEPTHWISE_CONV_2D", "TRANSPOSE_CONV", "FULLY_CONNECTED", "PAD"),
        ("wrong",),
        "An output is left unwritten when its node is merged with the next one.",
        "The convolution's result stays 0 where -10.76 is due. The accelerator folds a constant "
        "MUL or ADD into a layer, and a PAD into a window, though the model outputs what lies "
        "between them.",
        "CONV_2D f32 in=1x3x3x4 | MUL f32 a=@0 b=1x1x1x1 b_const=on expose=0",
        is_merged_though_output,
    ),
    Defect(
        GPU,
        ("PAD",),
        WRONG,
        "A pool after a PAD ignores the zeros that were padded.",
        "The mean comes out as -0.199 for -0.0886, and the largest of negative values and padding "
        "as -3.70 for 0. The PAD becomes the pool's own padding, which is not counted.",
        "PAD f32 in=1x2x2x1 spatial=on before=1,1 after=1,1 | AVERAGE_POOL_2D f32 in=@0 kernel=3x3",
        lambda node: any(reader.op in POOLS for reader in node.outputs[0].readers),
    ),
    Defect(
        GPU,
        ("CONV_2D",),
        WRONG,
        "In fp16 and mixed precision, a 3x3 CONV_2D that is large enough for Winograd's transform "
        "is wrong.",
        "The shader does not compile where the driver lacks fp16 arithmetic, and the run reports "
        "success: 3.80 for -115.6. Only opvet has shown this, as the Python API cannot ask for "
        "fp16.",
        "CONV_2D f32 in=1x24x24x64 out_c=64 kernel=3x3 pad=same",
        says="(?s)'f16' type used without 'f16' extension.*t_buffer",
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
        ("PAD",),
        ("wrong",),
        "PAD of integers or bools gives zeros.",
        "An element of 90 comes out as 0. The shader pads with a float, so it does not compile, "
        "and the run reports success.",
        "PAD i32 in=1x1x1x4 before=0,1,0,0 after=0,0,0,0",
        says=f"{NO_SHADER}.*no matching constructor",
    ),
    Defect(
        GPU,
        ("PADV2",),
        CRASH,
        "PADV2 of integers crashes the compilation.",
        "The process dies of SIGSEGV.",
        "PADV2 i32 in=1x2x2x4 before=0,1,1,0 after=0,0,0,0",
        lambda node: node.type not in ("f32", "f16") and not node.inputs[0].quantized,
    ),
    Defect(
        GPU,
        ("ARG_MAX",),
        ("wrong",),
        "ARG_MAX of bools gives zeros.",
        "An index of 1 comes out as 0. The shader does not compile, and the run reports success.",
        "ARG_MAX bool in=2x6 axis=0",
        says=rf"{NO_SHADER}.*operator > \(bool, bool\)",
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
        ("RESIZE_BILINEAR",),
        WRONG,
        "RESIZE_BILINEAR of bytes without a scale does not interpolate.",
        "It gives 134 for 215.75.",
        "SCALE u8 in=1x2x2x1 factor_x=2 policy=bilinear border=undefined plain=on",
        lambda node: node.type not in ("f32", "f16") and not node.inputs[0].quantized,
    ),
    Defect(
        GPU,
        ("CONV_2D",),
        WRONG,
        "CONV_2D with fed weights is wrong with groups.",
        "The example gives -3.96 for 6.59.",
        "CONV_2D f32 in=1x2x2x8 out_c=8 groups=2 weights_fed=on",
        lambda node: "weights_fed" in node.settings and is_grouped(node),
    ),
    Defect(
        GPU,
        ("DEPTHWISE_CONV_2D",),
        CRASH,
        "DEPTHWISE_CONV_2D with a depth multiplier crashes on sparse weights.",
        "The process dies of SIGSEGV while the model is compiled, though DENSIFY is not taken.",
        "DEPTHWISE_CONV_2D f32 in=1x3x3x2 multiplier=2 weights=sparse",
        lambda node: node.options.depthMultiplier > 1,
        says="(?s)SIGSEGV.*DENSIFY",
    ),
    Defect(
        GPU,
        ("FULLY_CONNECTED", "CONV_2D", "DEPTHWISE_CONV_2D", "TRANSPOSE_CONV", "BATCH_MATMUL"),
        CRASH,
        "Fed weights with a scale for each channel end the process.",
        'The compilation stops with "Check failed: params->scale->size == 1".',
        "FULLY_CONNECTED i8 in=2x2 out_c=4 weights=per_axis weights_fed=on",
        says="Check failed: params->scale->size == 1",
    ),
    Defect(
        GPU,
        ("BATCH_MATMUL",),
        CRASH,
        "BATCH_MATMUL of a tensor with itself ends the process.",
        'The compilation stops with "Check failed: !IsInput(consumer, value)".',
        "RESHAPE f32 in=1 shape=1,1,1,1 | BATCH_MATMUL f32 a=@0 b=@0",
        lambda node: node.inputs[0] is node.inputs[1],
        says="is already a consumer of the value",
    ),
    Defect(
        GPU,
        ("PACK", "PRELU"),
        CRASH,
        "PACK aborts on a 16-bit or uint32 constant, and PACK and PRELU on constants alone.",
        "The compilation stops at a failed check in `ObjectReader`.",
        "PACK i16 a=2 b=2 a_const=on",
        lambda node: any(tensor.constant for tensor in node.inputs),
        says=r"object_reader.cc:\d+\] Check failed",
    ),
    Defect(
        GPU,
        ANY_OPERATOR,
        ("error",),
        "Operators that move int4 tensors, or int64 constants, are taken and then fail to compile.",
        'The accelerator logs "Unsupported data type - unknown".',
        "SLICE i4 in=3 begin=2 size=1",
        lambda node: node.outputs[0].type in ("i4", "i64"),
        says="Unsupported data type - (unknown|long)",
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
        ("FULLY_CONNECTED",),
        ("error",),
        "A node after a quantised FULLY_CONNECTED that flattens its input can fail to compile.",
        "The accelerator gives the layer's output the input's leading axes, and logs the mismatch.",
        "FULLY_CONNECTED i8 in=1x3x8x3 out_c=4 | SLICE i8 in=@0 begin=15,2 size=2,1",
        lambda node: node.inputs[0].rank > 2 and not node.options.keepNumDims,
        says="Shape mismatch in GpuModelBuilder",
    ),
    Defect(
        GPU,
        ("SLICE",),
        ("wrong",),
        "Two outputs change places when one comes from a SLICE that takes everything.",
        "One gives -0.356 for 3.12, and the other 3.12 for -0.356. Without the SLICE both are "
        "right.",
        "SPLIT f32 in=1x2x3x2 axis=-1 | SLICE f32 in=@0 begin=0,0,0,0 size=1,2,3,1",
        changes_nothing_before_output,
    ),
    Defect(
        GPU,
        ANY_OPERATOR,
        ("crash", "wrong"),
        "A tensor past the device's largest texture is taken all the same.",
        "WebGPU refuses a texture 8,196 high, and the driver then ends the process.",
        "CONV_2D u8 in=1x2x3x8193 out_c=3 groups=3 kernel=4x3 pad=same",
        says="exceeded maximum texture size",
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
        ("CONCATENATION",),
        ("wrong",),
        "CONCATENATION of one constant gives zeros.",
        "An element of 5 comes out as 0. The shader does not compile, and the run reports success.",
        "CONCATENATION i32 a=1x1 a_const=on",
        lambda node: all(tensor.constant for tensor in node.inputs),
        says=NO_SHADER,
    ),
    Defect(
        GPU,
        ("GATHER",),
        CRASH,
        "GATHER from an int4 constant crashes the compilation.",
        "The process dies of SIGSEGV.",
        "GATHER i4 in=3x6 indices=1 in_const=on",
        lambda node: node.type == "i4" and node.inputs[0].constant,
    ),
    Defect(
        GPU,
        ("STRIDED_SLICE",),
        WRONG,
        "STRIDED_SLICE can be wrong when it names three axes of four.",
        "The only element comes out as 127 for -73. Most such nodes are declined for their shape.",
        "STRIDED_SLICE i8 in=1x1x1x1 strides=2,3,3 begin_mask=7 begin=0,-1001,-2 end=1,1,1 "
        "data=positive zero=high seed=8097",
        lambda node: node.inputs[0].rank == 4 and node.inputs[1].size == 3,
    ),
    Defect(
        GPU,
        ("ONE_HOT",),
        WRONG,
        "ONE_HOT of a scalar is wrong.",
        "In the second invocation an element that is off comes out on: -2.23 for -3.33. Only opvet "
        "has shown this, as the first invocation is right.",
        "ONE_HOT f32 indices=scalar depth=8 any_values=on data=negative seed=4235",
        lambda node: node.inputs[0].rank == 0,
    ),
    Defect(
        GPU,
        ("MEAN",),
        WRONG,
        "A MEAN over many channels can ask for a work group that the device refuses, and give 0.",
        "WebGPU refuses a size of (1, 1, 128), and the run reports success. Only opvet has shown "
        "this, with the driver's message.",
        "MEAN f32 in=1x1x2x916 axes=-4,-3,-1 resize=0,0,2 seed=1752",
        says="workgroup_size.* exceeds the maximum allowed",
    ),
]
