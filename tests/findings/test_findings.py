"""Failures become findings, with the delegate that misbehaves on request."""

import json
import os
import re
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import driver
import numpy as np
import pytest
from driver import cases, events, faulty, finish, is_alive, wait_until

FINDINGS = Path("opvet-out/findings")
SOME_TANH = ("--op", "TANH", "--type", "f32,i8", "--shard", "0/13")
SOME_TANH += ("--exclude", "DEPTHWISE|LOG_SOFTMAX")  # The runtime has defects in these.


def start(*arguments):
    return driver.start(*arguments, shrink=True)


def opvet(*arguments):
    return finish(start(*arguments))


def findings():
    return [json.loads(path.read_text()) for path in sorted(FINDINGS.glob("*/finding.json"))]


def without_seed(line):
    return re.sub(r" seed=\d+", "", line)


def replay(finding, *flags):
    """Runs the report's own command, or the script with other flags."""
    folder = FINDINGS / finding["name"]
    [command] = re.findall(r"python (replay.py.*)", (folder / "report.md").read_text())
    words = ["replay.py", *flags] if flags else shlex.split(command)
    return subprocess.run(
        [sys.executable, *words],
        cwd=folder,
        env=driver.environment_for_python(),
        capture_output=True,
        text=True,
    )


def test_one_fault_in_graphs_and_several_types_is_one_finding():
    run = opvet("check", *faulty(fault="wrong_value", op="TANH", min_channels=7), *SOME_TANH)
    failures = [result for result in run.results if result["verdict"] == "wrong"]
    assert any("+" in result["op"] for result in failures)
    [finding] = findings()
    assert finding["title"] == "TANH f32/i8 is wrong when in[-1] > 6"
    assert finding["count"] == len(failures)
    assert re.fullmatch(r"TANH \w+ in=7", without_seed(finding["smallest"]["case"]))
    assert finding["finished"]
    assert "only the last" in " ".join(finding["details"])
    percent = finding["error_map"]["percent_wrong"]
    assert percent[-1] > 0 == max(percent[:-1])
    assert run.stdout.index(finding["title"]) < run.stdout.index("declined")
    assert f"folder: {FINDINGS / finding['name']}" in run.stdout


def test_a_reproducer_needs_no_opvet():
    line = "ADD i8 a=2x3x9 b=9 act=relu | RELU6 i8 in=@0"
    opvet("check", *faulty(fault="wrong_value", op="ADD", min_channels=4), "--case", line)
    [finding] = findings()
    assert finding["smallest"]["op"] == "ADD"
    assert finding["input_elements"] <= 8
    expected, actual, bound = (
        np.load(FINDINGS / finding["name"] / f"{kind}_0.npy")
        for kind in ("expected", "actual", "bound")
    )
    assert actual.dtype == np.int8
    assert list(np.abs(actual - expected).ravel() > bound.ravel()) == [False] * 3 + [True]
    assert "1 of 4 elements are wrong" in replay(finding).stdout
    assert replay(finding, "--kernels=xnnpack").returncode == 0


@pytest.mark.parametrize(
    ("fault", "phrase"),
    [("segfault", "crashes with SIGSEGV"), ("error", "fails to invoke"), ("hang", "hangs")],
)
def test_deaths_and_errors_are_shrunk_with_one_worker_at_a_time(fault, phrase):
    subject = faulty(fault=fault, op="EXP", min_rank=3, lock_file="lock", log_file="log")
    lines = ("--case", "EXP f32 in=4", "--case", "EXP f32 in=2x3x4x5 mag=3")
    run = opvet("check", *subject, *lines, "--timeout", 0.5 if fault == "hang" else 60)
    [finding] = findings()
    assert finding["title"].startswith(f"EXP f32 {phrase}")
    assert without_seed(finding["smallest"]["case"]) == "EXP f32 in=1x1x1"
    assert (run.status, len(run.results), events("log", "locked_out")) == (1, 2, [])


def test_one_fault_in_several_operators_is_one_finding():
    opvet("check", *faulty(fault="unwritten"), *cases("TANH", "EXP", "ABS"))
    [finding] = findings()
    assert finding["title"] == "ABS, EXP, TANH f32 are wrong"
    assert "left unwritten" in " ".join(finding["details"])


def test_a_failure_is_not_shrunk_into_another_fault_of_its_operator():
    faults = "fault:bilinear_one_column_divides_by_zero,bilinear_doubling_ignores_corners"
    subject = ("--external_delegate_path", driver.BUILD / "libmutation_delegate.so")
    # The first fault would strike the second case too, once its output had one column.
    lines = ("--case", "RESIZE_BILINEAR f32 in=1x1x2x1 size=1x1 align_corners=on")
    lines += ("--case", "RESIZE_BILINEAR f32 in=1x3x4x2 size=6x8 align_corners=on seed=1")
    opvet("check", *subject, "--external_delegate_options", faults, *lines)
    assert [finding["count"] for finding in findings()] == [1, 1]


