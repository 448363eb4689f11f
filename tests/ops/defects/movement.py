import numpy as np

from defects import ANY_OPERATOR, KERNELS, Defect

XNNPACK = ("xnnpack",)
DAMAGE = ("crash", "hang", "wrong", "unstable")


def rank_of_data(node):
    return max(tensor.rank for tensor in node.inputs)


def is_empty(node):
    return node.inputs[0].size == 0


def scales_differ(node):
    return len({(t.scale, t.zero_point) for t in node.inputs + node.outputs}) > 1


def has_idle_ellipsis(node):
    """The other items already index every axis."""
    mask = node.options.ellipsisMask
    unindexed = (mask | node.options.newAxisMask).bit_count()
    return mask != 0 and node.inputs[1].size - unindexed == node.inputs[0].rank


def shapes_of_first_input(node):
    """As built, and after the case's resize."""
    shape = list(node.inputs[0].shape)
    yield tuple(shape)
    which, axis, size = map(int, node.settings.get("resize", "1,0,0").split(","))
    if which <= 0 and axis < len(shape):
        shape[axis] = size
        yield tuple(shape)


def has_odd_slices(shape, axis):
    return all(size % 2 for size in shape[axis % len(shape) + 1 :])


def gathers_half_bytes(node):
    shapes = shapes_of_first_input(node)
    return node.type == "i4" and any(has_odd_slices(shape, node.options.axis) for shape in shapes)


def pads_to_nothing(node):
    options = node.options
    edges = options.edgePaddingLow + options.edgePaddingHigh
    return any(
        0 in shape + np.maximum(np.subtract(shape, 1), 0) * options.interiorPadding + edges
        for shape in shapes_of_first_input(node)
    )


