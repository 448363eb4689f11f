"""Workers on other machines: under qemu, and behind a real ssh server."""

import os
import signal

import pytest
from defects import Defect, all_defects
from driver import BUILD, DEPS, QEMU, RESULTS, cases, faulty, finish, opvet, start, wait_until
from ssh_server import ssh_server
from triage import triage

ARM_RUNTIME = DEPS / "litert-aarch64/ai_edge_litert/libLiteRt.so"
SAMPLE = ["--filter", r"^[^|]*seed=\d*[05]0$"]
for op in (
    "ADD",
    "CONV_2D",
    "FULLY_CONNECTED",
    "LOGISTIC",
    "MEAN",
    "SOFTMAX",
    "SCALE",
    "TRANSPOSE",
):
    SAMPLE += ["--op", op]

ARM_DEFECTS = [
    Defect(
        ("builtin",),
        ("SOFTMAX",),
        ("crash",),
        "An 8-bit SOFTMAX of empty rows crashes on Arm.",
        "",
        "SOFTMAX u8 in=3x0",
        lambda node: node.type in ("i8", "u8") and node.inputs[0].shape[-1:] == (0,),
    )
]


@pytest.fixture
def server(tmp_path):
    with ssh_server(tmp_path) as running:
        yield running


@pytest.mark.parametrize("subject", ["xnnpack", "builtin"])
def test_the_arm_runtime_raises_no_false_alarm(subject):
    run = opvet("check", *QEMU, "--runtime", ARM_RUNTIME, "--subject", subject, *SAMPLE)
    assert run.header["machine"]["worker"].startswith("aarch64")
    assert run.verdicts["pass"] > len(run.results) / 5
    assert triage(subject, RESULTS.parent, [*all_defects(), *ARM_DEFECTS])[2] == []


def test_doctor_quotes_the_other_machines_loader():
    run = opvet("doctor", *QEMU, "--subject", "xnnpack", "--runtime", ARM_RUNTIME)
    assert (run.status, "aarch64" in run.stdout.splitlines()[-1]) == (0, True)
    run = opvet("doctor", *QEMU, "--subject", "xnnpack")  # This machine's runtime.
    assert (run.status, "not built for aarch64" in run.stdout) == (2, True)
    run = opvet("doctor", "--launcher", "qemu-aarch64", *QEMU[2:], "--subject", "xnnpack")
    assert (run.status, "ld-linux-aarch64.so.1" in run.stdout) == (2, True)


def test_ssh_gives_the_verdicts_of_a_local_run(server):
    selection = ["--op", "ADD", "--type", "f32"]
    local = opvet("check", *selection)
    remote = opvet("check", *selection, "--launcher", server.launcher)
    assert local.verdicts["pass"] > 20
    assert remote.by_case == local.by_case


def test_a_crash_behind_ssh_is_the_cases(server):
    flags = [*faulty(fault="segfault", op="EXP"), "--launcher", server.launcher]
    run = opvet("check", *flags, *cases("TANH", "EXP", "TANH"))
    assert [result["verdict"] for result in run.results] == ["pass", "crash", "pass"]


def test_a_dropped_connection_is_not_a_crash(server, tmp_path):
    hanging = tmp_path / "hanging"
    flags = [*faulty(fault="hang", op="EXP", wedge_file=hanging), "--launcher", server.launcher]
    process = start("check", *flags, *cases("TANH", "EXP"))
    wait_until(hanging.exists)
    for connection in server.connections():
        os.killpg(connection, signal.SIGKILL)
    run = finish(process)
    assert run.status == 2
    assert "the connection to the worker was lost" in run.stderr
    assert set(run.verdicts) <= {"pass"}


def test_doctor_names_a_missing_worker_behind_ssh(server):
    run = opvet(
        "doctor", "--launcher", server.launcher, "--worker", BUILD / "none", "--subject", "gpu"
    )
    assert (run.status, "not found" in run.stdout) == (2, True)
