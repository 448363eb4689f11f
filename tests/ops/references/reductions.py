import numpy as np

from references import reference


def limits(node):
    """The least and the greatest real value of the output's type."""
    tensor = node.outputs[0]
    if tensor.type in ("f32", "f16"):
        return -np.inf, np.inf
    return tuple(tensor.real(np.array(tensor.limits())))


def over_axes(node, x, axes):
    return {
        "axis": tuple({int(axis) % x.ndim for axis in np.ravel(axes)}),
        "keepdims": bool(node.options.keepDims),
    }


@reference("SUM", "REDUCE_PROD", "REDUCE_ANY", "REDUCE_ALL")
def reduce(node, x, axes):
    function = getattr(np, node.op.removeprefix("REDUCE_").lower())
    return function(x, **over_axes(node, x, axes))


@reference("REDUCE_MAX")
def reduce_max(node, x, axes):
    return np.max(x, initial=limits(node)[0], **over_axes(node, x, axes))


@reference("REDUCE_MIN")
def reduce_min(node, x, axes):
    return np.min(x, initial=limits(node)[1], **over_axes(node, x, axes))


@reference("MEAN")
def mean(node, x, axes):
    total = np.sum(x, **over_axes(node, x, axes))
    count = np.sum(np.ones_like(x), **over_axes(node, x, axes))
    return np.sign(total) * (abs(total) // count) if x.dtype == np.int64 else total / count


@reference("CUMSUM")
def cumsum(node, x, axis):
    lines = np.moveaxis(x, int(axis), -1)
    index = np.arange(lines.shape[-1])
    direction = -1 if node.options.reverse else 1
    sums = np.cumsum(lines[..., ::direction], axis=-1)
    if node.options.exclusive:
        sums = np.where(index == 0, 0, np.roll(sums, 1, axis=-1))
    return np.moveaxis(sums[..., ::direction], -1, int(axis))


SEGMENT_FUNCTIONS = {"SUM": np.add, "PROD": np.multiply, "MAX": np.maximum, "MIN": np.minimum}


@reference("SEGMENT_SUM", *(f"UNSORTED_SEGMENT_{name}" for name in SEGMENT_FUNCTIONS))
def segments(node, x, ids, count=None):
    name = node.op.rpartition("_")[2]
    count = ids.max(initial=-1) + 1 if count is None else count.item()
    start = {"SUM": 0, "PROD": 1, "MAX": limits(node)[0], "MIN": limits(node)[1]}[name]
    result = np.full((count, *x.shape[ids.ndim :]), start, x.dtype)
    SEGMENT_FUNCTIONS[name].at(result, ids[ids >= 0], x[ids >= 0])
    return result


@reference("ARG_MAX", "ARG_MIN")
def arg_extreme(node, x, axis):
    return (np.argmax if node.op == "ARG_MAX" else np.argmin)(x, axis.item())


@reference("TOPK_V2")
def top_k(node, x, k):
    indices = np.argsort(-x, axis=-1, kind="stable")[..., : k.item()]
    return [np.take_along_axis(x, indices, -1), indices]
