import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from references import activate, reference

SAME = 0


def windows(x, kernel, strides, dilations, padding, fill=0.0):
    """[batch, *output positions, channels, *taps] of a channels-last input."""
    axes = range(1, x.ndim - 1)
    spans = [(k - 1) * d + 1 for k, d in zip(kernel, dilations, strict=True)]
    if padding == SAME:
        totals = [
            max(0, (-(-x.shape[axis] // stride) - 1) * stride + span - x.shape[axis])
            for axis, stride, span in zip(axes, strides, spans, strict=True)
        ]
        widths = [(0, 0), *((total // 2, total - total // 2) for total in totals), (0, 0)]
        x = np.pad(x, widths, constant_values=fill)
    steps = [1, *strides, 1, *dilations]
    return sliding_window_view(x, spans, tuple(axes))[tuple(slice(None, None, s) for s in steps)]


def windows_2d(node, x, weights):
    options = node.options
    strides = options.strideH, options.strideW
    dilations = options.dilationHFactor, options.dilationWFactor
    return windows(x, weights.shape[1:3], strides, dilations, options.padding)


def finish(node, sums, bias):
    return activate(node, sums if bias is None else sums + bias)


@reference("CONV_2D")
def conv_2d(node, x, weights, bias):
    groups = x.shape[3] // weights.shape[3]
    pairs = zip(
        np.split(windows_2d(node, x, weights), groups, axis=3),
        np.split(weights, groups),
        strict=True,
    )
    sums = [np.einsum("nyxcij,oijc->nyxo", patches, filters) for patches, filters in pairs]
    return finish(node, np.concatenate(sums, axis=3), bias)


@reference("DEPTHWISE_CONV_2D")
def depthwise_conv_2d(node, x, weights, bias):
    patches = windows_2d(node, np.repeat(x, node.options.depthMultiplier, axis=3), weights)
    return finish(node, np.einsum("nyxcij,ijc->nyxc", patches, weights[0]), bias)


@reference("FULLY_CONNECTED")
def fully_connected(node, x, weights, bias):
    rows = x if node.options.keepNumDims else x.reshape(-1, weights.shape[1])
    return finish(node, rows @ weights.T, bias)
