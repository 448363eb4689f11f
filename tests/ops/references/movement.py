import numpy as np

from references import activate, reference


@reference("CONCATENATION")
def concatenation(node, *parts):
    return activate(node, np.concatenate(parts, node.options.axis))


@reference("PACK")
def pack(node, *parts):
    assert node.options.valuesCount == len(parts)
    return np.stack(parts, node.options.axis)


@reference("UNPACK")
def unpack(node, x):
    return [np.take(x, i, node.options.axis) for i in range(node.options.num)]


@reference("SPLIT")
def split(node, axis, x):
    return np.split(x, node.options.numSplits, axis.item())


@reference("SPLIT_V")
def split_v(node, x, sizes, axis):
    assert node.options.numSplits == len(sizes)
    sizes = np.where(sizes < 0, x.shape[axis.item()] - sizes.sum() - 1, sizes)
    return np.split(x, np.cumsum(sizes)[:-1], axis.item())


@reference("RESHAPE")
def reshape(node, x, shape=None):
    if shape is None:
        shape = [] if list(node.options.newShape) == [0] else node.options.newShape
    return np.reshape(x, tuple(shape))


@reference("SQUEEZE")
def squeeze(node, x):
    return np.squeeze(x, tuple(node.options.squeezeDims) or None)


@reference("EXPAND_DIMS")
def expand_dims(node, x, axis):
    return np.expand_dims(x, axis.item())


@reference("TRANSPOSE")
def transpose(node, x, order):
    return np.transpose(x, tuple(order))


@reference("REVERSE_V2")
def reverse(node, x, axes):
    return np.flip(x, tuple(axes))


@reference("REVERSE_SEQUENCE")
def reverse_sequence(node, x, lengths):
    result = x.copy()
    sequences = np.moveaxis(result, (node.options.batchDim, node.options.seqDim), (0, 1))
    for sequence, length in zip(sequences, lengths, strict=True):
        sequence[:length] = sequence[:length][::-1].copy()
    return result


def box(begin, sizes):
    pairs = zip(begin, sizes, strict=True)
    return tuple(slice(first, None if size == -1 else first + size) for first, size in pairs)


@reference("SLICE")
def plain_slice(node, x, begin, sizes):
    return x[box(begin, sizes)]


@reference("STRIDED_SLICE")
def strided_slice(node, x, begin, end, strides):
    options = node.options
    end = begin + end if options.offset else end

    def item(i):
        if options.ellipsisMask >> i & 1:
            return Ellipsis
        if options.newAxisMask >> i & 1:
            return np.newaxis
        if options.shrinkAxisMask >> i & 1:
            return begin[i]
        first = None if options.beginMask >> i & 1 else begin[i]
        return slice(first, None if options.endMask >> i & 1 else end[i], strides[i])

    return x[tuple(map(item, range(len(strides))))]


@reference("DYNAMIC_UPDATE_SLICE")
def dynamic_update_slice(node, x, update, starts):
    result = np.array(x)
    room = np.subtract(x.shape, update.shape).astype(int)
    result[box(np.clip(starts, 0, room), update.shape)] = update
    return result


@reference("PAD", "PADV2")
def pad(node, x, edges, value=None):
    return np.pad(x, edges, constant_values=0 if value is None else value.item()) if x.ndim else x


@reference("MIRROR_PAD")
def mirror_pad(node, x, edges):
    return np.pad(x, edges, ("reflect", "symmetric")[node.options.mode]) if x.ndim else x


def spread(x, gaps, value):
    for axis, gap in enumerate(gaps):
        x = np.insert(x, np.repeat(np.arange(1, x.shape[axis]), gap), value, axis)
    return x


@reference("DILATE")
def dilate(node, x, dilations, value):
    return spread(x, dilations - 1, value)


@reference("STABLEHLO_PAD")
def stablehlo_pad(node, x, value):
    edges = np.stack([node.options.edgePaddingLow, node.options.edgePaddingHigh], axis=1)
    x = np.pad(spread(x, node.options.interiorPadding, value), edges.clip(0), constant_values=value)
    cut = (-edges).clip(0)
    return x[box(cut[:, 0], x.shape - cut.sum(axis=1))]


@reference("TILE")
def tile(node, x, multiples):
    return np.tile(x, multiples)


@reference("BROADCAST_TO")
def broadcast_to(node, x, shape):
    return np.broadcast_to(x, tuple(shape))


@reference("STABLEHLO_BROADCAST_IN_DIM")
def broadcast_in_dim(node, x):
    shape, axes = node.outputs[0].shape, list(node.options.broadcastDimensions)
    widened = np.reshape(x, x.shape + (1,) * (len(shape) - x.ndim))
    return np.broadcast_to(np.moveaxis(widened, range(x.ndim), axes), shape)


@reference("SPACE_TO_DEPTH")
def space_to_depth(node, x):
    block = node.options.blockSize
    places = np.ndindex(block, block)
    return np.concatenate([x[:, row::block, column::block] for row, column in places], axis=3)


@reference("DEPTH_TO_SPACE")
def depth_to_space(node, x):
    block = node.options.blockSize
    batch, height, width, depth = x.shape
    channels = depth // block**2
    blocks = x.reshape(batch, height, width, block, block, channels).swapaxes(2, 3)
    return blocks.reshape(batch, height * block, width * block, channels)


def places_in(blocks):
    """For each place in a block, the index of all the pixels that lie there."""
    for place in np.ndindex(*blocks):
        yield slice(None), *(slice(i, None, size) for i, size in zip(place, blocks, strict=True))


@reference("SPACE_TO_BATCH_ND")
def space_to_batch(node, x, blocks, edges):
    padded = np.pad(x, [(0, 0), *edges, (0, 0)])
    return np.concatenate([padded[place] for place in places_in(blocks)])


@reference("BATCH_TO_SPACE_ND")
def batch_to_space(node, x, blocks, crops):
    batches = np.split(x, blocks.prod())
    whole = np.zeros(np.multiply(batches[0].shape, [1, *blocks, 1]), x.dtype)
    for place, batch in zip(places_in(blocks), batches, strict=True):
        whole[place] = batch
    return whole[:, *box(crops[:, 0], whole.shape[1:-1] - crops.sum(axis=1))]
