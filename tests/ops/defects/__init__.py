"""The defects that opvet has found in the pinned runtime's subjects, from which docs/findings.md is
written. Each was confirmed without opvet's worker or oracle: see confirm.py."""

import importlib
import pkgutil
import re
from collections.abc import Callable
from dataclasses import dataclass

CPU = ("xnnpack", "builtin", "reference")
KERNELS = ("builtin", "reference")
ANY_OPERATOR = ()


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
    flags: tuple = ()  # What `opvet check` needs besides the subject to show it with `example`.

    def explains(self, subject, result, model):
        nodes = (node for node in model.nodes if node.op in self.ops or self.ops == ANY_OPERATOR)
        return (
            subject in self.subjects
            and result["verdict"] in self.verdicts
            and re.search(self.says, f"{result.get('reason', '')}\n{result.get('log', '')}")
            and any(map(self.strikes, nodes))
        )


def all_defects():
    modules = sorted(module.name for module in pkgutil.iter_modules(__path__))
    return [d for name in modules for d in importlib.import_module(f"{__name__}.{name}").DEFECTS]
