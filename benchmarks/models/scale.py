#!/usr/bin/env python3
"""Shows how the time and memory of `opvet model` grow. Run it with .deps/venv/bin/python."""

import contextlib
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path += [str(ROOT / "tests" / folder) for folder in ("model", "tflite", "ops")]
from nets import transformer  # noqa: E402


def resident_bytes(process: int) -> int:
    """With that of its descendants."""
    with contextlib.suppress(OSError):
        pages = int(Path(f"/proc/{process}/statm").read_text().split()[1])
        children = Path(f"/proc/{process}/task/{process}/children").read_text().split()
        return pages * os.sysconf("SC_PAGESIZE") + sum(resident_bytes(int(c)) for c in children)
    return 0


def measure(path: Path) -> str:
    before = os.times()
    command: list[str | Path] = [ROOT / "build/opvet", "model", path, "--out", path.parent]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    peak = 0
    while process.poll() is None:
        peak = max(peak, resident_bytes(process.pid))
        time.sleep(0.005)
    if process.returncode != 0:
        sys.exit(f"opvet exited with {process.returncode}")
    seconds = sum(os.times()[2:4]) - sum(before[2:4])
    return f"{seconds:.2f} CPU s, {peak / 1e6:.0f} MB in all processes together"


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "model.tflite"
        for blocks, width in ((16, 64), (64, 64), (256, 64), (6, 1024)):
            net = transformer(blocks, width=width)
            net.save(path)
            size = f"{len(net.graph.operators)} nodes, {path.stat().st_size / 1e6:.0f} MB"
            print(f"{size}: {measure(path)}", flush=True)


if __name__ == "__main__":
    main()
