from defects import Defect
from defects.npu import NPU, fails

DEFECTS = [
    Defect(
        NPU,
        ("TOPK_V2",),
        ("error",),
        "TOPK_V2 with 16-bit indices is claimed, and then fails to compile.",
        "The plug-in stops with 'Inconsistent type inference: tflite i16, ov i32'.",
        "TOPK_V2 f32 in=2x4 index_type=i16",
        lambda node: node.outputs[1].type == "i16",
    ),
    Defect(
        NPU,
        ("MEAN", "REDUCE_MAX"),
        ("wrong",),
        "Integer reductions lose the low bits of large values, and 64-bit ones the high bits too.",
        "The largest of one 32-bit value near -2.1e9 is not that value, and the largest of some "
        "64-bit values is 2.08e9 where 4.32e14 is due.",
        "REDUCE_MAX i32 in=1x1 axes=0 data=extreme",
        lambda node: (
            node.type in ("i32", "i64") and node.settings.get("data") in ("wide", "extreme")
        ),
    ),
    Defect(
        NPU,
        ("REDUCE_MAX",),
        ("wrong",),
        "A signed 8-bit REDUCE_MAX of rank 3 or more can give -1 for large values.",
        "It gives -1 for 124. The same rows at rank 2, and unsigned ones, are right.",
        "REDUCE_MAX i8 in=6x1x2 axes=2 data=positive seed=581",
        lambda node: node.type == "i8" and node.inputs[0].rank > 2,
    ),
    fails(
        ("ARG_MAX", "ARG_MIN"),
        "ARG_MAX along a fed axis",
        "ARG_MAX f32 in=8 axis=0 axis_fed=on",
        "ArgMax/ArgMin is not supported with non-constant axis input",
    ),
    fails(
        ("MEAN", "SUM", "REDUCE_MAX"),
        "A reduction that names an axis twice after a TRANSPOSE",
        "TRANSPOSE f32 in=1x3x2x4 perm=1,2,0,3 | MEAN f32 in=@0 axes=2,2",
        "[TSReductionForward] END",
    ),
    Defect(
        NPU,
        ("REDUCE_MAX",),
        ("wrong",),
        "An unsigned 8-bit REDUCE_MAX of rank 5 can give 128 for smaller values.",
        "It gives 128 for 18.",
        "REDUCE_MAX u8 in=2x3x3x2x2 axes=-2,-1 keep_dims=on data=sweep zero=centre seed=4033",
        lambda node: node.type == "u8" and node.inputs[0].rank == 5,
    ),
]
