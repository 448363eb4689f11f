import math

import numpy as np

from references import REFERENCES, activate, reference


def divide(a, b):
    return np.sign(a) * np.sign(b) * (abs(a) // abs(b)) if a.dtype == np.int64 else a / b


def logistic(x):
    return np.exp(-np.logaddexp(0, -x))


def power(a, b):
    return np.power(a.astype(np.float64), b)


WITH_ACTIVATION = {"ADD": np.add, "SUB": np.subtract, "MUL": np.multiply, "DIV": divide}
PLAIN = {
    "ABS": np.abs,
    "ADD_N": lambda *terms: np.sum(terms, axis=0),
    "ATAN2": np.arctan2,
    "BITWISE_XOR": np.bitwise_xor,
    "CEIL": np.ceil,
    "COS": np.cos,
    "DENSIFY": lambda x: x,
    "DEQUANTIZE": lambda x: x,
    "ELU": lambda x: np.maximum(x, 0) + np.expm1(np.minimum(x, 0)),
    "EQUAL": np.equal,
    "EXP": np.exp,
    "FLOOR": np.floor,
    "FLOOR_DIV": np.floor_divide,
    "FLOOR_MOD": np.mod,
    "GREATER": np.greater,
    "GREATER_EQUAL": np.greater_equal,
    "HARD_SWISH": lambda x: x * np.interp(x, [-3, 3], [0, 1]),
    "LESS": np.less,
    "LESS_EQUAL": np.less_equal,
    "LOG": np.log,
    "LOGICAL_AND": np.logical_and,
    "LOGICAL_NOT": np.logical_not,
    "LOGICAL_OR": np.logical_or,
    "LOGISTIC": logistic,
    "MAXIMUM": np.maximum,
    "MINIMUM": np.minimum,
    "NEG": np.negative,
    "NOT_EQUAL": np.not_equal,
    "POW": power,
    "PRELU": lambda x, slope: np.maximum(x, 0) + slope * np.minimum(x, 0),
    "QUANTIZE": lambda x: x,
    "RELU": lambda x: np.clip(x, 0, None),
    "RELU6": lambda x: np.clip(x, 0, 6),
    "RELU_0_TO_1": lambda x: np.clip(x, 0, 1),
    "RELU_N1_TO_1": lambda x: np.clip(x, -1, 1),
    "RIGHT_SHIFT": lambda x, count: x // 2**count,
    "ROUND": np.round,
    "RSQRT": lambda x: x**-0.5,
    "SELECT_V2": np.where,
    "SIGN": np.sign,
    "SIN": np.sin,
    "SQRT": np.sqrt,
    "SQUARE": np.square,
    "SQUARED_DIFFERENCE": lambda a, b: np.square(a - b),
    "STABLEHLO_ADD": np.add,
    "STABLEHLO_AND": np.bitwise_and,
    "STABLEHLO_CBRT": np.cbrt,
    "STABLEHLO_CLAMP": lambda low, x, high: np.clip(x, low, high),
    "STABLEHLO_MAXIMUM": np.maximum,
    "STABLEHLO_MINIMUM": np.minimum,
    "STABLEHLO_MULTIPLY": np.multiply,
    "STABLEHLO_REMAINDER": np.fmod,
    "TANH": np.tanh,
    "ZEROS_LIKE": np.zeros_like,
}
REFERENCES.update({name: lambda node, *x: PLAIN[node.op](*x) for name in PLAIN})


@reference(*WITH_ACTIVATION)
def with_activation(node, a, b):
    return activate(node, WITH_ACTIVATION[node.op](a, b))


@reference("LEAKY_RELU")
def leaky_relu(node, x):
    return PLAIN["PRELU"](x, node.options.alpha)


@reference("GELU")
def gelu(node, x):
    if node.options.approximate:
        return x / 2 * (1 + np.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3)))
    return x / 2 * (1 + np.vectorize(math.erf, otypes=[float])(x / math.sqrt(2)))


@reference("SELECT")
def select(node, condition, a, b):
    return np.where(condition.T, a.T, b.T).T


@reference("STABLEHLO_SHIFT_LEFT")
def shift_left(node, x, count):
    return np.asarray(x * 2**count).astype(node.outputs[0].dtype).astype(np.int64)


@reference("CAST")
def cast(node, x):
    (output,) = node.outputs
    if output.type in ("f32", "f16"):
        return np.asarray(x, np.float64)
    return output.real(np.asarray(x).astype(output.dtype))


@reference("BITCAST")
def bitcast(node, x):
    (output,) = node.outputs
    return output.real(output.decode(np.asarray(x).astype(node.inputs[0].dtype).tobytes()))


@reference("BUCKETIZE")
def bucketize(node, x):
    return np.sum(x[..., None] >= np.array(node.options.boundaries), axis=-1)


@reference("FAKE_QUANT")
def fake_quant(node, x):
    options = node.options
    first, last = np.float32(options.narrowRange), np.float32(2**options.numBits - 1)
    scale = (np.float32(options.max) - np.float32(options.min)) / (last - first)
    zero = math.floor(float(np.clip(first - np.float32(options.min) / scale, first, last)) + 0.5)
    levels = (np.arange(int(first), int(last) + 1) - zero) * float(scale)
    return levels[np.searchsorted((levels[:-1] + levels[1:]) / 2, x)]
