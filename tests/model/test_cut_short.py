"""Runs of `opvet model` that a device or the user cuts short."""

from pathlib import Path

import pytest
from driver import chain_model, faulty
from runs import examine

NODES = [f"subgraph 0 node {node}" for node in range(3)]  # LOGISTIC, TANH and EXP.
WHOLE = "subgraph 0 whole"
# The canary and the whole file come first, and are spared.
ONLY_ALONE = {"after_models": 2}


def wedging(**options):
    return faulty(**{"fault": "segfault", "op": "TANH", "wedge_file": "wedged"} | options)


@pytest.mark.parametrize(
    ("options", "verdicts"),
    [
        ({}, {WHOLE: "crash"}),
        (ONLY_ALONE, {NODES[0]: "pass", NODES[1]: "crash"}),
    ],
)
def test_a_wedged_device_ends_the_run_and_only_the_culprit_is_blamed(options, verdicts):
    run = examine(chain_model(), *wedging(**options))
    assert (run.status, run.by_case) == (2, verdicts)
    assert f"wedged since the case '{run.results[-1]['case']}'" in run.stderr
    assert "--recover" in run.stderr


def test_a_device_that_is_wedged_before_anything_has_run_gets_no_node_blamed():
    run = examine(chain_model(), *wedging(op="ADD"))
    assert (run.status, run.results) == (2, [])
    assert "may be wedged: nothing has run since the case 'ADD f32" in run.stderr


def test_recover_lets_the_run_go_on_to_the_faulty_node():
    run = examine(chain_model(), *wedging(), "--recover", "rm wedged", "--no-shrink")
    assert (run.status, run.failing) == (1, [1]), run.stderr
    assert [node["verdict"] for node in run.nodes] == ["pass", "crash", "pass"]
    assert len(run.findings) == 1 and not Path("wedged").exists()


@pytest.mark.parametrize(("command", "cause"), [("false", "failed"), ("true", "did not help")])
def test_a_useless_recover_command_ends_the_run(command, cause):
    run = examine(chain_model(), *wedging(), "--recover", command)
    assert (run.status, run.by_case) == (2, {WHOLE: "crash"})
    assert f"the --recover command {cause}" in run.stderr
