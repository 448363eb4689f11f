"""Runs the built opvet as a user would. Each test starts in an empty folder of its own."""

import collections
import contextlib
import dataclasses
import functools
import json
import os
import re
import shlex
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("OPVET_BUILD_DIR", ROOT / "build"))
DEPS = Path(os.environ.get("OPVET_DEPS_DIR", ROOT / ".deps"))
OPVET = BUILD / "opvet"
FAULTY = BUILD / "libfaulty_delegate.so"
QEMU = ["--launcher", f"qemu-aarch64 -cpu neoverse-n1 -L {shlex.quote(str(DEPS))}/aarch64"]
QEMU += ["--worker", str(BUILD / "aarch64/opvet-worker")]
RESULTS = Path("opvet-out/results.jsonl")
WORKER = BUILD / "opvet-worker"
SANITIZED = WORKER.exists() and b"san_init\0" in WORKER.read_bytes()
THREAD_SANITIZED = SANITIZED and b"__tsan_init\0" in WORKER.read_bytes()


def environment_for_python() -> dict[str, str]:
    """Python can load a sanitized delegate only if it starts with the sanitizer's library."""
    if not SANITIZED:
        return dict(os.environ)
    needed = subprocess.check_output(["ldd", FAULTY], text=True)
    preloaded = " ".join(re.findall(r"/\S+/lib(?:[at]san|stdc\+\+)\.so\S*", needed))
    return {**os.environ, "LD_PRELOAD": preloaded, "ASAN_OPTIONS": "detect_leaks=0"}


@dataclasses.dataclass
class Run:
    status: int
    stdout: str
    stderr: str

    def __post_init__(self) -> None:
        lines = read_results() if RESULTS.exists() else []
        self.header = lines[0] if lines else {}
        self.results = lines[1:]
        self.verdicts = collections.Counter(result["verdict"] for result in self.results)
        self.by_case = {result["case"]: result["verdict"] for result in self.results}


def read_results() -> list[dict[str, Any]]:
    def refuse(constant: str) -> None:
        raise ValueError(f"{constant} is not JSON")

    return [json.loads(line, parse_constant=refuse) for line in RESULTS.read_bytes().splitlines()]


def start(*arguments: object, shrink: bool = False, **options: Any) -> subprocess.Popen[str]:
    """Probes take time and show in a delegate's log, so `check` shrinks only on request."""
    command = [str(word) for word in (OPVET, *arguments)]
    if command[1:2] == ["check"] and not shrink and "--no-shrink" not in command:
        command.insert(2, "--no-shrink")
    streams: dict[str, Any] = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
    return subprocess.Popen(command, text=True, start_new_session=True, **streams)


def finish(process: subprocess.Popen[str]) -> Run:
    try:
        stdout, stderr = process.communicate(timeout=240)
    finally:
        process.kill()
    return Run(process.returncode, stdout, stderr)


def opvet(*arguments: object, **options: Any) -> Run:
    return finish(start(*arguments, **options))


def faulty(**options: object) -> list[object]:
    text = ";".join(f"{key}:{value}" for key, value in options.items())
    return ["--external_delegate_path", FAULTY, "--external_delegate_options", text]


@functools.cache
def listed(*selection: str) -> list[str]:
    command = [str(OPVET), "list", "--lines", *selection]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.splitlines()


def cases(*operators: str) -> list[str]:
    """Flags for one small float32 case of each operator named, all different."""
    return [
        word
        for seed, op in enumerate(operators)
        for word in ("--case", f"{op} f32 in=2x8 seed={seed + 1}")
    ]


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.01)


def events(log: str, kind: str) -> list[int]:
    """The processes that the faulty delegate's log names for one kind of event."""
    lines = Path(log).read_text().splitlines() if Path(log).exists() else []
    return [int(line.split()[1]) for line in lines if line.startswith(kind)]


def is_alive(process: int) -> bool:
    try:
        return Path(f"/proc/{process}/stat").read_text().rsplit(")", 1)[1].split()[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def strays() -> list[str]:
    """The command lines of other processes in this test's folder, as all that it started are."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if (process / "cwd").readlink() == Path.cwd() and int(process.name) != os.getpid():
                found.append((process / "cmdline").read_text())
    return found


def chain_model() -> Path:
    """A .tflite file of LOGISTIC, TANH and EXP in a row."""
    line = "LOGISTIC f32 in=2x8 | TANH f32 in=@0 | EXP f32 in=@1"
    if not Path("chain").exists():
        assert opvet("check", "--case", line, "--out=chain", "--dump_model_dir=chain").status == 0
    return next(Path("chain").glob("*.tflite"))
