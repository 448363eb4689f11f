from defects import Defect

GPU = ("gpu",)
WRONG = ("wrong", "imprecise")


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
        lambda node: node.type == "f32" and node.outputs[0].size > node.inputs[0].size,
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
]
