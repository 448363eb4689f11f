"""Runs clang-tidy on every file that the build compiles, skipping those that passed unchanged."""

import functools
import hashlib
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

TIDY = "clang-tidy-19"
ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"
PASSED = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "opvet" / "tidy"


def output_of(*command: str) -> str:
    return subprocess.run(command, cwd=BUILD, check=True, capture_output=True, text=True).stdout


@functools.cache
def digest(path: Path) -> bytes:
    return hashlib.sha256(path.read_bytes()).digest()


def key_of(command: str, version: str) -> str:
    """A hash of all that the result depends on, the same in every clone."""
    words = command.split()
    inputs = output_of("ninja", "-t", "deps", words[words.index("-o") + 1]).splitlines()[1:]
    paths = [BUILD / line.strip() for line in inputs if line.strip()]
    if not paths:
        sys.exit(f"Not built yet; run scripts/lint. The command was: {command}")
    key = hashlib.sha256((version + command.replace(str(ROOT), "")).encode())
    for path in [ROOT / ".clang-tidy", *paths]:
        key.update(digest(path))
    return key.hexdigest()


def passes(file: str, stamp: Path) -> bool:
    if stamp.exists():
        return True
    # With g++ 12's library, std::stable_sort itself calls a deprecated function.
    flags = ["--quiet", "--extra-arg=-Wno-deprecated-declarations"]
    run = subprocess.run([TIDY, *flags, "-p", BUILD, file], capture_output=True, text=True)
    if run.returncode == 0:
        stamp.touch()
    else:
        print(run.stdout, run.stderr, flush=True)
    return run.returncode == 0


def main() -> int:
    PASSED.mkdir(parents=True, exist_ok=True)
    version = output_of(TIDY, "--version").splitlines()[0]
    stamps = {
        entry["file"]: PASSED / key_of(entry["command"], version)
        for entry in json.loads((BUILD / "compile_commands.json").read_text())
        if not Path(entry["file"]).is_relative_to(BUILD)
    }
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(passes, stamps.keys(), stamps.values()))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
