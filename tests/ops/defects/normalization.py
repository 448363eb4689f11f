from defects import KERNELS, Defect
from defects.elementwise import has_huge_data
from defects.reductions import OUTSIDE, shapes


def row_lengths(node):
    return [shape[-1] for shape in shapes(node)]


DEFECTS = [
    Defect(
        ("builtin",),
        ("SOFTMAX", "LOG_SOFTMAX"),
        ("crash",),
        "A float SOFTMAX or LOG_SOFTMAX of rows of no elements crashes.",
        "The process ends with SIGSEGV when the model is invoked. The reference kernels return an "
        "empty output.",
        "SOFTMAX f32 in=6x0",
        lambda node: node.type == "f32" and 0 in row_lengths(node),
    ),
    Defect(
        ("xnnpack",),
        ("SOFTMAX",),
        ("error",),
        "A SOFTMAX of rows of no elements is claimed, and then the model fails to prepare.",
        "Allocating tensors fails with 'XNNPack delegate failed to reshape runtime'.",
        "SOFTMAX f32 in=6x0",
        lambda node: 0 in row_lengths(node),
    ),
    Defect(
        ("reference",),
        ("SOFTMAX",),
        ("crash",),
        "An 8-bit SOFTMAX aborts the process when a row's exponentials add up to 512 or more.",
        "A row of 512 equal logits ends the process with SIGABRT. The kernel checks that its "
        "final shift is at most 31 bits.",
        "SOFTMAX i8 in=512 equal=on",
        lambda node: node.type in ("i8", "u8") and max(row_lengths(node)) >= 512,
    ),
    Defect(
        ("reference",),
        ("SOFTMAX",),
        ("crash",),
        "An 8-bit SOFTMAX with a 16-bit output aborts the process on rows of no elements.",
        "The process ends with SIGABRT. The sum of no exponentials fails the kernel's check on "
        "its final shift.",
        "SOFTMAX i8 in=6x0 out_i16=on",
        lambda node: node.type in ("i8", "u8") and 0 in row_lengths(node),
    ),
    Defect(
        ("reference",),
        ("LOCAL_RESPONSE_NORMALIZATION",),
        OUTSIDE,
        "LOCAL_RESPONSE_NORMALIZATION leaves the last channel out of each window.",
        "It gives 0.186 for 0.0505. The window ends before channel c + radius, which the "
        "definition and the optimised kernel include.",
        "LOCAL_RESPONSE_NORMALIZATION f32 in=1x1x1x2",
        lambda node: max(row_lengths(node)) > node.options.radius,
    ),
    Defect(
        ("builtin",),
        ("LOCAL_RESPONSE_NORMALIZATION",),
        OUTSIDE,
        "LOCAL_RESPONSE_NORMALIZATION is wrong, or NaN, after a channel with a large value.",
        "It gives 0.1871 for 0.1838, and NaN on other data. The kernel slides its window by "
        "adding one square and subtracting another, so a large square's rounding error stays in "
        "the sum for the rest of the row. On uniform data that costs only a few units in the last "
        "place.",
        "LOCAL_RESPONSE_NORMALIZATION f32 in=1x1x1x32 data=wide",
        lambda node: max(row_lengths(node)) > node.options.radius + 1,
    ),
    Defect(
        KERNELS,
        ("L2_NORMALIZATION",),
        OUTSIDE,
        "An 8-bit L2_NORMALIZATION overflows on a row of more than 33,025 large values.",
        "It gives 0 for 128. The squares are added up in 32 bits.",
        "L2_NORMALIZATION u8 in=150622 data=extreme mag=3 seed=291",
        lambda node: node.type in ("i8", "u8") and max(row_lengths(node)) * 255**2 >= 2**31,
    ),
    Defect(
        ("gpu",),
        ("SOFTMAX",),
        OUTSIDE,
        "A SOFTMAX of rank 1 gives 1 for every element.",
        "The one axis is taken for the batch, and `SoftmaxOperationParser` always normalises over "
        "the channels.",
        "SOFTMAX f32 in=2",
        lambda node: node.inputs[0].rank == 1,
    ),
    Defect(
        ("reference",),
        ("SOFTMAX", "LOG_SOFTMAX"),
        OUTSIDE,
        "An 8-bit SOFTMAX or LOG_SOFTMAX is wrong when a row's exponentials add up to 4,096 or "
        "more.",
        "It gives -32752 for -32765. The sum has 12 integer bits, and wraps round.",
        "SOFTMAX i8 in=20488 equal=on out_i16=on",
        lambda node: node.type in ("i8", "u8") and max(row_lengths(node)) >= 4096,
    ),
    Defect(
        ("reference",),
        ("SOFTMAX",),
        ("crash",),
        "An 8-bit SOFTMAX aborts the process when beta times the input's scale is below 2^-26.",
        "The process ends with SIGABRT while the model is prepared. `PreprocessSoftmaxScaling` "
        "checks that its multiplier is above 1.",
        "SOFTMAX i8 in=8 mag=1e-7",
        lambda node: (
            node.type in ("i8", "u8") and node.options.beta * node.inputs[0].scale <= 2**-26
        ),
    ),
    Defect(
        KERNELS,
        ("L2_NORMALIZATION",),
        OUTSIDE,
        "Float L2_NORMALIZATION gives zeros when a row's squares overflow, though its result fits.",
        "Inputs near 1e22 give 0 for every element.",
        "SQUARE f32 in=4 | SQUARE f32 in=@0 | L2_NORMALIZATION f32 in=@1 mag=1e5",
        lambda node: node.type == "f32" and not node.inputs[0].is_input and has_huge_data(node),
    ),
]
