"""Runs that a subject, a device, a disk or the user cuts short."""

import os
import pty
import resource
import signal
from pathlib import Path
from xml.etree import ElementTree

import pytest
from driver import (
    RESULTS,
    cases,
    events,
    faulty,
    finish,
    is_alive,
    listed,
    opvet,
    start,
    wait_until,
)

WEDGING = faulty(fault="segfault", op="EXP", wedge_file="wedged")
SLOW = faulty(fault="hang", seconds=1, after_invocations=2)


def test_a_wedged_device_stops_the_run_and_names_the_culprit():
    run = opvet("check", *WEDGING, *cases("LOGISTIC", "EXP", "TANH", "LOGISTIC"))
    assert run.status == 2
    assert [result["verdict"] for result in run.results] == ["pass", "crash"]
    assert f"wedged since the case '{run.results[1]['case']}'" in run.stderr
    assert "--recover" in run.stderr
    assert "Not run: 2 cases" in run.stdout


def test_no_case_is_blamed_for_a_device_that_the_first_one_wedged():
    run = opvet("check", *WEDGING, "--op", "EXP", "--filter", "^EXP f32 [^|]*$")
    assert run.status == 2
    assert [result["verdict"] for result in run.results] == ["crash"]
    assert f"nothing has run since the case '{run.results[0]['case']}'" in run.stderr


def test_errors_that_may_be_a_wedged_devices_say_so():
    run = opvet("check", *WEDGING, *cases("EXP", "LOGISTIC"), "--no-shrink")
    assert [result["verdict"] for result in run.results] == ["crash", "error"]
    assert "the device may be wedged" in run.results[1]["reason"]


@pytest.mark.parametrize(
    "operators", [("LOGISTIC", "EXP", "LOGISTIC", "EXP"), ("EXP", "LOGISTIC", "EXP", "LOGISTIC")]
)
def test_recover_lets_the_run_go_on(operators):
    run = opvet("check", *WEDGING, *cases(*operators), "--recover", "rm wedged && echo >>resets")
    assert run.status == 1, run.stderr
    outcomes = [(result["op"], result["verdict"]) for result in run.results]
    assert sorted(outcomes) == [("EXP", "crash")] * 2 + [("LOGISTIC", "pass")] * 2
    assert Path("resets").read_text() == "\n\n"


@pytest.mark.parametrize(("command", "cause"), [("false", "failed"), ("true", "did not help")])
def test_a_useless_recover_command_stops_the_run(command, cause):
    run = opvet("check", *WEDGING, *cases("LOGISTIC", "EXP", "LOGISTIC"), "--recover", command)
    assert (run.status, run.verdicts) == (2, {"pass": 1, "crash": 1})
    assert cause in run.stderr


def test_one_job_never_has_two_workers():
    subject = faulty(fault="wrong_value", op="EXP", lock_file="lock", log_file="log")
    run = opvet("check", *subject, *cases(*["LOGISTIC", "EXP"] * 5))
    assert run.verdicts == {"pass": 5, "wrong": 5}
    assert len(events("log", "create")) == 7, "one worker, one for each failure, one for outputs"
    assert not events("log", "locked_out")


def test_a_crash_in_the_destructor_fails_the_run_but_no_case():
    run = opvet("check", *faulty(fault="segfault", step="destroy"), *cases("LOGISTIC", "EXP"))
    assert (run.status, run.verdicts) == (1, {"pass": 2})
    assert "SIGSEGV" in run.stderr


def test_a_subject_that_always_crashes_is_given_up():
    run = opvet("check", *faulty(fault="abort", step="delegate"))
    assert (run.status, run.verdicts) == (1, {"crash": 20})
    assert run.stderr.count("\n") == 1
    assert "every case" in run.stderr


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_leaves_valid_results_and_no_process(stop):
    subject = faulty(fault="hang", op="EXP", log_file="log", wedge_file="hanging")
    selection = cases(*["LOGISTIC"] * 50, "EXP", "LOGISTIC")
    process = start("check", *subject, *selection, "--junit", "junit.xml")
    wait_until(Path("hanging").exists)
    wait_until(lambda: RESULTS.read_text().count("\n") == 51)
    os.killpg(process.pid, stop)
    run = finish(process)
    assert (run.status, run.verdicts) == (-stop, {"pass": 50})
    [worker] = events("log", "create")
    if stop == signal.SIGKILL:
        wait_until(lambda: not is_alive(worker))
        return
    assert not is_alive(worker)
    assert "Not run: 2 cases" in run.stdout
    assert ElementTree.parse("junit.xml").getroot().get("errors") == "1"


def test_a_full_disk_stops_the_run_and_leaves_whole_lines():
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000))

    run = opvet("check", *cases(*["LOGISTIC"] * 100), preexec_fn=limit_file_size)
    assert run.status == 2
    assert f"cannot write {RESULTS}" in run.stderr
    assert 0 < len(run.results) < 100


def test_the_time_budget_says_what_was_not_run():
    run = opvet("check", *SLOW, *cases(*["EXP"] * 40), "--time-budget", 2)
    assert run.status == 0
    assert f"Not run: {40 - len(run.results)} cases, for which the time budget" in run.stdout


def test_nightly_draws_new_cases_while_there_is_time():
    selection = ("--mode", "nightly", "--op", "LOGISTIC", "--type", "f32", "--shard", "0/50")
    process = start("check", *selection, "--time-budget", 600, "--jobs", 1)
    usual = listed(*selection)
    wait_until(lambda: RESULTS.exists() and RESULTS.read_text().count("\n") > len(usual) + 20)
    process.terminate()
    assert finish(process).by_case.keys() > set(usual)


def test_progress_is_drawn_only_on_a_terminal():
    arguments = ["check", *SLOW, *cases("EXP", "EXP")]
    screen, terminal = pty.openpty()
    on_terminal = start(*arguments, "--out", "other", stderr=terminal)
    assert opvet(*arguments).stderr == ""
    finish(on_terminal)
    os.close(terminal)
    drawn = os.read(screen, 1 << 16).decode()
    assert " 50%  1 case, 0 failed" in drawn
    assert " left" in drawn
