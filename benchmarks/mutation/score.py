#!/usr/bin/env python3
"""Counts how many planted faults the default `opvet check` catches.

Each fault is run on the cases of its own operators, which are the cases that a whole run has for
them. It is caught when a case fails that does not fail with the same delegate and no fault: the
delegate runs the runtime's kernels, which have defects of their own.
"""

import argparse
import contextlib
import ctypes
import json
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Generator, Sequence
from dataclasses import dataclass
from pathlib import Path

NOT_FAILURES = {"pass", "declined"}
POLL_SECONDS = 0.02


class CheckError(Exception):
    """`opvet check` could not make its run, so there is nothing to score."""


@dataclass(frozen=True)
class Fault:
    name: str
    kind: str
    operators: tuple[str, ...]
    story: str


@dataclass(frozen=True)
class Result:
    case: str
    verdict: str

    @property
    def failed(self) -> bool:
        return self.verdict not in NOT_FAILURES


def planted_faults(library: Path) -> list[Fault]:
    listing = ctypes.CDLL(str(library)).list_planted_faults
    listing.restype = ctypes.c_char_p
    rows = (line.split("\t") for line in listing().decode().splitlines())
    return [Fault(name, kind, tuple(ops.split()), story) for name, kind, ops, story in rows]


def follow(path: Path, process: subprocess.Popen[bytes]) -> Generator[bytes, None, None]:
    """Yields the whole lines of a file as the process writes them, until it has ended."""
    while not path.exists():
        if process.poll() is not None and not path.exists():
            return
        time.sleep(POLL_SECONDS)
    with path.open("rb") as file:
        partial = b""
        while True:
            ended = process.poll() is not None
            *lines, partial = (partial + file.read()).split(b"\n")
            yield from lines
            if ended:
                return
            time.sleep(POLL_SECONDS)


def check(command: Sequence[str]) -> Generator[Result, None, None]:
    """Yields a run's results as they come. Closing the generator stops the run."""
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as messages:
        out = Path(folder, "out")
        with subprocess.Popen(
            [*command, "--out", str(out)], stdout=subprocess.DEVNULL, stderr=messages
        ) as process:
            try:
                for line in follow(out / "results.jsonl", process):
                    record = json.loads(line)
                    if "verdict" in record:
                        yield Result(record["case"], record["verdict"])
            finally:
                process.send_signal(signal.SIGINT)
        if process.returncode not in (0, 1):
            messages.seek(0)
            cause = messages.read().decode(errors="replace").strip()[-500:]
            raise CheckError(f"opvet check ended with status {process.returncode}: {cause}")


class Scorer:
    def __init__(self, command: Sequence[str]) -> None:
        self.command = command
        self.baselines: dict[str, set[str]] = {}

    def baseline_failures(self, operator: str) -> set[str]:
        """The operator's cases that fail without a fault. They are run once."""
        if operator not in self.baselines:
            results = check([*self.command, "--op", operator])
            self.baselines[operator] = {result.case for result in results if result.failed}
        return self.baselines[operator]

    def first_catch(self, fault: Fault) -> Result | None:
        planted = ["--external_delegate_options", f"fault:{fault.name}"]
        for operator in fault.operators:
            known = self.baseline_failures(operator)
            with contextlib.closing(check([*self.command, *planted, "--op", operator])) as results:
                for result in results:
                    if result.failed and result.case not in known:
                        return result
        return None


def score(faults: Sequence[Fault], scorer: Scorer) -> list[Fault]:
    """Prints a line for each fault, and returns those that were not caught."""
    missed = []
    for fault in faults:
        try:
            catch = scorer.first_catch(fault)
            outcome = f"{catch.verdict}: {catch.case}" if catch else "no new failure"
        except CheckError as error:
            catch, outcome = None, str(error)
        if catch is None:
            missed.append(fault)
        print(f"{'caught' if catch else 'MISSED'}  {fault.name}  {outcome}", flush=True)
    return missed


def describe(fault: Fault) -> str:
    return f"{fault.name} [{fault.kind}] {' '.join(fault.operators)}\n    {fault.story}"


def print_summary(faults: Sequence[Fault], missed: Sequence[Fault]) -> None:
    missed_by_kind = Counter(fault.kind for fault in missed)
    print()
    for kind, count in sorted(Counter(fault.kind for fault in faults).items()):
        print(f"{kind:20} {count - missed_by_kind[kind]:3} of {count}")
    if missed:
        print("\nMissed:", *map(describe, missed), sep="\n")
    print(f"\nCaught {len(faults) - len(missed)} of {len(faults)} planted faults.")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="FAULT", help="the faults to run (all)")
    parser.add_argument("--list", action="store_true", help="describe the faults and run nothing")
    parser.add_argument("--build", type=Path, default=Path(__file__).resolve().parents[2] / "build")
    parser.add_argument(
        "--flag", action="append", default=[], help="for opvet check, as in --flag=--seed=2"
    )
    arguments = parser.parse_args()

    build = arguments.build.resolve()
    make = ["cmake", "--build", str(build), "--target", "mutation_delegate"]
    if subprocess.run(make, stdout=sys.stderr).returncode != 0:
        parser.error(f"could not build the mutation delegate in {build}; run scripts/run first")
    library = build / "libmutation_delegate.so"

    faults = planted_faults(library)
    if unknown := set(arguments.names) - {fault.name for fault in faults}:
        parser.error(f"no such fault: {', '.join(sorted(unknown))}; see --list")
    faults = [fault for fault in faults if not arguments.names or fault.name in arguments.names]
    if arguments.list:
        print(*map(describe, faults), sep="\n")
        return 0

    command = [str(build / "opvet"), "check", "--external_delegate_path", str(library)]
    missed = score(faults, Scorer([*command, *arguments.flag]))
    print_summary(faults, missed)
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
