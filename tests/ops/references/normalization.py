import numpy as np

from references import reference


def centred(x):
    return x - x.max(axis=-1, keepdims=True, initial=-np.inf)


@reference("SOFTMAX")
def softmax(node, x):
    powers = np.exp(centred(x * node.options.beta))
    return powers / powers.sum(axis=-1, keepdims=True)


@reference("LOG_SOFTMAX")
def log_softmax(node, x):
    return centred(x) - np.logaddexp.reduce(centred(x), axis=-1, keepdims=True)


@reference("L2_NORMALIZATION")
def l2_normalization(node, x):
    return x / np.maximum(np.linalg.norm(x, axis=-1, keepdims=True), float(np.float32(1e-6)))


@reference("LOCAL_RESPONSE_NORMALIZATION")
def local_response_normalization(node, x):
    options = node.options
    padded = np.pad(x * x, [(0, 0)] * 3 + [(options.radius, options.radius)])
    squares = sum(padded[..., i : i + x.shape[3]] for i in range(2 * options.radius + 1))
    return x / (options.bias + options.alpha * squares) ** options.beta
