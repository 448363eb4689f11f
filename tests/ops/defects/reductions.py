import math

import numpy as np

from defects import KERNELS, Defect

OUTSIDE = ("wrong", "imprecise")


def axes(node):
    """The reduced axes, which the model holds only if they are constant."""
    words = node.settings["axes"].replace("none", "").split(",")
    given = node.inputs[1].stored().ravel() if node.inputs[1].constant else filter(None, words)
    return {int(axis) % node.inputs[0].rank for axis in given}


def shapes(node):
    """The input's shape, and what a resize may make of it."""
    shape = node.inputs[0].shape
    if "resize" not in node.settings or not shape:
        return [shape]
    _, axis, size = map(int, node.settings["resize"].split(","))
    return [shape, (*shape[:axis], size, *shape[axis + 1 :])]


def group_sizes(node):
    return [math.prod(shape[axis] for axis in axes(node)) for shape in shapes(node)]


def quantized(node):
    return node.inputs[0].quantized


def product_can_wrap(node):
    """The kernel's last partial product, in its own units, can pass 2^31."""
    source, output = node.inputs[0], node.outputs[0]
    largest = np.abs(source.real(np.array(source.limits()))).max()
    return any(
        n * math.log2(largest) - math.log2(source.scale * output.scale ** (1 - 1 / n)) >= 31
        for n in group_sizes(node)
        if n > 1
    )


def cumsum_axis(node):
    return int(node.settings.get("axis", 0))


def cumsum_axis_is_misread(node):
    """A tensor's first axis is its batch, which the GPU's count from the last axis overlooks."""
    return cumsum_axis(node) < 0 or (cumsum_axis(node) == 0 and node.inputs[0].rank < 4)


def searches_padded_channels(node):
    source = node.inputs[0]
    last = int(node.settings.get("axis", 0)) % source.rank == source.rank - 1
    return source.rank > 1 and last and source.shape[-1] % 4 != 0


DEFECTS = [
    Defect(
        ("xnnpack",),
        ("MEAN", "SUM", "REDUCE_MAX", "REDUCE_MIN"),
        ("error",),
        "A reduction of rank 7 or 8 is claimed, and then the model fails to prepare.",
        "Allocating tensors fails with 'failed to delegate MEAN node #0', so the model cannot run "
        "at all. XNNPACK holds at most six axes, and the delegate does not decline more.",
        "MEAN f32 in=1x1x1x1x1x2x2 axes=6",
        lambda node: node.inputs[0].rank > 6,
    ),
    Defect(
        KERNELS,
        ("SUM", "REDUCE_PROD"),
        (*OUTSIDE, "unstable"),
        "A quantised sum or product of no elements is not 0 or 1.",
        "Where the output's zero point, 17, is due, the built-in kernel leaves the output "
        "unwritten and the reference kernel stores 0. Both return early on an empty input. Their "
        "products are left unwritten too.",
        "SUM i8 in=0x3 axes=0",
        lambda node: quantized(node) and 0 in group_sizes(node),
    ),
    Defect(
        ("builtin",),
        ("REDUCE_PROD",),
        OUTSIDE,
        "A quantised product of one factor is copied without the change of scale.",
        "It gives 115 for 38. When every reduced axis has size 1, `QuantizedReduceProd` copies "
        "the stored values.",
        "REDUCE_PROD i8 in=4x1 axes=1",
        lambda node: quantized(node) and 1 in group_sizes(node),
    ),
    Defect(
        ("reference",),
        ("REDUCE_PROD",),
        OUTSIDE,
        "A quantised product of one constant factor is copied without the change of scale.",
        "It gives 115 for 38. A constant input is reduced beforehand by the optimised kernel, "
        "which copies the stored values when every reduced axis has size 1.",
        "REDUCE_PROD i8 in=4x1 axes=1 in_const=on",
        lambda node: quantized(node) and node.inputs[0].constant and 1 in group_sizes(node),
    ),
    Defect(
        KERNELS,
        ("REDUCE_PROD",),
        OUTSIDE,
        "A quantised product wraps round where it should saturate.",
        "It gives -32768 for 32767. `QuantizedReduceProd` narrows each partial product to 32 bits "
        "without saturating.",
        "REDUCE_PROD i16 in=6x2 axes=0 data=extreme",
        lambda node: quantized(node) and product_can_wrap(node),
    ),
    Defect(
        KERNELS,
        ("SUM", "MEAN"),
        OUTSIDE,
        "A 16-bit sum or mean of more than 65,536 elements overflows.",
        "It gives -27041 for 30332. The stored values are added up in 32 bits.",
        "MEAN i16 in=70000 axes=0 data=extreme",
        lambda node: node.type == "i16" and max(group_sizes(node)) > 2**16,
    ),
    Defect(
        ("gpu",),
        ("CUMSUM",),
        OUTSIDE,
        "CUMSUM ignores its options exclusive and reverse.",
        "An exclusive sum gives 3.79 for 0.189. `CumsumOperationParser` reads neither option.",
        "CUMSUM f32 in=1x1x1x4 axis=3 exclusive=on",
        lambda node: node.options.exclusive or node.options.reverse,
    ),
    Defect(
        ("gpu",),
        ("CUMSUM",),
        (*OUTSIDE, "crash"),
        "CUMSUM sums along another axis, or crashes, if its axis is negative, or is the first of "
        "fewer than four.",
        "`CumsumOperationParser` looks the axis up in a table of four at axis + 4 - rank, without "
        "resolving a negative one. At rank 4 that ends the process with SIGILL.",
        "CUMSUM f32 in=2x4x3x6 axis=-4",
        cumsum_axis_is_misread,
    ),
    Defect(
        ("gpu",),
        ("CUMSUM",),
        ("crash",),
        "CUMSUM of a constant aborts the process.",
        "Compiling ends with SIGABRT. The parser claims the node without requiring a fed input.",
        "CUMSUM f32 in=3x3 axis=1 in_const=on",
        lambda node: node.inputs[0].constant,
    ),
    Defect(
        ("gpu",),
        ("ARG_MAX",),
        ("wrong",),
        "ARG_MAX over channels that are all negative gives an index past the last, unless their "
        "count is a multiple of 4.",
        "Over three negative channels every index is 3, as if the zeros that pad the channels to "
        "four were searched too.",
        "ARG_MAX f32 in=2x3 axis=1 data=negative",
        searches_padded_channels,
    ),
    Defect(
        ("gpu",),
        ("TOPK_V2",),
        ("wrong", "crash"),
        "TOPK_V2 is wrong, or crashes, if the length of a row is not a multiple of 4.",
        "The log says 'TopK requires src tensor C dimension to be divisible by 4', but the model "
        "runs, and gives 3.76 as the largest of a row whose largest is 1.67. With a k above 1 "
        "compiling may end with SIGFPE.",
        "TOPK_V2 f32 in=23x10",
        lambda node: node.inputs[0].shape[-1] % 4 != 0,
    ),
    Defect(
        ("gpu",),
        ("SUM", "REDUCE_PROD"),
        OUTSIDE,
        "A 16-bit quantised SUM or REDUCE_PROD ignores the scales.",
        "The stored values are combined as plain integers: the sum of one element gives 8944 for "
        "7484. Only opvet has shown this, as the wheel's Python API has no 16-bit integer buffers.",
        "SUM i16 in=6x11 axes=0,1",
        lambda node: node.type == "i16" and quantized(node),
    ),
]
