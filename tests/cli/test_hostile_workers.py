"""Workers that send nonsense, and kills at seeded moments."""

import random
import shlex
import signal
import sys
from pathlib import Path

import pytest
from driver import WORKER, cases, chain_model, faulty, opvet, strays, wait_until

COUNT = 40
SELECTION = (*faulty(log_file="log"), *cases(*["LOGISTIC", "EXP"] * (COUNT // 2)))
# The first frame says that the subject is open. Each case has three invocations and an outcome.
FRAMES_OF_A_CASE = 4
LAST_FRAME = COUNT * FRAMES_OF_A_CASE


@pytest.fixture(autouse=True)
def no_process_is_left():
    yield
    wait_until(lambda: not strays())


def meddling(harm, frame, seed=0):
    Path("harmed").unlink(missing_ok=True)
    script = Path(__file__).with_name("meddling_worker.py")
    words = map(str, [sys.executable, "-IS", script, WORKER, harm, frame, seed])
    worker = Path("worker")
    worker.write_text(f"#!/bin/sh\nexec {shlex.join(words)}\n")
    worker.chmod(0o755)
    return ["--worker", worker.absolute()]


def moments(count, seed):
    return random.Random(seed).sample(range(1, LAST_FRAME // 2), count)


def whole_cases_before(frame):
    return (frame - 1) // FRAMES_OF_A_CASE


@pytest.mark.parametrize("frame", moments(6, seed=1))
def test_a_killed_worker_makes_at_most_one_case_unstable(frame):
    run = opvet("check", *SELECTION, *meddling("kill_worker", frame))
    assert (len(run.results), len(run.by_case)) == (COUNT, COUNT), run.stderr
    failures = [result for result in run.results if result["verdict"] != "pass"]
    marks = [(result["verdict"], result["signal"]) for result in failures]
    assert marks == [("unstable", "SIGKILL")] or (not marks and "between two cases" in run.stderr)
    assert run.status == 1


@pytest.mark.parametrize("harm", ["kill_supervisor", "cut", "endless"])
def test_a_lost_worker_ends_the_run_and_blames_no_case(harm):
    [frame] = moments(1, seed=harm)
    run = opvet("check", *SELECTION, *meddling(harm, frame))
    assert (run.status, run.stderr.count("\n")) == (2, 1)
    assert set(run.verdicts) <= {"pass"}
    assert whole_cases_before(frame) <= len(run.results)
    assert opvet("check", *SELECTION, "--resume").verdicts == {"pass": COUNT}


@pytest.mark.parametrize("harm", ["noise", "huge", "kind"])
def test_a_garbled_answer_makes_its_own_case_unstable(harm):
    [frame] = moments(1, seed=harm)
    run = opvet("check", *SELECTION, *meddling(harm, frame))
    assert (run.status, run.verdicts) == (1, {"pass": COUNT - 1, "unstable": 1})
    spoilt = run.results[whole_cases_before(frame)]
    assert (spoilt["verdict"], spoilt["signal"]) == ("unstable", "corruption")


@pytest.mark.parametrize("harm", ["noise", "huge", "kind", "cut", "endless"])
@pytest.mark.parametrize(("frame", "finished"), [(0, 0), (LAST_FRAME + 1, COUNT)])
def test_nonsense_outside_any_case_is_an_error(harm, frame, finished):
    run = opvet("check", *SELECTION, *meddling(harm, frame))
    assert (run.status, run.stderr.count("\n")) == (2, 1)
    assert [result["verdict"] for result in run.results] == ["pass"] * finished


@pytest.mark.parametrize("command", ["check", "model", "bench"])
def test_damage_inside_a_frame_never_brings_opvet_down(command):
    work = [chain_model()] if command == "model" else cases("LOGISTIC", "EXP")
    if command == "bench":
        work = [*cases("EXP"), "--max-time", 0.001]
    for seed in range(8):
        run = opvet(command, *work, *faulty(), *meddling("payload", seed, seed))
        assert Path("harmed").exists()
        assert run.status in (0, 1, 2), run.stderr
        assert "\x7f" not in run.stdout + run.stderr


def test_a_run_that_is_killed_again_and_again_resumes_to_the_same_results():
    # With two jobs no case is suspected of the kills.
    flags = (*faulty(fault="wrong_value", op="TANH"), "--jobs", 2, "--resume")
    flags += (*cases(*(["LOGISTIC"] * 39 + ["TANH"]) * 10),)
    stops = [signal.SIGKILL, signal.SIGINT, signal.SIGKILL, signal.SIGTERM, signal.SIGKILL]
    kept = []
    for stop, frame in zip(stops, moments(len(stops), seed=2), strict=True):
        run = opvet("check", *flags, *meddling(stop.name, frame))
        assert run.status == -stop
        assert run.results[: len(kept)] == kept
        kept = run.results
    run = opvet("check", *flags)
    assert (run.status, run.verdicts, len(run.by_case)) == (1, {"pass": 390, "wrong": 10}, 400)
    assert kept and run.results[: len(kept)] == kept
    assert "(10 cases)" in run.stdout
