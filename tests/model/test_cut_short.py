"""Runs of `opvet model` that a device or the user cuts short."""

import os
import signal
from pathlib import Path

import numpy as np
import pytest
from driver import chain_model, faulty, finish, opvet, start, strays, wait_until
from nets import Net, transformer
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


def test_a_device_that_is_wedged_in_the_search_for_findings_ends_the_run():
    once = "test ! -e second && rm wedged && { test -e first && touch second; touch first; }"
    run = examine(chain_model(), *wedging(), "--recover", once)
    assert (run.status, run.failing, len(run.results)) == (2, [1], 4)
    assert "wedged since the case 'TANH f32" in run.stderr


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_loses_no_finished_node(stop):
    net = Net()
    shared = net.weights(8, dtype=np.float16)  # Its DEQUANTIZE is judged until the last node.
    x = net.op("TANH", [net.dense(net.binary("ADD", net.input(2, 8), shared), 8, np.float16)])
    path = net.end(net.binary("MUL", x, shared)).save()
    process = start("model", path, *wedging(fault="hang", **ONLY_ALONE))
    wait_until(Path("wedged").exists)
    os.killpg(process.pid, stop)
    run = finish(process)
    assert run.status == -stop
    assert run.by_case == {f"subgraph 0 node {node}": "pass" for node in (1, 2, 3)}
    assert stop == signal.SIGKILL or "Not run: 3 nodes" in run.stdout
    assert opvet("report", "opvet-out").status == 1
    wait_until(lambda: not strays())


def test_a_subject_that_always_crashes_is_given_up():
    run = examine(transformer().save(), *faulty(fault="abort"))
    assert (run.status, run.verdicts) == (1, {"crash": 20})
    assert run.stderr.count("\n") == 1 and "every node" in run.stderr
