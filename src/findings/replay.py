#!/usr/bin/env python3
"""Runs the model beside this script, and exits 1 if an output is not as expected.

It needs `pip install ai-edge-litert numpy`. report.md gives the flags that show the failure.
"""

import argparse
import itertools
import sys
from pathlib import Path
from typing import Any

import numpy as np
from ai_edge_litert.interpreter import Interpreter, OpResolverType, load_delegate

HERE = Path(__file__).resolve().parent
KERNELS = {
    "xnnpack": OpResolverType.AUTO,
    "builtin": OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES,
    "reference": OpResolverType.BUILTIN_REF,
}


def numbered(pattern: str, first: int = 0) -> list[Path]:
    paths = (HERE / pattern.format(number) for number in itertools.count(first))
    return list(itertools.takewhile(Path.exists, paths))


def invoke(model: Any, prefix: str) -> list[Any]:
    inputs = [np.load(path) for path in numbered(prefix + "input_{}.npy")]
    ports = list(zip(model.get_input_details(), inputs, strict=True))
    for port, values in ports:
        if tuple(port["shape"]) != values.shape:
            model.resize_tensor_input(port["index"], values.shape)
    model.allocate_tensors()
    for port, values in ports:
        if values.size:
            model.set_tensor(port["index"], values)
    model.invoke()
    return [
        model.get_tensor(port["index"]) if port["shape"].all() else np.empty(port["shape"])
        for port in model.get_output_details()
    ]


def run(prefix: str, settings: dict[str, Any]) -> list[Any]:
    """The outputs of the last invocation of one model."""
    model = Interpreter(str(HERE / f"{prefix}model.tflite"), **settings)
    model.allocate_tensors()
    second = HERE / f"{prefix}companion.tflite"
    companion = Interpreter(str(second), **settings) if second.exists() else None
    earlier = len(numbered(prefix + "run{}_input_0.npy", 1))
    for inputs in [*(f"{prefix}run{number + 1}_" for number in range(earlier)), prefix]:
        if companion:
            invoke(companion, inputs)
        outputs = invoke(model, inputs)
    return outputs


def is_right(number: int, actual: Any) -> bool:
    expected, bound = (np.load(HERE / f"{kind}_{number}.npy") for kind in ("expected", "bound"))
    if actual.shape != expected.shape:
        print(f"output {number} has shape {actual.shape}, not {expected.shape}")
        return False
    with np.errstate(invalid="ignore"):
        wrong = np.isfinite(bound) & ~(np.abs(actual - expected) <= bound)
    print(f"output {number}: {wrong.sum()} of {wrong.size} elements are wrong")
    for index in map(tuple, np.argwhere(wrong)[:5].tolist()):
        print(f"  {list(index)}: got {actual[index]}, expected {expected[index]} +- {bound[index]}")
    return not wrong.any()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kernels", choices=KERNELS, default="xnnpack")
    parser.add_argument("--delegate", metavar="LIBRARY", help="an external delegate")
    parser.add_argument("--option", action="append", default=[], metavar="KEY:VALUE")
    parser.add_argument("--threads", type=int, default=1)
    arguments = parser.parse_args()

    settings = {
        "experimental_op_resolver_type": KERNELS[
            "builtin" if arguments.delegate else arguments.kernels
        ],
        "num_threads": arguments.threads,
    }
    if arguments.delegate:
        options = dict(option.split(":", 1) for option in arguments.option)
        settings["experimental_delegates"] = [load_delegate(arguments.delegate, options)]
    for number in range(len(numbered("before{}_model.tflite", 1))):
        run(f"before{number + 1}_", settings)
    outputs = run("", settings)[: len(numbered("expected_{}.npy"))]
    verdicts = [is_right(number, output) for number, output in enumerate(outputs)]
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
