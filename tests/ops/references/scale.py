"""SCALE, as a matrix for each axis. Where TFLite can express a case, the model holds its resize."""

from fractions import Fraction

import numpy as np

from references import reference


def weights(settings, old, new):
    """A row for each new pixel, and a column for each old one and for the border on either side."""
    aligned = settings.get("align_corners") == "on"
    centre = Fraction(settings.get("sampling", "centre") == "centre", 2)
    ratio = Fraction(old - 1, new - 1) if aligned and new > 1 else Fraction(old, new)
    pixels = np.arange(-1, old + 1)
    scaled = [(i + centre) * ratio for i in range(new)]
    policy = settings.get("policy", "nearest")
    if policy == "nearest":
        return np.array([pixels == int(at + Fraction(aligned, 2)) for at in scaled], float)
    if policy == "bilinear":
        return np.maximum(0, 1 - abs(np.array(scaled, float)[:, None] - float(centre) - pixels))
    # How much of each old pixel lies before each edge of the new ones.
    before = np.clip(np.arange(new + 1)[:, None] * old / new - pixels, 0, 1)
    return np.diff(before, axis=0) * new / old


@reference("SCALE")
def scale(node, x, size):
    settings = node.settings
    axes = (2, 3) if settings.get("layout") == "nchw" else (1, 2)
    for axis, name, most, new in zip(
        axes, ("factor_y", "factor_x"), (6384, 8192), size, strict=True
    ):
        old, factor = np.float32(x.shape[axis]), np.float32(settings.get(name, 1))
        assert new == int(old * (np.float32(most) / old if old * factor > most else factor))

    frame = [(1, 1) if axis in axes else (0, 0) for axis in range(4)]
    if settings.get("border") == "constant":
        value = node.inputs[0].real(np.array(int(settings.get("border_value", 0))))
        x = np.pad(x, frame, constant_values=value)
    else:
        x = np.pad(x, frame, "edge")
    for axis, new in zip(axes, map(int, size), strict=True):
        matrix = weights(settings, x.shape[axis] - 2, new)
        x = np.moveaxis(np.tensordot(matrix, x, (1, axis)), 0, axis)
    return x
