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
def conv_2d(node, x, weights, bias=None):
    groups = x.shape[3] // weights.shape[3]
    pairs = zip(
        np.split(windows_2d(node, x, weights), groups, axis=3),
        np.split(weights, groups),
        strict=True,
    )
    sums = [np.einsum("nyxcij,oijc->nyxo", patches, filters) for patches, filters in pairs]
    return finish(node, np.concatenate(sums, axis=3), bias)


@reference("DEPTHWISE_CONV_2D")
def depthwise_conv_2d(node, x, weights, bias=None):
    patches = windows_2d(node, np.repeat(x, node.options.depthMultiplier, axis=3), weights)
    return finish(node, np.einsum("nyxcij,ijc->nyxc", patches, weights[0]), bias)


@reference("FULLY_CONNECTED")
def fully_connected(node, x, weights, bias=None):
    rows = x if node.options.keepNumDims else x.reshape(-1, weights.shape[1])
    return finish(node, rows @ weights.T, bias)


def options_3d(node):
    options = node.options
    strides = options.strideD, options.strideH, options.strideW
    return strides, (options.dilationDFactor, options.dilationHFactor, options.dilationWFactor)


@reference("CONV_3D")
def conv_3d(node, x, weights, bias=None):
    patches = windows(x, weights.shape[:3], *options_3d(node), node.options.padding)
    return finish(node, np.einsum("nzyxchij,hijco->nzyxo", patches, weights), bias)


def scatter(shape, x, weights, strides, dilations, padding):
    """Each input pixel adds its share to the outputs. Weights are [*taps, out, in]."""
    kernel, sizes, wanted = (np.array(s) for s in (weights.shape[:-2], x.shape[1:-1], shape[1:-1]))
    reach = (sizes - 1) * strides + 1
    full = reach + (kernel - 1) * dilations
    canvas = np.zeros((shape[0], *np.maximum(full, wanted), shape[-1]))
    for tap in np.ndindex(*kernel):
        first = np.multiply(tap, dilations)
        canvas[(slice(None), *map(slice, first, first + reach, strides))] += x @ weights[tap].T
    cut = np.maximum(full - wanted, 0) // 2 * (padding == SAME)
    return canvas[(slice(None), *map(slice, cut, cut + wanted))]


@reference("TRANSPOSE_CONV")
def transpose_conv(node, shape, weights, x, bias=None):
    options = node.options
    strides = options.strideH, options.strideW
    sums = scatter(shape, x, np.moveaxis(weights, 0, 2), strides, (1, 1), options.padding)
    return finish(node, sums, bias)


@reference("CONV_3D_TRANSPOSE")
def conv_3d_transpose(node, shape, weights, x, bias=None):
    return finish(node, scatter(shape, x, weights, *options_3d(node), node.options.padding), bias)


@reference("BATCH_MATMUL")
def batch_matmul(node, a, b):
    options = node.options
    return (a.swapaxes(-1, -2) if options.adjX else a) @ (b.swapaxes(-1, -2) if options.adjY else b)


@reference("LSTM")
def lstm(_, x, last_output, weights, bias, last_state):
    joined = np.hstack([x, last_output])
    sums = joined @ weights.T + bias
    enter, _, forget, leave = np.hsplit((1 + np.tanh(sums / 2)) / 2, 4)
    state = enter * np.tanh(np.hsplit(sums, 4)[1]) + forget * last_state
    return [leave * np.tanh(state), state, joined, sums]
