from defects import Defect
from defects.npu import NPU, fails, is_computed_as_signed, is_fed_or_computed_byte
from defects.reductions import axes


def changes_sign(node):
    source = node.inputs[0]
    return is_fed_or_computed_byte(source) and is_computed_as_signed(source) == (node.type == "u8")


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
        "An 8-bit REDUCE_MAX loses half of its range, for most zero points of int8 and for 128 of "
        "uint8.",
        "int8 gives -1 for every larger value, and uint8 128 for every smaller one. OpenVINO "
        "reduces these in the type of the other sign, and saturates before it shifts the result "
        "back. A result of rank 0 or 1 is right.",
        "REDUCE_MAX i8 in=6x2 axes=1 keep_dims=on data=sweep",
        changes_sign,
        gives=lambda got, due: got in (-1, 128),
    ),
    fails(
        ("ARG_MAX", "ARG_MIN"),
        "ARG_MAX along a fed axis",
        "ARG_MAX f32 in=8 axis=0 axis_fed=on",
        "ArgMax/ArgMin is not supported with non-constant axis input",
    ),
    Defect(
        NPU,
        ("MEAN", "SUM", "REDUCE_MAX"),
        ("error", "crash"),
        "A reduction that names an axis twice after a TRANSPOSE or a layer fails to compile, or "
        "crashes.",
        "The pass that moves the transposition past the reduction throws. After a TRANSPOSE_CONV, "
        "a MEAN over the axes 0, 0, 3 and 1 dies of SIGSEGV, and is right without the second 0.",
        "TRANSPOSE f32 in=1x3x2x4 perm=1,2,0,3 | MEAN f32 in=@0 axes=2,2",
        lambda node: not node.inputs[0].is_input and len(axes(node)) < node.inputs[1].size,
        says=r"\[(TSReductionForward|TransposeReduction)\] END|SIGSEGV",
    ),
]
