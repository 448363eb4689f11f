"""Which failures of the kernel libraries are the defects of docs/plugins-findings.md."""

import math

import numpy as np
from defects import Defect
from defects.reductions import shapes

OUTSIDE = ("wrong", "imprecise")


def size_pairs(node):
    """The old and the new height and width, for the input and for what a resize makes of it."""
    axes = (2, 3) if node.settings.get("layout") == "nchw" else (1, 2)
    new = node.outputs[0].shape
    return [[(shape[axis], new[axis]) for axis in axes] for shape in shapes(node)]


def area(condition):
    """An area for whose `size_pairs` the condition holds."""
    return lambda node: (
        node.settings.get("policy") == "area" and any(map(condition, size_pairs(node)))
    )


def shrinks(pairs):
    return any(new < old for old, new in pairs)


def grows(pairs):
    return any(new > old for old, new in pairs)


def misses_an_edge(pairs):
    return grows(pairs) and any(
        int(x * (1 / (new / old))) != x * old // new for old, new in pairs for x in range(new)
    )


def has_slivers(pairs):
    return shrinks(pairs) and any(new // math.gcd(old, new) >= 1000 for old, new in pairs)


def drifts(node):
    def misplaced(old, new):
        step = ((old << 16) + new // 2) // new
        for x in range(new):
            exact, rest = divmod((2 * x + 1) * old, 2 * new)
            if min((step * x + step // 2 - old % 2) >> 16, old - 1) not in (
                exact,
                exact - (not rest),
            ):
                return True
        return False

    settings = node.settings
    return ("policy" not in settings and "sampling" not in settings) and any(
        misplaced(*pair) for pairs in size_pairs(node) for pair in pairs
    )


def has_tiny_multiplier(node):
    image, weights = node.inputs[:2]
    return image.quantized and np.min(image.scale * weights.scale / node.outputs[0].scale) < 1e-5


def defect(subject, title, example, strikes, verdicts=OUTSIDE):
    ops = (example.split()[0], "RESIZE_NEAREST_NEIGHBOR")
    return Defect((subject,), ops, verdicts, title, "", example, strikes)


AREA = "layout=nchw policy=area plain=on"
DEFECTS = [
    defect(
        "neon24",
        "Shrinking by area crashes",
        f"SCALE u8 in=1x1x4x4 factor_y=0.5 factor_x=0.5 {AREA}",
        area(shrinks),
        ("crash",),
    ),
    defect(
        "neon24",
        "A deep unsigned convolution overflows",
        "CONV_2D u8 in=1x4x4x257 out_c=2 kernel=3x3 data=extreme zero=high seed=2519",
        lambda node: node.type == "u8" and math.prod(node.inputs[1].shape[1:]) > 2048,
    ),
    defect(
        "neon20",
        "Shrinking by area copies the first plane to all",
        f"SCALE u8 in=1x3x4x4 factor_y=0.5 factor_x=0.5 {AREA}",
        lambda node: area(shrinks)(node) and any(s[0] * s[1] > 1 for s in shapes(node)),
    ),
    defect(
        "neon20",
        "An area reads past the border when one axis grows",
        f"SCALE u8 in=1x1x4x4 factor_y=0.5 factor_x=2 {AREA}",
        area(lambda pairs: shrinks(pairs) and grows(pairs)),
    ),
    defect(
        "neon20",
        "A multiplier below 1e-5 becomes zero",
        "CONV_2D u8 in=1x4x4x257 out_c=2 kernel=3x3 data=positive",
        has_tiny_multiplier,
    ),
    defect(
        "neon20",
        "A negative average comes out too high",
        "AVERAGE_POOL_2D i8 in=1x8x8x3 kernel=2x2 stride=2x2",
        lambda node: node.type == "i8",
    ),
    defect(
        "opencv",
        "An area skips pixels when one axis grows and the other shrinks",
        "SCALE f32 in=1x1x4x1 factor_y=2 factor_x=0.25 policy=area",
        area(lambda pairs: shrinks(pairs) and grows(pairs)),
    ),
    defect(
        "opencv",
        "A growing area takes the pixel before at some edges",
        "SCALE f32 in=1x1x14x1 factor_x=1.3 policy=area",
        area(misses_an_edge),
    ),
    defect(
        "opencv",
        "A shrinking area loses slivers",
        "SCALE f32 in=1x1x1501x1 factor_x=0.75 policy=area data=extreme",
        area(has_slivers),
    ),
    defect(
        "opencv",
        "The exact nearest neighbour drifts",
        "SCALE f32 in=1x1x609x1 factor_x=1.5",
        drifts,
    ),
]
