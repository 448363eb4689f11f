"""The defects that opvet has found in the pinned runtime's subjects, from which docs/findings.md is
written. Each was confirmed without opvet's worker or oracle: see confirm.py."""

import importlib
import os
import pkgutil
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

CPU = ("xnnpack", "builtin", "reference")
KERNELS = ("builtin", "reference")
ANY_OPERATOR = ()
AVX2, AVX512 = "AVX2", "AVX-512"
ISA_LIMIT = "ONEDNN_MAX_CPU_ISA"


def runs_avx512():
    return os.environ.get(ISA_LIMIT) != AVX2 and "avx512_vnni" in Path("/proc/cpuinfo").read_text()


@dataclass(frozen=True)
class Defect:
    subjects: tuple  # The first shows it with `example`.
    ops: tuple
    verdicts: tuple
    title: str  # One sentence: what goes wrong, and when.
    evidence: str  # What the runtime gave without opvet, and the cause in its source if known.
    example: str  # A small case line.
    # Of a model.Node. As narrow as the cause, so that it hides no other failure.
    strikes: Callable = lambda node: True
    says: str = ""  # A pattern that the failure's reason or log must hold.
    # Of the worst element's value and what was due, for a cause whose errors are of one kind.
    gives: Callable | None = None
    flags: tuple = ()  # What `opvet check` needs besides the subject to show it with `example`.
    kernels: str = ""  # AVX2 or AVX512, if only that set of OpenVINO's kernels has the defect.

    def explains(self, subject, result, model):
        nodes = (node for node in model.nodes if node.op in self.ops or self.ops == ANY_OPERATOR)
        return (
            subject in self.subjects
            and result["verdict"] in self.verdicts
            and not (self.kernels == AVX2 and runs_avx512())
            and re.search(self.says, f"{result.get('reason', '')}\n{result.get('log', '')}")
            and any(self.strikes(node) and self._fits(node, result) for node in nodes)
        )

    def _fits(self, node, result):
        # A later node may have made anything of the error.
        if self.gives is None or node.outputs[0].readers:
            return True
        worst = result.get("worst")
        return worst is not None and self.gives(float(worst["got"]), float(worst["expected"]))


def all_defects():
    modules = sorted(module.name for module in pkgutil.iter_modules(__path__))
    return [d for name in modules for d in importlib.import_module(f"{__name__}.{name}").DEFECTS]
