#!/usr/bin/env python3
"""Counts the planted faults that the default `opvet check` catches, and scores its findings.

README.md gives the method.
"""

import argparse
import ctypes
import itertools
import random
import statistics
import subprocess
import sys
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from pathlib import Path

from conditions import Agreement, agreement
from runs import CheckError, Run, Runner

FIRST_BATCH = 40
HELD_OUT_CASES = 2000
ENOUGH_HELD_OUT_FAILURES = 5


@dataclass(frozen=True)
class Fault:
    name: str
    kind: str
    operators: tuple[str, ...]
    story: str


@dataclass(frozen=True)
class Score:
    faults: tuple[Fault, ...]  # Planted together.
    run: Run
    agreement: Agreement | None = None


def planted_faults(library: Path) -> list[Fault]:
    listing = ctypes.CDLL(str(library)).list_planted_faults
    listing.restype = ctypes.c_char_p
    rows = (line.split("\t") for line in listing().decode().splitlines())
    return [Fault(name, kind, tuple(ops.split()), story) for name, kind, ops, story in rows]


def planting(faults: Sequence[Fault]) -> tuple[str, ...]:
    """The flags of `opvet check` that plant them."""
    flags = ("--external_delegate_options", "fault:" + ",".join(fault.name for fault in faults))
    hangs = any(fault.name.endswith("_hangs") for fault in faults)
    return (*flags, "--timeout", "1") if hangs else flags


@dataclass(frozen=True)
class Scorer:
    runner: Runner
    describer: Path
    seed: int
    most_cases: int | None
    catch_only: bool

    def run(
        self, faults: Sequence[Fault], seed: int, most: int | None, enough: int, *flags: str
    ) -> Run:
        """On the first `most` cases, or on all if those have not `enough` failures."""
        flags += planting(faults)
        cases = self.runner.cases(faults[0].operators, seed)
        lines = self.runner.sound(cases[:most])
        run = self.runner.check(lines, *flags)
        if run.failures >= enough:
            return run
        all_lines = self.runner.sound(cases)
        return run if all_lines == lines else self.runner.check(all_lines, *flags)

    def first_failures(self, faults: Sequence[Fault]) -> Run:
        """In ever longer batches, up to the first with a failure that the fault brought."""
        cases = self.runner.cases(faults[0].operators, self.seed)
        start = 0
        while batch := cases[start : 3 * start + FIRST_BATCH]:
            failed = self.runner.check(batch, "--no-shrink", *planting(faults)).failed
            if new := self.runner.sound([line for line, fails in failed.items() if fails]):
                return Run(dict.fromkeys(new, True), [])
            start += len(batch)
        return Run({}, [])

    def score(self, faults: tuple[Fault, ...]) -> Score:
        try:
            if self.catch_only:
                return Score(faults, self.first_failures(faults))
            # Of two faults, the first cases might show only one.
            run = self.run(faults, self.seed, self.most_cases if len(faults) == 1 else None, 1)
            if not run.failures or len(faults) > 1:
                return Score(faults, run)
            most = min(HELD_OUT_CASES, self.most_cases or HELD_OUT_CASES)
            other = self.run(faults, self.seed + 1, most, ENOUGH_HELD_OUT_FAILURES, "--no-shrink")
            return Score(faults, run, agreement(run.findings, other, self.describer))
        except CheckError as error:
            print(f"{faults[0].name}: {error}", file=sys.stderr)
            return Score(faults, Run({}, []))


def print_score(score: Score) -> None:
    names = ",".join(fault.name for fault in score.faults)
    if not score.run.failures:
        print(f"MISSED  {names}", flush=True)
        return
    if not score.run.findings:
        print(f"caught  {names}\n      {min(score.run.failed, key=len)}", flush=True)
        return
    notes = [f"findings: {len(score.run.findings)}"]
    if score.agreement:
        notes.append(f"condition {'right' if score.agreement.is_right else 'WRONG'}")
        notes.append(str(score.agreement))
    print(f"caught  {names}  {'; '.join(notes)}")
    for finding in score.run.findings:
        print(f"    {finding['title']} ({finding['count']})\n      {finding['smallest']['case']}")
    sys.stdout.flush()


def describe(fault: Fault) -> str:
    return f"{fault.name} [{fault.kind}] {' '.join(fault.operators)}\n    {fault.story}"


