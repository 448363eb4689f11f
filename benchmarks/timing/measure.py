#!/usr/bin/env python3
"""Measures how far `opvet bench` can be trusted, and what it costs. It needs a quiet machine."""

import argparse
import importlib
import json
import math
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
CASES = [
    "CONV_2D f32 in=1x28x28x32 out_c=32 kernel=3x3 pad=same",
    "DEPTHWISE_CONV_2D f32 in=1x56x56x32 kernel=3x3 pad=same",
    "FULLY_CONNECTED f32 in=16x256 out_c=256",
    "ADD f32 a=1x56x56x128 b=1x56x56x128",
]
TWICE = ["--subject", "xnnpack"] * 2


class Opvet:
    def __init__(self, build: Path, folder: Path, max_time: float) -> None:
        self.max_time = max_time
        self.program = build / "opvet"
        self.folder = folder

    def results(self, *arguments: object) -> list[dict[str, Any]]:
        command = [self.program, *arguments, "--out", self.folder]
        subprocess.run(list(map(str, command)), check=True, stdout=subprocess.DEVNULL)
        lines = (self.folder / "results.jsonl").read_text().splitlines()
        return [json.loads(line) for line in lines[1:]]

    def compare(self, subjects: Sequence[object], case: str) -> dict[str, Any]:
        """The second subject's result, with the seconds that the whole command took."""
        start = time.perf_counter()
        _, second = self.results("bench", *subjects, "--case", case, "--max-time", self.max_time)
        return second | {"seconds": time.perf_counter() - start}

    def model_of(self, case: str) -> Path:
        (result,) = self.results("check", "--case", case, "--dump_model_dir", self.folder)
        return self.folder / str(result["model"])


def by_default_rule(model: Path) -> tuple[float, float]:
    """The mean time of a run under benchmark_model's default rule, and the time that the rule took.

    That is 0.5 s of warm-up, then at least 50 runs and 1 s, on the interpreter with XNNPACK.
    """
    sys.path.append(str(ROOT / ".deps/litert"))
    api = importlib.import_module("ai_edge_litert.interpreter")
    interpreter = api.Interpreter(model_path=str(model), num_threads=1)
    interpreter.allocate_tensors()
    for tensor in interpreter.get_input_details():
        interpreter.tensor(tensor["index"])().fill(0.5)

    def run(fewest: int, seconds: float) -> tuple[int, float]:
        runs, start = 0, time.perf_counter()
        while runs < fewest or time.perf_counter() - start < seconds:
            interpreter.invoke()
            runs += 1
        return runs, time.perf_counter() - start

    _, warm_up = run(1, 0.5)
    runs, steady = run(50, 1)
    return steady / runs, warm_up + steady


def compare_by_default_rule(model: Path) -> dict[str, Any]:
    """As a user would: one process for each side, one after the other."""
    with ProcessPoolExecutor(max_workers=1, max_tasks_per_child=1) as pool:
        (first, first_took), (second, second_took) = pool.map(by_default_rule, [model, model])
    return {"ratio": second / first, "seconds": first_took + second_took}


def print_calls(title: str, results: Sequence[dict[str, Any]]) -> None:
    calls = Counter(result["comparison"] for result in results)
    counts = ", ".join(f"{calls[name]} {name}" for name in ("same", "unclear", "faster", "slower"))
    ratio = statistics.median(result["ratio"] for result in results)
    print(f"{title}, {len(results)} comparisons: {counts}; median ratio {ratio:.4f}", flush=True)


def print_precision(title: str, results: Sequence[dict[str, Any]]) -> None:
    """The true ratio is 1, so the error is known."""
    error = math.sqrt(statistics.fmean(math.log(result["ratio"]) ** 2 for result in results))
    seconds = statistics.fmean(result["seconds"] for result in results)
    print(
        f"{title}, {len(results)} comparisons: the ratio's RMS error is {error:.2%},"
        f" and one takes {seconds:.2f} s",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--comparisons", type=int, default=200, help="of a subject with itself")
    # Less than the default of opvet, so that hundreds of comparisons end in minutes.
    parser.add_argument("--max-time", type=float, default=0.4, help="for opvet bench")
    arguments = parser.parse_args()
    build = arguments.build.resolve()
    targets = ["opvet", "spin_delegate", "timing_overhead"]
    subprocess.run(["cmake", "--build", build, "--target", *targets], stdout=sys.stderr, check=True)

    def cases(share: float) -> list[str]:
        return [CASES[i % len(CASES)] for i in range(math.ceil(arguments.comparisons * share))]

    spin = ["--external_delegate_path", build / "libspin_delegate.so"]
    options = "--external_delegate_options"
    planted = [*spin, options, "percent:0", *spin, options, "percent:5", "--jobs", 2]
    with tempfile.TemporaryDirectory() as folder:
        opvet = Opvet(build, Path(folder), arguments.max_time)
        with_itself = [opvet.compare(TWICE, case) for case in cases(1)]
        print_calls("XNNPACK with itself", with_itself)
        print_calls("A planted 5% slowdown", [opvet.compare(planted, case) for case in cases(0.3)])
        print_precision("opvet bench", with_itself)
        by_rule = [compare_by_default_rule(opvet.model_of(case)) for case in cases(0.06)]
        print_precision("benchmark_model's default rule", by_rule)

    overhead = [build / "timing_overhead", "--benchmark_format=json"]
    for entry in json.loads(subprocess.check_output(overhead))["benchmarks"]:
        if entry["aggregate_name"] == "median":
            runs = entry["name"].split("/")[1]
            print(f"The harness adds {entry['real_time']:.1f} ns to a run in a batch of {runs}")


if __name__ == "__main__":
    main()