def test_all_that_a_flag_explains_is_one_finding():
    arguments = ["check", *faulty(fault="fp16"), *cases("TANH", "EXP", "LOGISTIC")]
    opvet(*arguments)
    [finding] = findings()
    assert finding["count"] == 3
    flags = finding["title"].split("passes with ")[1].split()
    assert opvet(*arguments, *flags).status == 0
    assert not FINDINGS.exists()


def test_an_unstable_finding_keeps_the_shortest_sequence():
    subject = faulty(fault="wrong_value", op="TANH", after_models=2)
    opvet("check", *subject, *cases(*["EXP"] * 7, "TANH"))
    [finding] = findings()
    assert (len(finding["sequence"]), finding["smallest"]["verdict"]) == (2, "unstable")
    again = subprocess.run(finding["rerun"], shell=True, capture_output=True, text=True)
    assert "2 pass, 1 unstable" in again.stdout
    assert "1 of 1 elements are wrong" in replay(finding).stdout


def test_no_shrink_keeps_a_case_of_the_run_and_states_no_condition():
    run = opvet("check", *faulty(fault="wrong_value", op="TANH"), *SOME_TANH, "--no-shrink")
    [finding] = findings()
    assert finding["smallest"] in run.results
    assert (finding["finished"], finding["conditions"]) == (False, [])
    assert (FINDINGS / finding["name"] / "actual_0.npy").exists()


def test_an_unshrunk_graph_is_named_by_its_operators():
    line = "DEQUANTIZE i8 in=5 in_const=on | QUANTIZE i8 in=@0 expose=0"
    opvet("check", *faulty(fault="wrong_value"), "--case", line, "--no-shrink")
    assert [finding["title"] for finding in findings()] == ["DEQUANTIZE+QUANTIZE is wrong"]


def test_a_resize_that_only_leads_to_the_failing_shape_is_shrunk_away():
    subject = faulty(fault="wrong_value", op="TANH", min_channels=7)
    opvet("check", *subject, "--case", "TANH f32 in=2x3 resize=0,1,9")
    [finding] = findings()
    assert without_seed(finding["smallest"]["case"]) == "TANH f32 in=7"
    assert finding["title"] == "TANH f32 is wrong when in[-1] > 6"


def test_excluded_cases_are_not_probed():
    subject = faulty(fault="wrong_value", op="TANH")
    opvet("check", *subject, *cases("TANH"), "--exclude", r"in=(scalar|\d+)\b")
    assert without_seed(findings()[0]["smallest"]["case"]) == "TANH f32 in=1x1"


def test_a_new_run_removes_old_findings_and_nothing_else():
    arguments = ["check", *faulty(fault="wrong_value"), *cases("TANH"), "--no-shrink"]
    opvet(*arguments)
    [old] = FINDINGS.iterdir()
    (FINDINGS / "mine").mkdir()
    own = {old / "notes.txt", FINDINGS / "mine/finding.json", FINDINGS / "mine/report.md"}
    for path in own:
        path.write_text('{"files":["report.md"]}')
    opvet(*arguments)
    assert len(list(FINDINGS.glob("*/model.tflite"))) == 1
    opvet("check", *cases("LOGISTIC"))
    assert set(FINDINGS.glob("*/*")) == own


def test_ctrl_c_while_shrinking_keeps_the_finding():
    subject = faulty(fault="hang", op="EXP", log_file="log")
    process = start("check", *subject, *cases("LOGISTIC", "EXP"), "--timeout", 0.5)
    results = Path("opvet-out/results.jsonl")
    wait_until(lambda: results.exists() and '"hang"' in results.read_text())
    workers = len(events("log", "create"))
    wait_until(lambda: len(events("log", "create")) > workers)
    os.killpg(process.pid, signal.SIGINT)
    run = finish(process)
    assert (run.status, run.verdicts) == (-signal.SIGINT, {"pass": 1, "hang": 1})
    assert not findings()[0]["finished"]
    assert "Unfinished" in run.stdout
    assert not any(map(is_alive, events("log", "create")))


def test_a_device_that_probes_wedge_is_recovered_or_named():
    subject = faulty(fault="segfault", op="EXP", wedge_file="wedged")
    arguments = ["check", *subject, *cases("LOGISTIC", "EXP"), "--recover"]
    assert opvet(*arguments, "rm wedged").status == 1
    assert without_seed(findings()[0]["smallest"]["case"]) == "EXP f32 in=scalar"
    assert not Path("wedged").exists()

    run = opvet(*arguments, "mkdir once && rm wedged")
    assert (run.status, run.verdicts) == (2, {"pass": 1, "crash": 1})
    assert "run to shrink a failure" in run.stderr
    assert not findings()[0]["finished"]
