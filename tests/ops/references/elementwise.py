import numpy as np

from references import REFERENCES, activate, reference


def divide(a, b):
    return np.sign(a) * np.sign(b) * (abs(a) // abs(b)) if a.dtype == np.int64 else a / b


WITH_ACTIVATION = {"ADD": np.add, "SUB": np.subtract, "MUL": np.multiply, "DIV": divide}
PLAIN = {
    "MAXIMUM": np.maximum,
    "MINIMUM": np.minimum,
    "SQUARED_DIFFERENCE": lambda a, b: np.square(a - b),
    "EXP": np.exp,
    "TANH": np.tanh,
    "LOGISTIC": lambda x: np.exp(-np.logaddexp(0, -x)),
    "DEQUANTIZE": lambda x: x,
    "DENSIFY": lambda x: x,
}


@reference(*WITH_ACTIVATION)
def with_activation(node, a, b):
    return activate(node, WITH_ACTIVATION[node.op](a, b))


REFERENCES.update({name: lambda node, *x: PLAIN[node.op](*x) for name in PLAIN})
