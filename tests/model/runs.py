"""Runs `opvet model`, and sorts its results."""

from pathlib import Path

import driver
from paths import BUILD, DEPS

FAILURES = {"imprecise", "wrong", "error", "crash", "hang", "unstable"}


def published(name):
    return DEPS / "models" / f"{name}.tflite"


def planted(fault):
    library = BUILD / "libmutation_delegate.so"
    return ["--external_delegate_path", library, "--external_delegate_options", f"fault:{fault}"]


def examine(*arguments):
    run = driver.opvet("model", *arguments)
    run.nodes = [result for result in run.results if "node" in result]
    run.nodes.sort(key=lambda node: (node["subgraph"], node["node"]))
    run.pieces = [result for result in run.results if "piece" in result]
    run.wholes = [result for result in run.results if result["op"] == "MODEL"]
    run.whole = run.wholes[0] if run.wholes else None
    run.failing = [node["node"] for node in run.nodes if node["verdict"] in FAILURES]
    run.findings = sorted(Path("opvet-out/findings").glob("*"))
    return run
