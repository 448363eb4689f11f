"""Each verdict, from a delegate that misbehaves on request."""

import json
import os
import re
import signal
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest
from driver import FAULTY, RESULTS, ROOT, cases, events, faulty, finish, opvet, read_results, start


@pytest.mark.parametrize(
    ("options", "verdict", "members"),
    [
        ({"fault": "fp16"}, "imprecise", {}),
        ({"fault": "wrong_value"}, "wrong", {}),
        ({"fault": "unwritten"}, "wrong", {}),
        ({"fault": "input_changed"}, "wrong", {}),
        ({"fault": "stale"}, "wrong", {}),
        ({"fault": "wrong_shape"}, "wrong", {}),
        ({"fault": "error", "step": "prepare"}, "error", {}),
        ({"fault": "error"}, "error", {"step": "invoke 1"}),
        ({"fault": "segfault"}, "crash", {"signal": "SIGSEGV", "step": "invoke 1"}),
        ({"fault": "abort", "step": "release"}, "crash", {"signal": "SIGABRT"}),
        ({"fault": "exit"}, "crash", {"signal": "exit 0"}),
        ({"fault": "hang"}, "hang", {"step": "invoke 1"}),
        ({"fault": "wrong_value", "after_models": 1}, "unstable", {}),
        ({"fault": "segfault", "after_models": 1}, "unstable", {"signal": "SIGSEGV"}),
    ],
    ids=str,
)
def test_only_the_faulty_case_is_blamed(options, verdict, members):
    timeout = 2 if verdict == "hang" else 60
    subject = faulty(op="TANH", **options)
    run = opvet(
        "check", *subject, *cases("LOGISTIC", "TANH", "EXP", "LOGISTIC"), "--timeout", timeout
    )
    assert run.status == 1, run.stderr
    assert run.verdicts == {"pass": 3, verdict: 1}
    [failure] = [result for result in run.results if result["op"] == "TANH"]
    assert failure.items() >= ({"verdict": verdict} | members).items()
    assert f"(1 case)\n  smallest: {failure['case']}\n    {verdict}: " in run.stdout


def test_the_flag_that_imprecise_names_makes_it_pass():
    arguments = ["check", *faulty(fault="fp16"), *cases("TANH")]
    flags = opvet(*arguments).results[0]["flags"].split()
    assert opvet(*arguments, *flags).verdicts == {"pass": 1}
    run = opvet(*arguments, "--allow_fp16_precision_for_fp32=true")
    assert (run.status, run.header["profile"]["precision"]) == (0, "fp16")


def test_declined_fails_only_on_request_or_if_nothing_is_accepted():
    arguments = ["check", *faulty(decline="EXP"), *cases("LOGISTIC", "EXP")]
    run = opvet(*arguments)
    assert (run.status, run.verdicts) == (0, {"pass": 1, "declined": 1})
    run = opvet(*arguments, "--require-full-delegation")
    assert (run.status, run.verdicts) == (1, {"pass": 1, "declined": 1})
    run = opvet("check", *faulty(decline="all"), *cases("LOGISTIC", "EXP"))
    assert (run.status, run.verdicts) == (1, {"declined": 2})
    assert "accepted none" in run.stderr


def test_a_stable_delegate_is_judged_by_its_settings_file():
    settings = {
        "stable_delegate_loader_settings": {"delegate_path": str(FAULTY)},
        "gpu_settings": {"is_precision_loss_allowed": True},
    }
    Path("s.json").write_text(json.dumps(settings, indent=1), "utf-8-sig", newline="\r\n")
    environment = os.environ | {"FAULTY_DELEGATE_OPTIONS": "fault:wrong_value;op:EXP"}
    run = opvet(
        "check",
        "--stable_delegate_settings_file=s.json",
        *cases("LOGISTIC", "EXP"),
        env=environment,
    )
    assert (run.status, run.verdicts) == (1, {"pass": 1, "wrong": 1})
    assert run.header["profile"] == {"precision": "fp16", "rounding": "faithful", "traits": []}


def test_xnnpack_settings_name_the_built_in_subject():
    settings = ROOT / "examples/xnnpack.json"
    run = opvet("check", "--stable-delegate-settings-file", settings, *cases("LOGISTIC"))
    assert (run.status, run.verdicts) == (0, {"pass": 1})
    assert run.header["subject"]["name"] == "xnnpack"
    assert run.header["runtime"]["version"] == "2.5.1"
    assert run.header["profile"]["rounding"] == "strict"


def test_the_printed_command_repeats_the_failure_and_keeps_the_results():
    subject = faulty(fault="wrong_value", op="EXP", text="it's $(odd)")
    run = opvet(
        "check", *subject, "--precision=mixed", "--fresh_delegate", *cases("LOGISTIC", "EXP")
    )
    assert re.search(r"got \S+, expected \S+, bound \S+ at \[1,7\]", run.stdout)
    [command] = re.findall(r"rerun: (.*)", run.stdout)
    assert subprocess.run(command, shell=True, capture_output=True).returncode == 1
    header, result = map(json.loads, Path("opvet-out/rerun", RESULTS.name).read_text().splitlines())
    assert (header["subject"], header["profile"]) == (run.header["subject"], run.header["profile"])
    assert result in run.results
    assert len(read_results()) == 3


def test_what_the_subject_prints_stays_with_its_case_and_off_the_terminal():
    subject = faulty(fault="print", op="EXP", text="\x1b[2J<&\udcff")
    run = opvet("check", *subject, *cases("LOGISTIC", "EXP", "LOGISTIC"))
    assert run.status == 0
    assert ["\x1b[2J<&\ufffd" in r.get("log", "") for r in run.results] == [False, True, False]
    assert "[2J" not in run.stdout + run.stderr


def test_junit_has_a_test_for_each_case():
    subject = faulty(fault="error", op="EXP", decline="TANH")
    run = opvet("check", *subject, *cases("LOGISTIC", "EXP", "TANH"), "--junit", "ci/junit.xml")
    tests = ElementTree.parse("ci/junit.xml").findall("testsuite/testcase")
    assert {test.get("name") for test in tests} == run.by_case.keys()
    marks = {test.get("classname"): [child.tag for child in test] for test in tests}
    assert marks == {"LOGISTIC.f32": [], "EXP.f32": ["failure"], "TANH.f32": ["skipped"]}


def test_the_delegate_is_reused_unless_a_fresh_one_is_asked_for():
    opvet("check", *faulty(log_file="reused"), *cases("LOGISTIC", "EXP", "LOGISTIC"))
    assert len(events("reused", "create")) == len(events("reused", "destroy")) == 1
    opvet(
        "check",
        *faulty(log_file="fresh"),
        *cases("LOGISTIC", "EXP", "LOGISTIC"),
        "--fresh-delegate",
    )
    assert len(events("fresh", "create")) == len(events("fresh", "destroy")) >= 3


def test_debug_waits_then_shows_the_output_with_no_watchdog():
    subject = faulty(fault="print", text="seen live")
    process = start("check", *subject, *cases("LOGISTIC"), "--debug", "--timeout", 0.001)
    worker = re.search(r"gdb -p (\d+)", process.stderr.readline())[1]
    os.kill(int(worker), signal.SIGUSR1)
    run = finish(process)
    assert (run.status, run.verdicts) == (0, {"pass": 1})
    assert "seen live" in run.stderr
