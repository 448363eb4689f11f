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
# Where only verdicts count. A known failure is not run again in a fresh worker, which takes long.
ALL_KNOWN = "imprecise,wrong,error,crash,hang: *\n"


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

    def __init__(self, build: Path, baseline: Path | None) -> None:
        self.opvet = build / "opvet"
        self.library = build / "libmutation_delegate.so"
        self.listings: dict[int, list[tuple[str, set[str]]]] = {}
        self.lock = threading.Lock()
        self.baseline = baseline
        self.is_sound: dict[str, bool] = {}
        if baseline and baseline.exists():
            for verdicts in baseline.read_text().splitlines():
                self.is_sound |= json.loads(verdicts)

    def check(self, lines: Sequence[str], *flags: str) -> Run:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            (folder / "cases.txt").write_text("\n".join(lines))
            command = [str(self.opvet), "check", "--external_delegate_path", str(self.library)]
            command += ["--cases", str(folder / "cases.txt"), "--out", name, *flags]
            if "--no-shrink" in flags:
                (folder / "known.txt").write_text(ALL_KNOWN)
                command += ["--expectations", str(folder / "known.txt")]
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

    def cases(self, operators: tuple[str, ...], seed: int) -> list[str]:
        """Those that a default run has for the operators."""
        return [line for line, own in self.listing(seed) if not own.isdisjoint(operators)]

    def sound(self, lines: Sequence[str]) -> list[str]:
        """Those that pass without a fault."""
        if unknown := [line for line in lines if line not in self.is_sound]:
            failed = self.check(unknown, "--no-shrink", "--timeout", "10").failed
            verdicts = {line: not failed.get(line, True) for line in unknown}
            with self.lock:
                self.is_sound |= verdicts
                if self.baseline:
                    with self.baseline.open("a") as file:
                        print(json.dumps(verdicts), file=file)
        return [line for line in lines if self.is_sound[line]]
