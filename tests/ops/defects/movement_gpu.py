from defects import Defect
from defects.gpu import CRASH, GPU, NO_SHADER, WINDOWS, WRONG


def reverses_partial_channel_group(node):
    x, axes = node.inputs
    last_is_reversed = axes.constant and x.rank - 1 in axes.stored() % x.rank
    _, axis, resized = map(int, node.settings.get("resize", "0,-1,0").split(","))
    sizes = x.shape[-1:] + (resized,) * (axis == x.rank - 1)
    return last_is_reversed and x.rank > 1 and any(size > 4 and size % 4 != 0 for size in sizes)


def has_constant_data(node):
    positions = {"SPLIT": [1], "DYNAMIC_UPDATE_SLICE": [0, 1]}.get(node.op, [0])
    return any(node.inputs[i].constant for i in positions)


def has_unreadable_table(node):
    table = node.inputs[1]
    return table.rank > 2 or not table.constant or node.settings.get("weights") == "i4_block"


def changes_nothing_before_output(node):
    source, output = node.inputs[0], node.outputs[0]
    is_computed = not source.is_input and not source.constant
    return is_computed and output.is_output and output.shape == source.shape


DEFECTS = [
    Defect(
        GPU,
        ("PAD", "PADV2", "MIRROR_PAD"),
        WRONG,
        "Padding a tensor of rank 3 pads the wrong axes.",
        "An element of 3.60 comes out as 0. `PadOperationParser` takes the three rows for height, "
        "width and channels, and adds a padding of 1 on each side of the batch.",
        "PAD f32 in=1x2x1 before=0,0,0 after=1,0,0",
        lambda node: node.inputs[0].rank == 3,
    ),
    Defect(
        GPU,
        ("REVERSE_V2",),
        WRONG,
        "REVERSE_V2 of the last axis is wrong when its size is above 4 and no multiple of 4.",
        "With five elements, one of 3.60 comes out as 0. With eight, all are right.",
        "REVERSE_V2 f32 in=1x5 axes=1",
        reverses_partial_channel_group,
    ),
    Defect(
        GPU,
        ("GATHER",),
        WRONG,
        "GATHER with `batch_dims` reads the wrong elements.",
        "An element of -2.02 comes out as 2.35.",
        "GATHER f32 in=3x5 indices=3 axis=1 batch_dims=1",
        lambda node: node.options.batchDims != 0,
    ),
    Defect(
        GPU,
        ("EMBEDDING_LOOKUP",),
        WRONG,
        "EMBEDDING_LOOKUP gives zeros for a quantised table with one scale.",
        "An element of -0.911 comes out as 0. With a scale for each row, all are right.",
        "EMBEDDING_LOOKUP f32 ids=8 table=4x4 weights=i8",
        lambda node: isinstance(node.inputs[1].scale, float),
    ),
    Defect(
        GPU,
        ("EMBEDDING_LOOKUP",),
        ("crash",),
        "EMBEDDING_LOOKUP kills the process if its table is fed, blockwise or of rank above 2.",
        'Rank 3 stops with "Check failed: dims->size == 2", a fed table with a scale for each row '
        'with "Check failed: params->scale->size == 1", and a blockwise one dies of SIGSEGV.',
        "EMBEDDING_LOOKUP f32 ids=2 table=2x2x2",
        has_unreadable_table,
    ),
    Defect(
        GPU,
        ("SPLIT", "SPLIT_V", "UNPACK", "ONE_HOT", "EMBEDDING_LOOKUP", "DYNAMIC_UPDATE_SLICE"),
        ("crash",),
        "SPLIT, UNPACK, ONE_HOT and others abort the process when their data is constant.",
        'The compilation stops with "Check failed: CanReadValue(node_input_index)".',
        "SPLIT f32 in=2 in_const=on",
        has_constant_data,
    ),
    Defect(
        GPU,
        ("STRIDED_SLICE",),
        WRONG,
        "STRIDED_SLICE of a constant gives zeros.",
        "An element of -3.96 comes out as 0.",
        "STRIDED_SLICE f32 in=7x3 strides=1,1 begin=0,0 end=7,3 in_const=on",
        has_constant_data,
    ),
    Defect(
        GPU,
        ("ONE_HOT",),
        ("crash",),
        "ONE_HOT crashes when its on and off values are fed.",
        "The process dies of SIGSEGV. `OneHotOperationParser` reads them while it compiles.",
        "ONE_HOT f32 indices=3 depth=3 values_fed=on",
        lambda node: not node.inputs[2].constant,
    ),
    Defect(
        GPU,
        ("TRANSPOSE",),
        ("crash",),
        "TRANSPOSE crashes when its permutation counts an axis from the end.",
        "The process dies of SIGILL. The runtime's own kernel takes such a permutation.",
        "TRANSPOSE f32 in=2x3 perm=1,-2",
        lambda node: node.inputs[1].constant and any(node.inputs[1].stored() < 0),
    ),
    Defect(
        GPU,
        ("SLICE", "TRANSPOSE"),
        ("crash",),
        "SLICE and TRANSPOSE of a scalar crash the compilation.",
        "The process dies of SIGILL.",
        "SLICE f32 in=scalar begin=none size=none",
        lambda node: node.inputs[0].rank == 0,
    ),
    Defect(
        GPU,
        ("DYNAMIC_UPDATE_SLICE",),
        WRONG,
        "DYNAMIC_UPDATE_SLICE puts the update in the wrong place below rank 4.",
        "An element of 3.12 comes out as -1.20.",
        "DYNAMIC_UPDATE_SLICE f32 in=9 update=2",
        lambda node: node.inputs[0].rank < 4 and node.inputs[0].shape != node.inputs[1].shape,
    ),
    Defect(
        GPU,
        ("DYNAMIC_UPDATE_SLICE",),
        WRONG,
        "DYNAMIC_UPDATE_SLICE is wrong for starts that must be moved for the update to fit.",
        "An element of 2.99 comes out as -3.98.",
        "DYNAMIC_UPDATE_SLICE f32 in=4x8x14x8 update=4x8x14x4 clamped=on data=sweep seed=8967",
        lambda node: node.settings.get("clamped") == "on",
    ),
    Defect(
        GPU,
        ("PADV2",),
        WRONG,
        "PADV2 rounds its value to six decimal places.",
        "A value of 1.78882e-05 comes out as 1.8e-05, in float32.",
        "PADV2 f32 in=1x1x1x1 before=0,0,0,0 after=0,0,0,1 mag=0.0001",
        lambda node: node.type == "f32" and not node.outputs[0].readers,
        gives=lambda got, due: abs(got - due) <= 1e-6,
        flags=("--precision", "fp32"),
    ),
    Defect(
        GPU,
        ("ONE_HOT",),
        WRONG,
        "ONE_HOT claims some axes that are not the last, and computes them wrongly.",
        "An element that is off comes out on. `OneHotOperationParser` compares the axis with the "
        "size of the indices' last axis, not with their rank.",
        "ONE_HOT f32 indices=1x1 depth=7 axis=1 seed=3463",
        lambda node: node.options.axis not in (-1, node.inputs[0].rank),
    ),
    Defect(
        GPU,
        ("ONE_HOT",),
        WRONG,
        "ONE_HOT gives zeros when its values are integers.",
        "An element of 1 comes out as 0. `OneHotOperationParser` reads the on and off values as "
        "float32, whatever their type.",
        "ONE_HOT i8 indices=8 depth=3",
        lambda node: node.outputs[0].type != "f32",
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
        ("CONCATENATION",),
        ("wrong",),
        "CONCATENATION of one tensor gives zeros if its first axis has size 1.",
        "An element of 3.60 comes out as 0. The shader joins along a batch axis that it has not "
        "declared, so it does not compile, and the run reports success.",
        "CONCATENATION f32 a=1x4",
        lambda node: len(node.inputs) == 1,
        says=f"{NO_SHADER}.*unresolved value 'B'",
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
        ("PACK",),
        CRASH,
        "PACK of a tensor with itself can end the process.",
        'The compilation stops with "Check failed: !IsInput(consumer, value)".',
        "PACK f32 a=1x3 b=@0:0",
        lambda node: len(set(node.inputs)) < len(node.inputs),
        says="is already a consumer of the value",
    ),
    Defect(
        GPU,
        ("PADV2",),
        WRONG,
        "PADV2 loses its value when a convolution or a pool follows.",
        "The example gives 1.039 for 0.965. The node is merged with the next one, as a PAD is.",
        "PADV2 f32 in=1x1x1x1 spatial=on before=1,1 after=1,1 | CONV_2D f32 in=@0",
        lambda node: any(reader.op in WINDOWS for reader in node.outputs[0].readers),
        says="outside their bounds",
    ),
]
