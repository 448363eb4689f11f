import math
from fractions import Fraction

import numpy as np

from references import reference

HALF = Fraction(1, 2)


def scaled_positions(node, old, new):
    """Exact, and measured from the first pixel's corner if half_pixel_centers is set."""
    options = node.options
    ratio = Fraction(old - 1, new - 1) if options.alignCorners and new > 1 else Fraction(old, new)
    return [(i + HALF * options.halfPixelCenters) * ratio for i in range(new)]


@reference("RESIZE_NEAREST_NEIGHBOR")
def nearest(node, x, size):
    for axis, new in enumerate(map(int, size), 1):
        positions = scaled_positions(node, x.shape[axis], new)
        indices = [math.floor(at + HALF * node.options.alignCorners) for at in positions]
        x = np.take(x, np.minimum(indices, x.shape[axis] - 1), axis)
    return x


@reference("RESIZE_BILINEAR")
def bilinear(node, x, size):
    for axis, new in enumerate(map(int, size), 1):
        old = x.shape[axis]
        positions = np.array(scaled_positions(node, old, new), float)
        positions = np.clip(positions - node.options.halfPixelCenters / 2, 0, old - 1)
        tents = np.maximum(0, 1 - abs(positions[:, None] - np.arange(old)))
        x = np.moveaxis(np.tensordot(tents, x, (1, axis)), 0, axis)
    return x
