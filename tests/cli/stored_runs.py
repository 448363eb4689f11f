"""Results files with chosen verdicts, for the tests of what is made from them."""

import json
import sys
from pathlib import Path
from typing import Any

from driver import DEPS

sys.path.append(str(DEPS / "browser"))

HOSTILE = (
    "</script><img src=x onerror=\"document.title='run'\"><!-- | `a` *b* _c_ [d](e) &lt; \\ ~~f~~"
)


def result(line: str, verdict: str, **members: object) -> dict[str, Any]:
    nodes = [node.split() for node in line.split("|")]
    op = "+".join(words[0] for words in nodes)
    return {"case": line, "op": op, "type": nodes[0][1], "verdict": verdict, **members}


def store(results: list[dict[str, Any]], **members: object) -> str:
    """Writes a finished run, and returns its folder."""
    header = {
        "tool": "opvet",
        "format": 1,
        "version": "0.1.0",
        "command": "check",
        "started": "2027-01-01T00:00:00Z",
        "subject": {"name": "planted"},
        "profile": {"precision": "fp32", "rounding": "strict", "traits": []},
        **members,
    }
    ending = {"started": header["started"], "cases": len(results), "finished": True}
    ending |= {"not_run": 0, "skipped": 0, "seconds": 1, "problem": ""}
    folder = Path("stored")
    folder.mkdir(exist_ok=True)
    lines = (json.dumps(each) + "\n" for each in [header, *results])
    (folder / "results.jsonl").write_text("".join(lines))
    (folder / "end.json").write_text(json.dumps(ending))
    return str(folder)
