import numpy as np

from references import activate, reference
from references.convolution import windows


def pooled(node, x, reduce, fill=0.0):
    options = node.options
    kernel = options.filterHeight, options.filterWidth
    strides = options.strideH, options.strideW
    return reduce(windows(x, kernel, strides, (1, 1), options.padding, fill), axis=(-2, -1))


def mean(node, x):
    return pooled(node, x, np.sum) / pooled(node, np.ones_like(x), np.sum)


@reference("AVERAGE_POOL_2D")
def average_pool_2d(node, x):
    return activate(node, mean(node, x))


@reference("MAX_POOL_2D")
def max_pool_2d(node, x):
    return activate(node, pooled(node, x, np.max, -np.inf))


@reference("L2_POOL_2D")
def l2_pool_2d(node, x):
    return activate(node, np.sqrt(mean(node, x * x)))