DEFECTS = [
    Defect(
        XNNPACK,
        ("CONCATENATION",),
        ("wrong", "imprecise"),
        "CONCATENATION ignores its fused activation.",
        "With RELU, an input of -0.356 comes out unchanged. The runtime's own kernel refuses such "
        "a node.",
        "CONCATENATION f32 a=2 b=2 act=relu",
        lambda node: node.options.fusedActivationFunction != 0,
    ),
    Defect(
        XNNPACK,
        ("CONCATENATION",),
        ("error",),
        "An int8 CONCATENATION whose inputs differ in scale is claimed, then fails to prepare.",
        'The interpreter stops with "failed to delegate CONCATENATION node #0". The same node in '
        "uint8 is declined.",
        "CONCATENATION i8 a=2 b=2 rescale=on",
        lambda node: node.type == "i8" and scales_differ(node),
    ),
    Defect(
        XNNPACK,
        ("CONCATENATION", "SPLIT"),
        ("error",),
        "CONCATENATION and SPLIT of rank 7 or 8 are claimed, then fail to prepare.",
        'The interpreter stops with "failed to delegate SPLIT node #0". XNNPACK holds at most six '
        "axes. The runtime's own kernels run these models.",
        "SPLIT f32 in=2x1x1x1x1x1x1",
        lambda node: rank_of_data(node) > 6,
    ),
    Defect(
        XNNPACK,
        ("DEPTH_TO_SPACE", "SPACE_TO_DEPTH"),
        ("error", "wrong", "unstable"),
        "DEPTH_TO_SPACE and SPACE_TO_DEPTH of an empty tensor are claimed, then fail to prepare.",
        "With a batch of 0 the output's other sizes are arbitrary numbers, which usually overflow "
        'its byte count. With another empty axis it stops with "failed to reshape runtime".',
        "SPACE_TO_DEPTH f32 in=1x2x0x1",
        is_empty,
    ),
    Defect(
        XNNPACK,
        ("SLICE", "STRIDED_SLICE"),
        ("error",),
        "SLICE and STRIDED_SLICE of a scalar are claimed, then fail to prepare.",
        'The interpreter stops with "XNNPack delegate failed to reshape runtime".',
        "SLICE f32 in=scalar begin=none size=none",
        lambda node: node.inputs[0].rank == 0,
    ),
    Defect(
        XNNPACK,
        ("STRIDED_SLICE",),
        ("wrong",),
        "STRIDED_SLICE takes an end of 0 for the end of the axis.",
        "`x[0:0]` of three elements has three elements, not none.",
        "STRIDED_SLICE f32 in=3 strides=1 begin=0 end=0",
        lambda node: node.outputs[0].size == 0 and 0 in node.inputs[2].stored(),
    ),
    Defect(
        KERNELS,
        ("STRIDED_SLICE",),
        DAMAGE,
        "STRIDED_SLICE makes an ellipsis cover one axis where it stands for none.",
        "`x[..., 1:4]` of seven elements has seven elements, not three. `BuildStridedSliceParams` "
        "always expands an ellipsis to at least one axis, and drops the last item.",
        "STRIDED_SLICE f32 in=7 ellipsis_mask=1 strides=1,1 begin=0,1 end=1,4",
        has_idle_ellipsis,
    ),
    Defect(
        KERNELS,
        ("TRANSPOSE",),
        DAMAGE,
        "TRANSPOSE of a scalar gives an arbitrary value, crashes or hangs.",
        "An input of 0.189 comes out as 0.",
        "TRANSPOSE f32 in=scalar perm=none",
        lambda node: node.inputs[0].rank == 0,
    ),
    Defect(
        KERNELS,
        ("REVERSE_V2",),
        DAMAGE,
        "REVERSE_V2 crashes when its list of axes is empty.",
        "The process dies of SIGSEGV. `Reverse` reads `axes[num_axes - 1]`.",
        "REVERSE_V2 f32 in=3x2 axes=none",
        lambda node: node.inputs[1].size == 0,
    ),
    Defect(
        KERNELS,
        ("REVERSE_V2",),
        DAMAGE,
        "REVERSE_V2 writes past its output when an axis after the reversed ones is empty.",
        "The process dies of SIGSEGV. `Reverse` treats slices of no elements like slices of one.",
        "REVERSE_V2 f32 in=400x0x5 axes=0",
        is_empty,
    ),
    Defect(
        KERNELS,
        ("REVERSE_SEQUENCE",),
        DAMAGE,
        "REVERSE_SEQUENCE reads a length when there are no sequences.",
        "The process dies of SIGSEGV. The kernel checks as many lengths as their tensor has axes, "
        "not elements.",
        "REVERSE_SEQUENCE f32 in=2x0 axis=0 batch_axis=1 lengths_fed=on",
        lambda node: node.inputs[1].size == 0,
    ),
    Defect(
        KERNELS,
        ("DILATE",),
        DAMAGE,
        "DILATE crashes on an empty tensor.",
        "The process dies of SIGSEGV. `DilateImpl` copies the last element of each axis even if "
        "there is none.",
        "DILATE f32 in=0x4 dilations=1,4",
        is_empty,
    ),
    Defect(
        KERNELS,
        ("STABLEHLO_PAD",),
        ("wrong",),
        "STABLEHLO_PAD makes every axis of an empty output empty.",
        "An output that should be 0x5 is 0x0. The kernel clears the whole shape if one size is 0.",
        "STABLEHLO_PAD f32 in=1x2 before=0,3 after=-1,0 interior=0,0",
        pads_to_nothing,
    ),
    Defect(
        KERNELS,
        ("MATRIX_DIAG",),
        ("wrong", "imprecise"),
        "Quantised MATRIX_DIAG fills with the stored value 0, not the zero point.",
        "With a zero point of 161, the elements off the diagonal are 0.",
        "MATRIX_DIAG u8 in=3",
        lambda node: node.outputs[0].zero_point != 0,
    ),
    Defect(
        KERNELS,
        ("GATHER",),
        ("wrong",),
        "int4 GATHER is wrong when a slice has an odd number of elements.",
        "An element of -6 is left unwritten. The kernel halves the slice's length to count bytes, "
        "and checks that it is even only in debug builds.",
        "GATHER i4 in=9 indices=6",
        gathers_half_bytes,
    ),
    Defect(
        KERNELS,
        ("EMBEDDING_LOOKUP",),
        ("wrong", "imprecise"),
        "EMBEDDING_LOOKUP shifts every other row of an int4 table whose rows have an odd length.",
        "An element of -0.237 comes out as 0.830. `EvalHybrid` starts each row at a whole byte, "
        "though the table is packed without gaps.",
        "EMBEDDING_LOOKUP f32 ids=8 table=4x3 weights=i4",
        lambda node: node.inputs[1].type == "i4" and has_odd_slices(node.inputs[1].shape, 0),
    ),
    Defect(
        KERNELS,
        ANY_OPERATOR,
        ("wrong",),
        "CompiledModel fails on an output that the kernels allocate while they run.",
        "That follows a node whose shape is known only then, such as a SLICE along an open axis. "
        "With buffers in host memory, a run can report success and leave the output unwritten, and "
        'the next stops with "Failed to set custom allocation for output" (`confirm.py compiled`). '
        "The Interpreter computes the same model rightly.",
        "SLICE f32 in=3x3x1 begin=0,0,0 size=-1,-1,-1 | SLICE f32 in=@0 begin=1,0,0 size=-1,-1,-1 "
        "resize=0,2,2",
        says="(?s)(left unwritten|has shape).*([Cc]ustom allocation|!= kTfLiteCustom)",
    ),
]
