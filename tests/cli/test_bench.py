"""`opvet bench`: who gets a time, and what is written. No test depends on how long a run takes."""

import csv
import json
import os
import signal
from pathlib import Path

import pytest
from driver import (
    BUILD,
    RESULTS,
    THREAD_SANITIZED,
    cases,
    events,
    faulty,
    finish,
    is_alive,
    opvet,
    read_results,
    start,
    wait_until,
)

ADD = "ADD f32 a=2x8 b=2x8"
CONV = "CONV_2D f32 in=1x32x32x16 out_c=16 kernel=3x3"


def bench(*arguments, case=ADD):
    return opvet("bench", "--max-time", 0.001, "--case", case, *arguments)


def by_subject(run):
    return {result["subject"]: result for result in run.results}


def test_a_verified_case_gets_every_figure():
    run = bench(case=CONV)
    (result,) = run.results
    assert (run.status, run.header["command"], result["verdict"]) == (0, "bench", "pass")
    assert 0 < result["low_ns"] <= result["median_ns"] <= result["high_ns"]
    for name in ("cpu_ns", "setup_ns", "first_run_ns", "teardown_ns", "peak_bytes"):
        assert result[name] > 0
    assert result["runs"] >= result["samples"] >= 11
    assert result["gflops"] * result["median_ns"] == pytest.approx(2 * 30 * 30 * 16 * 16 * 9)
    assert not {"ratio", "upload_ns", "device_ns", "emulated"} & result.keys()


def test_a_subject_that_spins_a_hundred_times_as_long_is_slower():
    spin = ["--external_delegate_path", BUILD / "libspin_delegate.so"]
    options = "--external_delegate_options"
    run = bench(*spin, options, "percent:0", *spin, options, "percent:9900", "--jobs", 2)
    second = by_subject(run)["libspin_delegate.so#2"]
    assert (second["baseline"], run.status) == ("libspin_delegate.so", 0)
    assert second["ratio_low"] <= second["ratio"] <= second["ratio_high"]
    assert second["ratio"] > 1
    assert second["comparison"] in run.stdout


def test_flags_given_once_hold_for_all_and_repeated_ones_for_the_subject_before():
    run = bench(
        *("--subject", "xnnpack", "--precision", "fp16"),
        *("--subject", "builtin", "--precision", "mixed"),
        *("--num_threads", "1,2", "--rounding", "faithful"),
    )
    subjects = [
        (one["label"], one["subject"]["threads"], one["profile"]["precision"])
        for one in run.header["subjects"]
    ]
    assert subjects == [
        ("xnnpack", 1, "fp16"),
        ("xnnpack/2t", 2, "fp16"),
        ("builtin", 1, "mixed"),
        ("builtin/2t", 2, "mixed"),
    ]
    assert {one["profile"]["rounding"] for one in run.header["subjects"]} == {"faithful"}
    assert [result.get("baseline") for result in run.results] == [None] + 3 * ["xnnpack"]


@pytest.mark.parametrize(
    ("options", "verdict"),
    [
        ({"fault": "wrong_value"}, "wrong"),
        ({"fault": "stale"}, "wrong"),
        ({"decline": "all"}, "declined"),
        ({"fault": "segfault"}, "crash"),
        # These pass `check`, and strike only among the timed runs.
        ({"fault": "wrong_value", "after_invocations": 5}, "wrong"),
        ({"fault": "unwritten", "after_invocations": 5}, "wrong"),
        ({"fault": "error", "after_invocations": 5}, "error"),
        ({"fault": "abort", "after_invocations": 5}, "crash"),
        ({"fault": "hang", "after_invocations": 5}, "hang"),
    ],
)
def test_only_a_right_result_of_the_subject_gets_a_time(options, verdict):
    run = bench(*faulty(**options), "--subject", "xnnpack", "--timeout", 2)
    failed, sound = run.results
    assert (run.status, failed["verdict"]) == (1, verdict)
    assert "median_ns" not in failed
    assert "median_ns" in sound and "ratio" not in sound
    if "after_invocations" in options:
        assert "while it was being timed" in failed["reason"]


def test_a_declined_case_fails_only_on_request():
    arguments = [*faulty(decline="TANH"), *cases("TANH")]
    assert bench(*arguments).status == 0
    assert bench(*arguments, "--require_full_delegation").status == 1


def test_subjects_on_one_device_take_turns():
    device = faulty(lock_file="lock", log_file="log")
    run = bench(*device, *device)
    assert (run.status, run.header["sampling"]["one_worker_at_a_time"]) == (0, True)
    assert "ratio" in run.results[1]
    assert not events("log", "locked_out")
    assert bench(*device, *device, "--jobs", 2).status == 2


def test_a_wedged_device_stops_the_run_or_is_recovered():
    device = faulty(fault="abort", op="TANH", after_invocations=5, wedge_file="wedged")
    arguments = [*device, *cases("TANH", "LOGISTIC")]
    run = bench(*arguments)
    assert (run.status, list(run.by_case.values())) == (2, ["pass", "crash"])
    assert "wedged" in run.stderr
    Path("wedged").unlink()
    run = bench(*arguments, "--recover", "rm -f wedged")
    assert (run.status, list(run.by_case.values())) == (1, ["pass", "crash", "pass"])


