"""The GPU's defects that cut across families of operators, and those that long runs found."""

from defects import ANY_OPERATOR, Defect

GPU = ("gpu",)
WRONG = ("wrong", "imprecise")
CRASH = ("crash",)
POOLS = ("AVERAGE_POOL_2D", "MAX_POOL_2D")
WINDOWS = ("CONV_2D", "DEPTHWISE_CONV_2D", *POOLS)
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


def is_merged_though_output(node):
    output = node.outputs[0]
    if not output.is_output or len(output.readers) != 1:
        return False
    (reader,) = output.readers
    if node.op in ("PAD", "PADV2"):
        return reader.op in WINDOWS
    return reader.op in ("ADD", "MUL") and any(tensor.constant for tensor in reader.inputs)


def has_step_past_fp16(node):
    return any(t.quantized and t.readers and t.scale > 65504 for t in node.outputs)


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
        ("CONV_2D", "DEPTHWISE_CONV_2D", "TRANSPOSE_CONV", "FULLY_CONNECTED", "PAD", "PADV2"),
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
        ("ARG_MAX",),
        ("wrong",),
        "ARG_MAX of bools gives zeros.",
        "An index of 1 comes out as 0. The shader does not compile, and the run reports success.",
        "ARG_MAX bool in=2x6 axis=0",
        says=rf"{NO_SHADER}.*operator > \(bool, bool\)",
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
        ANY_OPERATOR,
        ("crash", "hang", "wrong"),
        "A tensor past the device's largest texture is taken all the same.",
        "WebGPU refuses a texture more than 8,192 high, and the example gives 0 for -200. With "
        "groups, the driver then ends the process, or is still compiling after 40 s.",
        "CONV_2D f32 in=1x2x2x4400 kernel=4x2 pad=same",
        says="exceeded maximum texture size",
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
    Defect(
        GPU,
        ANY_OPERATOR,
        WRONG,
        "In fp16, a quantised inner tensor whose scale is past 65,504 spoils even its zeros.",
        "MUL by the zero point gives 127 for -69, and is right in fp32. The shader that rounds the "
        "tensor holds its scale and the ends of its range in fp16. Only opvet has shown this, as "
        "the Python API cannot ask for fp16.",
        "SUM i8 in=4 axes=0 | EXP i8 in=@0 | MUL i8 a=@1 b=scalar expose=0,1 seed=11011",
        has_step_past_fp16,
    ),
    Defect(
        GPU,
        ("SOFTMAX",),
        ("hang",),
        "SOFTMAX of empty rows never finishes compiling.",
        "It has not after 60 s.",
        "SOFTMAX f32 in=6x0",
        lambda node: node.inputs[0].shape[-1:] == (0,),
    ),
]