def share(hits: int, count: int) -> str:
    return f"{hits} of {count} ({hits / max(count, 1):.0%})"


def print_summary(scores: Sequence[Score]) -> None:
    caught = [score for score in scores if score.run.failures]
    missed = [score.faults[0] for score in scores if not score.run.failures]
    missed_by_kind = Counter(fault.kind for fault in missed)
    print()
    for kind, count in sorted(Counter(score.faults[0].kind for score in scores).items()):
        print(f"{kind:20} {count - missed_by_kind[kind]:3} of {count}")
    if missed:
        print("\nMissed:", *map(describe, missed), sep="\n")
    print(f"\nCaught {len(caught)} of {len(scores)} planted faults.")
    if not any(score.run.findings for score in caught):
        return
    single = sum(len(score.run.findings) == 1 for score in caught)
    right = sum(bool(score.agreement and score.agreement.is_right) for score in caught)
    sizes = [max(each["input_elements"] for each in score.run.findings) for score in caught]
    print(f"Exactly one finding: {share(single, len(caught))}.")
    print(f"Median reproducer: {statistics.median(sizes):g} input elements.")
    print(f"Condition right by verdicts alone: {share(right, len(caught))}.")
    fitting = sum(bool(score.agreement and score.agreement.fits_the_fault) for score in caught)
    print(f"Condition right, if passes that the fault struck agree: {share(fitting, len(caught))}.")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="FAULT", help="the faults to run (all)")
    parser.add_argument("--list", action="store_true", help="describe the faults and run nothing")
    parser.add_argument("--build", type=Path, default=Path(__file__).resolve().parents[2] / "build")
    parser.add_argument("--seed", type=int, default=1, help="of the cases, and of --sample")
    parser.add_argument("--sample", type=int, metavar="N", help="only N faults, drawn at random")
    kind = parser.add_mutually_exclusive_group()
    kind.add_argument("--pairs", action="store_true", help="plant two faults in one operator")
    kind.add_argument("--catch-only", action="store_true", help="stop at a fault's first failure")
    parser.add_argument(
        "--baseline", type=Path, metavar="FILE", help="keep the verdicts without a fault here"
    )
    parser.add_argument(
        "--most-cases", type=int, metavar="N", help="stop after N cases if one has failed"
    )
    parser.add_argument("--jobs", type=int, default=1, help="faults at once")
    arguments = parser.parse_args()

    build = arguments.build.resolve()
    make = ["cmake", "--build", str(build), "--target", "mutation_delegate", "case_features"]
    if subprocess.run(make, stdout=sys.stderr).returncode != 0:
        parser.error(f"could not build the mutation delegate in {build}; run scripts/test first")
    runner = Runner(build, arguments.baseline)

    faults = planted_faults(runner.library)
    if unknown := set(arguments.names) - {fault.name for fault in faults}:
        parser.error(f"no such fault: {', '.join(sorted(unknown))}; see --list")
    faults = [fault for fault in faults if not arguments.names or fault.name in arguments.names]
    if arguments.list:
        print(*map(describe, faults), sep="\n")
        return 0
    plantings: list[tuple[Fault, ...]] = [(fault,) for fault in faults]
    if arguments.pairs:
        by_operator = sorted(faults, key=lambda fault: fault.operators)
        neighbours = itertools.pairwise(by_operator)
        plantings = [(a, b) for a, b in neighbours if a.operators == b.operators]
    if arguments.sample:
        random.Random(arguments.seed).shuffle(plantings)
        plantings = plantings[: arguments.sample]

    scorer = Scorer(
        runner, build / "case_features", arguments.seed, arguments.most_cases, arguments.catch_only
    )
    scores = []
    with ThreadPoolExecutor(arguments.jobs) as pool:
        for future in as_completed([pool.submit(scorer.score, each) for each in plantings]):
            scores.append(future.result())
            print_score(scores[-1])
    if arguments.pairs:
        two = sum(len(score.run.findings) == 2 for score in scores)
        print(f"\nExactly two findings: {share(two, len(scores))}.")
    else:
        print_summary(scores)
    return 0 if all(score.run.failures for score in scores) else 1


if __name__ == "__main__":
    sys.exit(main())
