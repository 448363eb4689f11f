from fractions import Fraction

from defects import KERNELS, Defect
from defects.reductions import OUTSIDE, shapes


def size_pairs(node):
    """The old and the new size along each axis."""
    new = node.outputs[0].shape
    return [(shape[axis], new[axis]) for shape in shapes(node) for axis in (1, 2)]


def needs_more_than_ten_bits(node, old, new):
    corner = int(node.options.alignCorners and new > 1)
    ratio = Fraction(old - corner, new - corner)
    return (ratio * (512 if node.options.halfPixelCenters else 1024)).denominator != 1


def drifts_to_next_pixel(old, new):
    step = (old << 16) // new + 1
    return any(min(x * step >> 16, old - 1) != x * old // new for x in range(new))


DEFECTS = [
    Defect(
        KERNELS,
        ("RESIZE_BILINEAR",),
        OUTSIDE,
        "A signed quantised RESIZE_BILINEAR drifts along each axis, unless the ratio of the sizes "
        "fits 10 fractional bits.",
        "Output 1847 is 81 where 25 is due. `ResizeBilinearInteger` rounds the ratio to 10 "
        "fractional bits before it multiplies by the position, so the error grows with the "
        "position.",
        "RESIZE_BILINEAR i8 in=1x1x640x1 size=1x1917",
        lambda node: (
            node.type in ("i8", "i16")
            and any(needs_more_than_ten_bits(node, *pair) for pair in size_pairs(node))
        ),
    ),
    Defect(
        ("builtin",),
        ("RESIZE_NEAREST_NEIGHBOR",),
        OUTSIDE,
        "An 8-bit RESIZE_NEAREST_NEIGHBOR with neither flag drifts by a pixel along a long axis.",
        "Output 509 is pixel 255, not pixel 254. The optimised kernel rounds the ratio up to 16 "
        "fractional bits before it multiplies by the position. The reference kernel is right.",
        "RESIZE_NEAREST_NEIGHBOR u8 in=1x1x256x1 size=1x511",
        lambda node: (
            node.type in ("i8", "u8")
            and not (node.options.alignCorners or node.options.halfPixelCenters)
            and any(drifts_to_next_pixel(*pair) for pair in size_pairs(node))
        ),
    ),
    Defect(
        ("npu",),
        ("RESIZE_BILINEAR",),
        ("error",),
        "A float16 RESIZE_BILINEAR is claimed, and then fails to compile.",
        "The plug-in stops with 'Inconsistent type inference: tflite f16, ov f32'.",
        "RESIZE_BILINEAR f16 in=1x2x2x1 size=4x4",
        lambda node: node.type == "f16",
    ),
    Defect(
        ("npu",),
        ("RESIZE_NEAREST_NEIGHBOR",),
        ("error",),
        "A RESIZE_NEAREST_NEIGHBOR with both flags is claimed, and then fails to compile.",
        "The runtime's kernels take align_corners together with half_pixel_centers. OpenVINO's "
        "front end refuses the pair, but only after the plug-in has claimed the node.",
        "RESIZE_NEAREST_NEIGHBOR f32 in=1x2x2x1 size=4x4 align_corners=on half_pixel=on",
        lambda node: node.options.alignCorners and node.options.halfPixelCenters,
    ),
]
