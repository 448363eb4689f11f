"""Runs of `opvet check` on the mutation delegate."""

import json
import subprocess
import tempfile
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

NOT_FAILURES = {"pass", "declined"}


class CheckError(Exception):
    """`opvet check` could not make its run, so there is nothing to score."""


@dataclass(frozen=True)
class Run:
    failed: dict[str, bool]  # By case line, of those that the subject took.
    findings: list[dict[str, Any]]
    struck: frozenset[str] = frozenset()  # The cases in which the fault's own condition held.

    @property
    def failures(self) -> int:
        return sum(self.failed.values())


class Runner:
    """Leaves out the cases that fail without a fault: the runtime's kernels have defects too."""

    def __init__(self, build: Path) -> None:
        self.opvet = build / "opvet"
        self.library = build / "libmutation_delegate.so"
        self.listings: dict[int, list[tuple[str, set[str]]]] = {}
        self.lock = threading.Lock()
        self.is_sound: dict[str, bool] = {}

    def check(self, lines: Sequence[str], *flags: str) -> Run:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            (folder / "cases.txt").write_text("\n".join(lines))
            command = [str(self.opvet), "check", "--external_delegate_path", str(self.library)]
            command += ["--cases", str(folder / "cases.txt"), "--out", name, *flags]
            done = subprocess.run(command, capture_output=True, text=True)
            if done.returncode not in (0, 1):
                cause = done.stderr.strip()[-500:]
                raise CheckError(f"opvet check ended with status {done.returncode}: {cause}")
            records = list(map(json.loads, (folder / "results.jsonl").read_bytes().splitlines()))
            return Run(
                {
                    record["case"]: record["verdict"] not in NOT_FAILURES
                    for record in records
                    if record.get("verdict", "declined") != "declined"
                },
                [json.loads(path.read_text()) for path in folder.glob("findings/*/finding.json")],
                frozenset(
                    each["case"] for each in records if "fault struck" in each.get("log", "")
                ),
            )

    def listing(self, seed: int) -> list[tuple[str, set[str]]]:
        """The lines of a default run, each with its operators."""
        with self.lock:
            if seed not in self.listings:
                command = [str(self.opvet), "list", "--lines", f"--seed={seed}"]
                listed = subprocess.run(command, capture_output=True, text=True, check=True)
                self.listings[seed] = [
                    (line, {node.split(" ", 1)[0] for node in line.split(" | ")})
                    for line in listed.stdout.splitlines()
                ]
            return self.listings[seed]

    def sound_cases(self, operators: tuple[str, ...], seed: int, most: int | None) -> list[str]:
        """Of the first `most` cases that a default run has for the operators."""
        lines = [line for line, own in self.listing(seed) if not own.isdisjoint(operators)][:most]
        if unknown := [line for line in lines if line not in self.is_sound]:
            failed = self.check(unknown, "--no-shrink", "--timeout", "10").failed
            self.is_sound |= {line: not failed.get(line, True) for line in unknown}
        return [line for line in lines if self.is_sound[line]]
