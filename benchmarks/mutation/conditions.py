"""Judges the conditions that findings state, by the verdicts of cases that they never saw."""

import json
import math
import operator
import re
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from runs import Run

LEAST_RECALL = 0.9
LEAST_PRECISION = 0.8
TESTS = {">": operator.gt, "<": operator.lt, "=": operator.eq, "!=": operator.ne}
NUMBER = re.compile(r"-?\d[\d.e+-]*")

Json = Mapping[str, Any]


@dataclass(frozen=True)
class Agreement:
    failed: int
    covered: int
    both: int
    masked: int  # Covered passes in which the fault struck, and the data hid it.

    @property
    def is_right(self) -> bool:
        return self.both >= max(1, LEAST_RECALL * self.failed, LEAST_PRECISION * self.covered)

    @property
    def fits_the_fault(self) -> bool:
        found = self.both >= max(1, LEAST_RECALL * self.failed)
        return found and self.both + self.masked >= LEAST_PRECISION * self.covered

    def __str__(self) -> str:
        passes = f"{self.covered - self.both} passes ({self.masked} struck)"
        return f"covers {self.both} of {self.failed} failures, and {passes}"


def holds(term: str, node: Json) -> bool:
    """Reads a term as a user would: `pad=same`, `a > b`, `in[-1] % 4 != 0`."""
    if " " not in term:
        name, sign, words = re.split("(!?=)", term, maxsplit=1)
        return name in node and (node[name] in words.split(",")) == (sign == "=")
    name, *remainder, sign, other = term.split()
    left = node.get(name)
    right = float(other) if NUMBER.fullmatch(other) else node.get(other)
    if left is None or right is None:
        return False
    return bool(TESTS[sign](math.fmod(left, int(remainder[1])) if remainder else left, right))


def covers(condition: Json, node: Json) -> bool:
    return (
        node["op"] == condition["op"]
        and node["type"] in condition["types"]
        and all(holds(term, node) for term in condition["terms"])
    )


def agreement(findings: Sequence[Json], other: Run, describer: Path) -> Agreement:
    """Graphs count only for a fault that needs one."""
    failed = other.failed
    conditions = [condition for finding in findings for condition in finding["conditions"]]
    terms = [term for condition in conditions for term in condition["terms"]]
    names = {"type", *(word for term in terms for word in re.split("[ !=]", term))}
    single = any(fails and " | " not in line for line, fails in failed.items())
    lines = [line for line in failed if (" | " not in line) == single]
    described = subprocess.run(
        [describer, *names], input="\n".join(lines), capture_output=True, text=True, check=True
    ).stdout.splitlines()
    of_values = all("worst" in finding["smallest"] for finding in findings)

    covered = set()
    for line, case in zip(lines, map(json.loads, described), strict=True):
        counts = failed[line] or case["shows_values"] or not of_values
        if counts and any(covers(each, node) for each in conditions for node in case["nodes"]):
            covered.add(line)
    failures = {line for line in lines if failed[line]}
    masked = (covered - failures) & other.struck
    return Agreement(len(failures), len(covered), len(covered & failures), len(masked))
