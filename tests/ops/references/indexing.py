import numpy as np

from references import reference


@reference("GATHER")
def gather(node, x, indices):
    def take(x, indices, axis, batch):
        if batch == 0:
            return np.take(x, indices, axis)
        pairs = zip(x, indices, strict=True)
        return np.array([take(*pair, axis - 1, batch - 1) for pair in pairs])

    batch = node.options.batchDims + (indices.ndim if node.options.batchDims < 0 else 0)
    axis = node.options.axis % x.ndim
    shape = x.shape[:axis] + indices.shape[batch:] + x.shape[axis + 1 :]
    return take(x, indices, axis, batch) if all(shape) else np.zeros(shape)


def coordinates(indices):
    return tuple(np.moveaxis(indices, -1, 0))


@reference("GATHER_ND")
def gather_nd(node, x, indices):
    return x[coordinates(indices)]


@reference("EMBEDDING_LOOKUP")
def embedding_lookup(node, ids, table):
    return table[ids]


@reference("SCATTER_ND")
def scatter_nd(node, indices, updates, shape):
    result = np.zeros(shape, updates.dtype)
    np.add.at(result, coordinates(indices), updates)
    return result


@reference("SPARSE_TO_DENSE")
def sparse_to_dense(node, indices, shape, values, default):
    result = np.full(shape, default)
    result[coordinates(np.reshape(indices, (-1, len(shape))))] = values
    return result


@reference("ONE_HOT")
def one_hot(node, indices, depth, on, off):
    hot = np.equal.outer(indices, np.arange(depth))
    return np.moveaxis(np.where(hot, on, off), -1, node.options.axis)


@reference("MATRIX_DIAG")
def matrix_diag(node, diagonal):
    return np.where(np.eye(diagonal.shape[-1], dtype=bool), diagonal[..., None], 0)


@reference("MATRIX_SET_DIAG")
def matrix_set_diag(node, x, diagonal):
    result, steps = x.copy(), np.arange(diagonal.shape[-1])
    result[..., steps, steps] = diagonal
    return result


@reference("FILL")
def fill(node, shape, value):
    return np.full(shape, value)


@reference("RANGE")
def number_range(node, start, limit, delta):
    return start + delta * np.arange(len(np.arange(start, limit, delta)))


@reference("SHAPE")
def shape_of(node, x):
    return np.array(x.shape)


@reference("RANK")
def rank_of(node, x):
    return x.ndim


@reference("BROADCAST_ARGS")
def broadcast_args(node, a, b):
    return np.array(np.broadcast_shapes(tuple(a), tuple(b)))


@reference("WHERE")
def where(node, x):
    return np.argwhere(x)


@reference("UNIQUE")
def unique(node, x):
    values, firsts, positions = np.unique(x, return_index=True, return_inverse=True)
    order = np.argsort(firsts)
    return [values[order], np.argsort(order)[positions]]
