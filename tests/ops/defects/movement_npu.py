import math

from defects import AVX2, Defect
from defects.npu import MISSHAPEN, NPU, WRONG, fails, is_fed_or_computed_byte, steps_below_zero

SYMMETRIC = 1


def gathers_short_rows_of_one_batch(node):
    shape = node.inputs[0].shape
    axis = node.options.axis % len(shape)
    row = math.prod(shape[axis + 1 :])
    is_short = node.inputs[1].size < 16 if row == 1 else row <= 16
    return node.options.batchDims != 0 and math.prod(shape[:axis]) == 1 and is_short


def pads_only_an_axis_of_one(node):
    source = node.inputs[0]
    sizes = zip(source.shape, node.outputs[0].shape, strict=True)
    return (
        is_fed_or_computed_byte(source)
        and steps_below_zero(source) not in (0, 128)
        and [old for old, new in sizes if old != new] == [1]
    )


DEFECTS = [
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
        ("SPLIT", "SPLIT_V", "UNPACK"),
        WRONG,
        "Splitting a quantised constant gives wrong values.",
        "The example gives 65 for -124.",
        "SPLIT i8 in=9x5 axis=0 count=9 in_const=on",
        lambda node: any(tensor.constant and tensor.quantized for tensor in node.inputs),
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
        says=rf"{MISSHAPEN} \(shape=\[\]\)|mismatches with rank of input"
        r"|While validating node .*\]:\w+\[\], ",  # Its first input is a scalar.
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
        kernels=AVX2,
    ),
    Defect(
        NPU,
        ("GATHER",),
        ("crash", "wrong", "unstable"),
        "GATHER with `batch_dims` crashes or is wrong on short rows, if the axes before `axis` "
        "hold one element.",
        "The process dies of SIGSEGV, in OpenVINO's own Python API too. It is right with 16 single "
        "elements to gather, or rows of 17.",
        "GATHER f32 in=1x3 indices=1 axis=1 batch_dims=1",
        gathers_short_rows_of_one_batch,
    ),
    Defect(
        NPU,
        ("PAD", "PADV2"),
        WRONG,
        "An 8-bit PAD along one axis, of size 1, pads with the type's least value.",
        "It gives -128 for the zero point 33. OpenVINO's `PadTransformation` pads with 0 and gives "
        "each position its own zero point, but takes a list of one zero point for a scalar.",
        "PAD i8 in=1 before=1 after=1",
        pads_only_an_axis_of_one,
    ),
    fails(
        ("ONE_HOT",),
        "ONE_HOT of a scalar with a fed depth",
        "ONE_HOT f32 indices=scalar depth=4 dynamic=on",
        "has incorrect number of input/output dimensions",
        lambda node: node.inputs[0].rank == 0 and not node.inputs[1].constant,
    ),
    Defect(
        NPU,
        ("STRIDED_SLICE",),
        ("error",),
        "A STRIDED_SLICE that makes a scalar from fed bounds is claimed, and then fails to run.",
        "OpenVINO says that the node has no compiled executor.",
        "STRIDED_SLICE f32 in=4 strides=1 shrink_mask=1 begin=0 end=1 dynamic=on",
        lambda node: node.outputs[0].rank == 0 and not node.inputs[1].constant,
        says="doesn't have compiled executor",
    ),
    Defect(
        NPU,
        ("TILE",),
        ("crash",),
        "TILE of a scalar crashes when its empty list of multiples is fed.",
        "The process dies of SIGSEGV in the first invocation. Only opvet has shown this, as the "
        "Python API cannot write a scalar into the plug-in's buffer.",
        "TILE f32 in=scalar multiples=none dynamic=on",
        lambda node: node.inputs[0].rank == 0 and not node.inputs[1].constant,
    ),
]
