"""Subjects that harm their process, in each command. Only their own case may suffer."""

import json
import os
import resource
import signal
import subprocess
from pathlib import Path

import pytest
from driver import (
    BUILD,
    FAULTY,
    RESULTS,
    SANITIZED,
    cases,
    chain_model,
    events,
    faulty,
    finish,
    opvet,
    start,
    strays,
    wait_until,
)

AROUND = cases(*["LOGISTIC"] * 8, "TANH", *["EXP"] * 8)


@pytest.fixture(autouse=True)
def no_process_is_left():
    yield
    assert not strays()


def blamed(run):
    return [(result["op"], result["verdict"]) for result in run.results if "reason" in result]


@pytest.mark.parametrize("fault", ["fork", "flood", "close_stdout", "leak"])
def test_bad_manners_fail_no_case(fault):
    run = opvet("check", *faulty(fault=fault, op="TANH", megabytes=4), *AROUND)
    assert (run.status, run.verdicts, run.stderr) == (0, {"pass": 17}, "")
    assert RESULTS.stat().st_size < 30_000


@pytest.mark.parametrize(("fault", "jobs"), [("overrun", 1), ("wrong_size", 3), ("exhaust", 3)])
def test_only_the_harmful_case_fails_and_is_shrunk(fault, jobs):
    run = opvet("check", *faulty(fault=fault, op="TANH"), *AROUND, "--jobs", jobs, shrink=True)
    verdict = "crash" if fault == "exhaust" else "wrong"
    assert (run.status, len(run.results), blamed(run)) == (1, 17, [("TANH", verdict)])
    assert "1 finding," in run.stdout


@pytest.mark.parametrize("size", [300, 330, 6000])
def test_a_write_far_out_of_bounds_is_not_blamed_on_later_cases(size):
    run = opvet("check", *faulty(fault="overrun", op="TANH", bytes=size), *AROUND)
    assert (run.status, len(run.results), run.stderr) == (1, 17, "")
    assert blamed(run) in ([("TANH", "wrong")], [("TANH", "crash")])


def test_a_subject_that_runs_out_of_memory_crashes_in_its_own_case():
    # A sanitizer does not start under the limit, but the subject has a bound of its own.
    limit = [] if SANITIZED else ["--launcher", "ulimit -d 100000;"]
    run = opvet("check", *faulty(fault="exhaust", op="TANH", megabytes=128), *AROUND, *limit)
    assert (run.status, len(run.results), blamed(run)) == (1, 17, [("TANH", "crash")])
    assert run.results[8]["signal"] == ("SIGKILL" if SANITIZED else "SIGABRT")


def test_a_subject_that_closes_the_workers_streams_loses_no_result():
    run = opvet("check", *faulty(fault="close_all", op="TANH"), *AROUND)
    assert (run.status, run.verdicts) == (1, {"pass": 17})
    assert "outside any case" in run.stderr


@pytest.mark.parametrize(("crashing_starts", "status", "finished"), [("2", 1, 17), ("[2-9]", 2, 9)])
def test_a_crash_while_opening_again_is_tried_once_more(crashing_starts, status, finished):
    settings = {"stable_delegate_loader_settings": {"delegate_path": str(FAULTY)}}
    Path("s.json").write_text(json.dumps(settings))
    launcher = f"""echo >>starts; options='fault:overrun;op:TANH'
        case $(wc -l <starts) in {crashing_starts}) options='fault:abort;step:create' ;; esac
        FAULTY_DELEGATE_OPTIONS=$options"""
    run = opvet("check", "--stable_delegate_settings_file=s.json", "--launcher", launcher, *AROUND)
    assert (run.status, len(run.results), blamed(run)) == (status, finished, [("TANH", "wrong")])
    assert "crashed (SIGABRT) while it was being opened" in run.stderr


def test_a_stopped_worker_is_a_hang():
    run = opvet("check", *faulty(fault="stop"), *cases("TANH"), "--timeout", 2)
    assert (run.status, run.verdicts) == (1, {"hang": 1})


def test_a_limit_on_file_size_does_not_kill_a_subject_that_prints():
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    subject = faulty(fault="flood", megabytes=1)
    run = opvet("check", *subject, *cases("TANH"), preexec_fn=limit_file_size)
    assert (run.status, run.verdicts) == (0, {"pass": 1})


def test_a_device_for_one_process_stops_two_jobs_with_advice():
    subject = faulty(fault="hang", lock_file="lock")
    run = opvet("check", *subject, *AROUND, "--jobs", 2)
    assert (run.status, run.results) == (2, [])
    assert "--jobs 1" in run.stderr
    assert "the device is in use" in run.stderr


@pytest.mark.parametrize("jobs", [1, 3])
def test_a_subject_that_always_crashes_is_not_shrunk_either(jobs):
    subject = faulty(fault="segfault", log_file="log")
    run = opvet("check", *subject, "--op", "TANH", "--type", "f32", "--jobs", jobs, shrink=True)
    assert (run.status, set(run.verdicts)) == (1, {"crash"})
    assert run.stderr.count("\n") == 1
    assert "every case" in run.stderr
    assert len(events("log", "create")) < 80


def test_failures_and_findings_are_the_same_for_any_number_of_jobs():
    subject = faulty(fault="abort", op="TANH", decline="NEG")
    outcomes = []
    for jobs in (1, 4):
        selection = cases(*["LOGISTIC", "TANH", "NEG", "EXP"] * 3)
        run = opvet("check", *subject, *selection, "--jobs", jobs)
        assert (run.status, run.verdicts) == (1, {"pass": 6, "crash": 3, "declined": 3})
        [file] = Path("opvet-out/findings").glob("*/finding.json")
        outcomes.append((sorted(map(str, run.results)), json.loads(file.read_text())["count"]))
    assert outcomes[0] == outcomes[1]


@pytest.mark.parametrize(
    ("fault", "verdict"), [("fork", None), ("overrun", "wrong"), ("exit", "crash")]
)
def test_model_and_bench_blame_the_same_operator_with_one_process(fault, verdict):
    model = chain_model()
    subject = faulty(fault=fault, op="TANH", lock_file="lock", log_file="log")
    expected = (1, [("TANH", verdict)]) if verdict else (0, [])
    run = opvet("model", model, *subject)
    assert (run.status, [each for each in blamed(run) if each[0] != "MODEL"]) == expected
    if fault != "fork":  # It would fork in each of the thousands of timed runs.
        run = opvet("bench", *subject, *cases("EXP", "TANH", "EXP"), "--max-time", 0.001)
        assert (run.status, blamed(run)) == expected
        assert ["median_ns" in result for result in run.results] == [True, False, True]
    assert not events("log", "locked_out")


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
@pytest.mark.parametrize("command", ["model", "bench", "op_compat_test"])
def test_a_signal_during_a_hang_blames_nothing(command, stop):
    subject = faulty(fault="hang", op="TANH", wedge_file="hanging")
    if command == "op_compat_test":
        words = [BUILD / command, *subject, "--gtest_filter=TANH.f32"]
        process = subprocess.Popen(words, stdout=subprocess.PIPE, text=True, start_new_session=True)
    else:
        work = [chain_model()] if command == "model" else [*cases("EXP", "TANH"), "--max-time=.001"]
        process = start(command, *work, *subject)
    wait_until(Path("hanging").exists)
    os.killpg(process.pid, stop)
    run = finish(process)
    assert run.status == -stop
    assert run.verdicts == ({"pass": 1} if command == "bench" else {})
    assert "FAILED" not in run.stdout
    if command != "op_compat_test":
        assert opvet("report", "opvet-out").status != 0
    wait_until(lambda: not strays())
