#!/usr/bin/env python3
"""Times each feature through each interface, at its usual size and at ten times that.

    benchmarks/everything.py [--seed N]

Run `scripts/test` first, which builds and fetches all that this needs. The tables are Markdown.
"""

import argparse
import os
import shlex
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"
DEPS = ROOT / ".deps"
OPVET = BUILD / "opvet"
# Every operator of which XNNPACK takes cases.
FAMILIES = {
    "convolutions": "CONV_2D DEPTHWISE_CONV_2D TRANSPOSE_CONV",
    "matrix products": "FULLY_CONNECTED BATCH_MATMUL",
    "binary": "ADD SUB MUL DIV MAXIMUM MINIMUM SQUARED_DIFFERENCE PRELU",
    "unary": "ABS CAST CEIL COS DEQUANTIZE ELU EXP FLOOR GELU HARD_SWISH LEAKY_RELU LOG LOGISTIC"
    " NEG QUANTIZE RELU RELU6 RELU_N1_TO_1 ROUND RSQRT SIN SQRT SQUARE TANH",
    "pools and resizes": "AVERAGE_POOL_2D MAX_POOL_2D RESIZE_BILINEAR SCALE",
    "reductions": "MEAN SUM REDUCE_MAX REDUCE_MIN SOFTMAX",
    "movement": "CONCATENATION DEPTH_TO_SPACE PAD RESHAPE SLICE SPACE_TO_DEPTH SPLIT STRIDED_SLICE"
    " TRANSPOSE",
}
# Regular expressions for each family's case lines.
FILTERS = {name: f"^({'|'.join(ops.split())}) [^|]*$" for name, ops in FAMILIES.items()}
FILTERS["graphs"] = r"\|"

Command = list[object]


def measure(command: Command, folder: str) -> str:
    """Wall time, the CPU time of the program and of its workers, and the largest process."""
    start = time.perf_counter()
    process = subprocess.Popen(list(map(str, command)), cwd=folder, stdout=subprocess.DEVNULL)
    os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
    wall = time.perf_counter() - start
    fields = Path(f"/proc/{process.pid}/stat").read_text().rsplit(")", 1)[1].split()
    own = (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in (0, 1):
        raise subprocess.CalledProcessError(process.returncode, process.args)
    workers = max(0.0, usage.ru_utime + usage.ru_stime - own)
    return f"{wall:.2f} | {own:.2f} | {workers:.2f} | {usage.ru_maxrss // 1024}"


def rows(seed: int) -> Iterator[tuple[str, Command, Command]]:
    """A name, a small command, and one with about ten times its work."""
    check: Command = [OPVET, "check", "--seed", seed]

    def tenth_and_all(name: str, command: Command) -> tuple[str, Command, Command]:
        return name, [*command, "--shard", "3/11"], command

    yield (
        "One `--case`",
        [*check, "--case", "CONV_2D f32 in=1x16x16x8 out_c=8 kernel=3x3"],
        [*check, "--case", "CONV_2D f32 in=1x50x50x8 out_c=8 kernel=3x3"],
    )
    for family, lines in FILTERS.items():
        operators = [f"--op={name}" for name in FAMILIES.get(family, "").split()]
        yield tenth_and_all(f"`check`, {family}", [*check, *operators, "--filter", lines])
    one_core = ["taskset", "-c", min(os.sched_getaffinity(0))]
    yield tenth_and_all("`check`, everything, one job on one core", [*one_core, *check])
    yield tenth_and_all("`check`, everything, one job", [*check, "--jobs", 1])
    yield (
        "`check`, everything",
        [*check, "--filter", "seed=\\d*7$", "--out", "small"],
        [*check, "--out", "large"],
    )
    faulty: Command = ["--external_delegate_path", BUILD / "libfaulty_delegate.so"]
    faulty += ["--external_delegate_options", "fault:wrong_value;op:TANH;min_channels:7"]
    faulty += ["--op", "TANH", "--exclude", r"\|"]
    yield tenth_and_all("`check` with a finding to shrink", [*check, *faulty])
    for name, flags in (("`report`", []), ("`report --html`", ["--html", "report.html"])):
        yield name, [OPVET, "report", "small", *flags], [OPVET, "report", "large", *flags]
    yield "`diff`", [OPVET, "diff", "small", "small"], [OPVET, "diff", "large", "large"]
    yield (
        "`model` (face detection; pose landmarks)",
        [OPVET, "model", DEPS / "models/face_detection_short_range.tflite"],
        [OPVET, "model", DEPS / "models/pose_landmark_full.tflite"],
    )
    bench: Command = [OPVET, "bench", "--subject", "xnnpack", "--subject", "builtin", "--case"]
    yield (
        "`bench`, two subjects",
        [*bench, "CONV_2D f32 in=1x18x18x64 out_c=64 kernel=3x3 pad=same"],
        [*bench, "CONV_2D f32 in=1x56x56x64 out_c=64 kernel=3x3 pad=same"],
    )
    compat: Command = [BUILD / "op_compat_test", "--seed", seed, "--gtest_filter=*CONV_2D.*"]
    yield tenth_and_all("`op_compat_test`, convolutions", compat)
    plugin: Command = ["--plugin", BUILD / "libopencv_plugin.so", "--no-shrink"]
    yield tenth_and_all("A plug-in (OpenCV)", [*check, *plugin, "--op", "SCALE"])
    qemu = f"qemu-aarch64 -cpu neoverse-n1 -L {shlex.quote(str(DEPS))}/aarch64"
    remote: Command = ["--launcher", qemu, "--worker", BUILD / "aarch64/opvet-worker"]
    remote += ["--runtime", DEPS / "litert-aarch64/ai_edge_litert/libLiteRt.so"]
    remote += ["--op", "TANH", "--exclude", r"\|"]
    yield tenth_and_all("A launcher (qemu), one job", [*check, *remote, "--jobs", 1])
    yield tenth_and_all("A launcher (qemu)", [*check, *remote])


def against_peers(lines: str, seed: int, folder: str) -> str:
    """The cases, the ratio that check_speed finds, and what `measure` finds for those cases."""
    command = [str(BUILD / "check_speed"), lines, str(seed)]
    words = subprocess.check_output(command, stderr=subprocess.DEVNULL, text=True).split()
    cases = BUILD / "check_speed-out/cases.txt"
    return f"{words[0]} | {words[-1]} | {measure([OPVET, 'check', '--cases', cases], folder)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=time.time_ns() % 1000)
    seed = parser.parse_args().seed
    print(f"Seed {seed}, {len(os.sched_getaffinity(0))} cores\n")
    print("| Feature | Small: wall s | Large: wall s | opvet's CPU s | Workers' CPU s | Peak MB |")
    print("|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for name, small, large in rows(seed):
            small_wall = measure(small, folder).split()[0]
            print(f"| {name} | {small_wall} | {measure(large, folder)} |", flush=True)
        print("\n| Passing cases | Count | Over the peers' method | Wall s | opvet's CPU s", end="")
        print(" | Workers' CPU s | Peak MB |\n|---|---|---|---|---|---|---|")
        for family, lines in {**FILTERS, "all": ""}.items():
            print(f"| {family} | {against_peers(lines, seed, folder)} |", flush=True)


if __name__ == "__main__":
    main()
