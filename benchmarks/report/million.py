"""Times `opvet report` and `opvet diff` on a million results, made from those of a real run.

million.py RESULTS_FOLDER
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

OPVET = Path(__file__).resolve().parents[2] / "build/opvet"
RESULTS = 1_000_000
CHANGED_ONE_IN = 100


def write_runs(source: Path, old: Path, new: Path) -> None:
    with source.open() as lines, old.open("w") as before, new.open("w") as after:
        header = lines.readline()
        before.write(header)
        after.write(header)
        for number in range(RESULTS):
            line = lines.readline()
            if not line:
                lines.seek(0)
                lines.readline()
                line = lines.readline()
            result = json.loads(line)
            result["case"] = f"{result['case'].split(' seed=')[0]} seed={number}"
            before.write(json.dumps(result) + "\n")
            if number % CHANGED_ONE_IN == 0:
                result["verdict"] = "wrong"
            if number != RESULTS // 2:
                after.write(json.dumps(result) + "\n")


def measure(*arguments: str | Path) -> None:
    quiet = subprocess.DEVNULL
    process = subprocess.Popen([OPVET, *arguments], stdout=quiet, stderr=quiet)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 1:
        sys.exit(f"opvet {arguments[0]} ended with {process.returncode}")
    seconds = usage.ru_utime + usage.ru_stime
    print(f"{arguments[0]}: {seconds:.2f} CPU s, at most {usage.ru_maxrss / 1024:.0f} MB")


def main(folder: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        old, new = Path(scratch, "old.jsonl"), Path(scratch, "new.jsonl")
        write_runs(Path(folder, "results.jsonl"), old, new)
        measure("report", new)
        measure("diff", old, new)


if __name__ == "__main__":
    main(*sys.argv[1:])
