#!/usr/bin/env python3
"""trace_faults.py MODEL...: whether `opvet model` traces each planted fault to the right node.

The truth comes from LiteRT's Python interpreter, which keeps every tensor. A model triggers a fault
if some tensor differs from a run without it by more than rounding does, and the first such tensor's
node is the right one.

Run it with .deps/venv/bin/python. It exits 1 if a fault is missed or another operator is blamed.
"""

import json
import multiprocessing
import os
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
from ai_edge_litert import interpreter as litert

ROOT = Path(__file__).resolve().parents[2]
sys.path.append(str(ROOT / "benchmarks/mutation"))
from score import Fault, planted_faults  # noqa: E402

LIBRARY = ROOT / "build/libmutation_delegate.so"
SOUND = {"pass", "declined", "unchecked"}
DIES = -1  # In place of a node, which is then not known.
SECONDS = 10


def load(model: Path, options: dict[str, str] | None) -> litert.Interpreter:
    runner = litert.Interpreter(
        str(model),
        experimental_delegates=[]
        if options is None
        else [litert.load_delegate(str(LIBRARY), options)],
        experimental_op_resolver_type=litert.OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES,
        experimental_preserve_all_tensors=True,
    )
    runner.allocate_tensors()
    return runner


def differs(got: np.ndarray, sound: np.ndarray) -> bool:
    """By over one quantised step, or over 10^-5 of the largest float."""
    allowed = 1e-5 * np.abs(sound).max() if sound.dtype.kind == "f" else 1
    return got.shape != sound.shape or not np.allclose(got, sound, 0, allowed, equal_nan=True)


class Probe:
    """One model with inputs, and its nodes' results without a fault."""

    def __init__(self, model: Path, folder: Path) -> None:
        self.model, self.folder = model, folder
        runner = load(model, None)
        self.nodes = runner._get_ops_details()
        random = np.random.default_rng(1)
        self.inputs, self.flags = {}, []
        for port in runner.get_input_details():
            reach = 1 if port["dtype"] == np.float32 else 100
            self.inputs[port["index"]] = values = (reach * random.random(port["shape"])).astype(
                port["dtype"]
            )
            np.save(folder / f"{port['index']}.npy", values)
            self.flags += ["--input", f"{port['name']}={folder}/{port['index']}.npy"]
        self.sound = self.results({})

    def results(self, options: dict[str, str]) -> list[np.ndarray]:
        runner = load(self.model, options)
        for real in (False, True):
            for index, values in self.inputs.items():
                runner.set_tensor(index, values if real else np.flip(values).copy())
            runner.invoke()
        return [runner.get_tensor(node["outputs"][0]) for node in self.nodes]

    def first_struck(self, fault: Fault) -> int | None:
        """Runs in a child, which the fault may kill."""
        answer = multiprocessing.Value("i", DIES)

        def run() -> None:
            os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
            struck = self.results({"fault": fault.name})
            differing = (i for i, result in enumerate(struck) if differs(result, self.sound[i]))
            answer.value = next(differing, len(struck))

        child = multiprocessing.get_context("fork").Process(target=run)
        child.start()
        child.join(SECONDS)
        child.kill()
        return None if answer.value == len(self.nodes) else answer.value

    def blamed(self, fault: Fault) -> list[dict[str, Any]]:
        out = self.folder / "out"
        command: list[str | Path] = [
            ROOT / "build/opvet",
            "model",
            self.model,
            *self.flags,
            "--out",
            out,
            "--no-shrink",
        ]
        command += ["--timeout", "3", "--rounding", "strict", "--external_delegate_path", LIBRARY]
        command += ["--external_delegate_options", f"fault:{fault.name}"]
        done = subprocess.run(command, capture_output=True, text=True)
        if done.returncode not in (0, 1):
            sys.exit(f"{fault.name}: {done.stderr}")
        results = map(json.loads, (out / "results.jsonl").read_text().splitlines()[1:])
        return [each for each in results if each["verdict"] not in SOUND and each["op"] != "MODEL"]


def outcome(fault: Fault, node: int, blamed: list[dict[str, Any]]) -> str:
    if not blamed:
        return "missed"
    if not all(set(each["op"].split("+")) & set(fault.operators) for each in blamed):
        return "blamed on another operator"
    if node == DIES or any(node in each.get("piece", [each.get("node")]) for each in blamed):
        return "traced"
    return "traced to another of its nodes"


def main() -> int:
    counts: Counter[str] = Counter()
    for model in map(Path, sys.argv[1:]):
        with tempfile.TemporaryDirectory() as folder:
            probe = Probe(model, Path(folder))
            operators = {node["op_name"] for node in probe.nodes}
            for fault in planted_faults(LIBRARY):
                node = probe.first_struck(fault) if operators & set(fault.operators) else None
                if node is None:
                    continue
                blamed = probe.blamed(fault)
                counts[verdict := outcome(fault, node, blamed)] += 1
                if verdict != "traced":
                    cases = [each["case"] for each in blamed[:3]]
                    print(
                        f"{model.name}: {fault.name} at node {node}: {verdict} {cases}", flush=True
                    )
    print(", ".join(f"{count} {verdict}" for verdict, count in counts.most_common()))
    return int(any(not verdict.startswith("traced") for verdict in counts))


if __name__ == "__main__":
    sys.exit(main())
