"""Runs a case's model through the wheel's Python API, and compares the outputs with NumPy's.

    confirm.py xnnpack|builtin|reference 'CASE LINE'

opvet only supplies the model and the inputs, so a failure here is not its worker's or its oracle's.
"""

import importlib
import sys

import numpy as np
from probe import probe
from references import evaluate

RESOLVERS = {
    "xnnpack": "AUTO",
    "builtin": "BUILTIN_WITHOUT_DEFAULT_DELEGATES",
    "reference": "BUILTIN_REF",
}


def run_on_cpu(subject, case):
    api = importlib.import_module("ai_edge_litert.interpreter")
    interpreter = api.Interpreter(
        model_content=case.model.data,
        experimental_op_resolver_type=api.OpResolverType[RESOLVERS[subject]],
    )
    interpreter.allocate_tensors()
    for tensor, values in zip(case.model.inputs, case.inputs, strict=True):
        interpreter.set_tensor(tensor.index, values)
    interpreter.invoke()
    return [interpreter.get_tensor(tensor.index) for tensor in case.model.outputs]


def main(subject, line):
    (case,) = probe([line])
    expected = evaluate(case.model, case.inputs)
    outputs = run_on_cpu(subject, case)
    for tensor, stored, wanted in zip(case.model.outputs, outputs, expected, strict=True):
        if stored.shape != wanted.shape or not wanted.size:
            print(f"shape {stored.shape}, NumPy {wanted.shape}")
            continue
        got = stored.astype(np.float64)
        if tensor.quantized:
            wanted = np.round(wanted / tensor.scale) + tensor.zero_point
        worst = np.unravel_index(np.argmax(np.nan_to_num(abs(got - wanted), nan=np.inf)), got.shape)
        print(f"farthest at {list(map(int, worst))}: {got[worst]:.9g}, NumPy {wanted[worst]:.9g}")


if __name__ == "__main__":
    main(*sys.argv[1:])
