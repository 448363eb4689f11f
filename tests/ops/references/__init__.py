"""Each operator's definition in NumPy, written apart from the oracle and in another way.

A reference takes the node and its inputs' real values (None for one that is absent), and returns
the real output, or a list of them.
"""

import importlib
import pkgutil

import numpy as np

REFERENCES = {}


def reference(*names):
    def register(function):
        REFERENCES.update(dict.fromkeys(names, function))
        return function

    return register


def activate(node, values):
    """The node's fused activation."""
    return [
        lambda x: x,
        lambda x: np.maximum(x, 0),
        lambda x: np.clip(x, -1, 1),
        lambda x: np.clip(x, 0, 6),
        np.tanh,
        lambda x: (x < 0) * 1.0,
    ][node.options.fusedActivationFunction](values)


def evaluate(model, inputs):
    """The real value of each output of the model, given its inputs as stored."""
    values = {t.index: t.real(t.stored()) for t in model.tensors if t.constant}
    values |= {t.index: t.real(x) for t, x in zip(model.inputs, inputs, strict=True)}
    for node in model.nodes:
        arguments = [None if t is None else values.get(t.index) for t in node.inputs]
        with np.errstate(all="ignore"):
            results = REFERENCES[node.op](node, *arguments)
            results = results if isinstance(results, list) else [results]
            for tensor, result in zip(node.outputs, results, strict=True):
                assert np.shape(result) == tensor.shape, f"{node.op} gives {np.shape(result)}"
                values[tensor.index] = tensor.rounded(np.asarray(result))
    return [values[tensor.index] for tensor in model.outputs]


for module in pkgutil.iter_modules(__path__):
    importlib.import_module(f"{__name__}.{module.name}")