@pytest.mark.parametrize("after_invocations", [0, 5])
def test_a_device_that_its_first_case_wedges_gets_no_other_case_blamed(after_invocations):
    when = {"op": "TANH", "after_invocations": after_invocations}
    device = faulty(fault="abort", wedge_file="wedged", **when)
    run = opvet("bench", "--max-time", 0.001, *device, *cases("TANH", "LOGISTIC"))
    assert (run.status, list(run.by_case.values())) == (2, ["crash"])
    assert "wedged" in run.stderr and "since the case 'TANH f32" in run.stderr


def test_a_death_outside_any_case_fails_the_run():
    run = bench(*faulty(fault="abort", step="destroy"))
    assert run.status == 1
    assert "outside any case" in run.stderr


def test_a_closed_pipe_does_not_cost_the_last_files():
    reader, writer = os.pipe()
    os.close(reader)
    arguments = ["--case", ADD, *faulty(decline="all"), "--markdown", "support.md"]
    run = opvet("bench", *arguments, stdout=writer, stderr=writer)
    os.close(writer)
    assert run.status == 1
    assert "accepted none" in Path("opvet-out/end.json").read_text()
    assert "| ADD | no |" in Path("support.md").read_text()


def test_the_software_gpu_is_labelled_and_its_transfers_are_apart():
    run = bench("--subject", "gpu", case="ADD f32 a=1x8x8x4 b=1x8x8x4")
    (result,) = run.results
    assert result["emulated"] == "SwiftShader"
    assert result["upload_ns"] > 0 and result["download_ns"] > 0
    assert "(emulated)" in run.stdout


def test_the_three_files_agree():
    files = ["--csv", "times.csv", "--benchmark_out", "times.json"]
    for _ in range(2):  # The second run replaces the first one's files.
        run = bench("--subject", "xnnpack", *faulty(fault="wrong_value"), *files)
    timed, wrong = csv.DictReader(Path("times.csv").read_text().splitlines())
    (entry,) = json.loads(Path("times.json").read_text())["benchmarks"]
    median = run.results[0]["median_ns"]
    assert float(timed["median_ns"]) == pytest.approx(median)
    assert (wrong["verdict"], wrong["median_ns"], wrong["page_faults"]) == ("wrong", "", "")
    assert None not in timed and None not in wrong
    assert (entry["name"], entry["real_time"]) == (f"{ADD}/xnnpack", median)


def test_selection_flags_narrow_a_suite():
    run = opvet(
        "bench", "--suite", "conv", "--type", "f32", "--filter", "14x384 k", "--max-time", 1e-3
    )
    assert [result["op"] for result in run.results] == ["DEPTHWISE_CONV_2D"]


def test_the_time_budget_leaves_cases_out():
    run = bench(*cases("TANH"), "--time-budget", 0.001)
    assert (run.status, len(run.results)) == (0, 1)
    assert "Not run: 1 case" in run.stdout


def test_an_interrupted_run_keeps_its_results_and_no_worker():
    process = start(
        *("bench", *faulty(log_file="log", fault="hang", op="TANH", after_invocations=5)),
        *("--max-time", 0.001, *cases("LOGISTIC", "TANH"), "--benchmark_out", "times.json"),
    )
    wait_until(lambda: RESULTS.exists() and RESULTS.read_text().count("\n") == 2)
    process.send_signal(signal.SIGINT)
    assert finish(process).status == -signal.SIGINT
    assert "median_ns" in read_results()[1]
    assert len(json.loads(Path("times.json").read_text())["benchmarks"]) == 1
    assert not any(map(is_alive, events("log", "create")))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "--suite"),
        (["--suite", "pool"], "unknown suite 'pool'"),
        (["--suite", "conv", "--op", "ADD"], "matches"),
        (["--case", ADD, "--num_threads", "1,x"], "'x' is not a number"),
        (["--case", ADD, "--num_threads", ","], "empty"),
        (["--case", ADD, "--subject", "xnnpack", "--subject", ""], "empty"),
        (["--case", ADD, "--subject", "xnnpack", "--subject", "tpu"], "unknown subject 'tpu'"),
        (["--case", ADD, "--tolerance", "0"], "--tolerance"),
        (["--case", ADD, "--recover", "true", "--jobs", 2], "--jobs 1"),
        (["--case", ADD, "--csv", "mine.csv"], "opvet did not write it"),
    ],
)
def test_bad_input_is_refused(arguments, cause):
    Path("mine.csv").write_text("mine\n")
    run = opvet("bench", *arguments)
    assert run.status == 2
    assert cause in run.stderr
    assert Path("mine.csv").read_text() == "mine\n"


def test_peak_memory_holds_the_tensors_and_none_of_the_workers_copies():
    (result,) = bench(case="ADD f32 a=3000x1000 b=3000x1000").results
    tensors = 3 * 12e6 * (5 if THREAD_SANITIZED else 1)  # Its shadow is four times the size.
    assert tensors <= result["peak_bytes"] < tensors * 1.3
