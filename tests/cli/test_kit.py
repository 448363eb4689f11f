"""op_compat_test, and a user's program with the environment, run as their users would."""

import collections
import json
import os
import shlex
import signal
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest
from driver import BUILD, DEPS, events, faulty, is_alive, listed, wait_until

COMPAT = BUILD / "op_compat_test"
USER = BUILD / "kit_user_program"


class Run:
    def __init__(self, program, *arguments, **environment):
        command = [str(word) for word in (program, "--gtest_output=xml:tests.xml", *arguments)]
        xml = Path("tests.xml")
        xml.unlink(missing_ok=True)
        done = subprocess.run(
            command, capture_output=True, text=True, timeout=240, env=os.environ | environment
        )
        self.status, self.stdout, self.stderr = done.returncode, done.stdout, done.stderr
        tests = ElementTree.parse(xml).iter("testcase") if xml.exists() else []
        self.tests = {f"{t.get('classname')}.{t.get('name')}": t for t in tests if t.get("name")}
        self.outcomes = {name: outcome(test) for name, test in self.tests.items()}

    def cases_of(self, name):
        return sum(int(count.get("value")) for count in self.tests[name].iter("property"))


def outcome(test):
    if test.find("failure") is not None:
        return "failed"
    return "skipped" if test.get("result") == "skipped" else "passed"


def name_of(line):
    op, case_type = line.split()[:2]
    return f"{'GRAPH' if '|' in line else op}.{case_type}"


def sample():
    library = str(BUILD / "libsample_delegate.so")
    settings = {"stable_delegate_loader_settings": {"delegate_path": library}}
    Path("settings.json").write_text(json.dumps(settings))
    return "--stable_delegate_settings_file=settings.json"


@pytest.mark.parametrize(
    "selection",
    [("--mode", "smoke"), ("--op", "RELU6", "--type", "i8", "--exclude", "pair=on")],
)
def test_each_selected_case_belongs_to_the_test_of_its_name(selection):
    run = Run(COMPAT, *faulty(decline="all"), *selection)
    expected = collections.Counter(name_of(line) for line in listed(*selection))
    assert {name: run.cases_of(name) for name in run.tests} == expected
    assert any(name.startswith("GRAPH") for name in expected)


def test_listing_opens_no_subject():
    run = Run(COMPAT, "--gtest_list_tests", "--external_delegate_path", "missing.so")
    assert run.status == 0
    assert "\nCONV_2D.\n  f32\n" in run.stdout
    assert "\nGRAPH.\n  f32\n" in run.stdout


def test_declined_is_skipped_or_fails():
    arguments = sample(), "--gtest_filter=ADD.f32:CONV_2D.i16", "--filter=seed=[0-9]*7$"
    run = Run(COMPAT, *arguments, "--dump_model_dir=models")
    assert (run.status, run.outcomes) == (0, {"ADD.f32": "passed", "CONV_2D.i16": "skipped"})
    assert len(list(Path("models").glob("*.tflite"))) == sum(map(run.cases_of, run.tests))
    run = Run(COMPAT, *arguments, "--require-full-delegation")
    assert (run.status, run.outcomes["CONV_2D.i16"]) == (1, "failed")


def test_a_subject_that_accepts_nothing_fails_the_whole_suite():
    run = Run(COMPAT, *faulty(decline="all"), "--mode=smoke")
    assert (run.status, set(run.outcomes.values())) == (1, {"skipped"})
    assert "accepted none of the cases" in run.stdout


def test_a_crash_fails_one_test_and_prints_a_command_that_repeats_it():
    tests = "--gtest_filter=ABS.f32:NEG.f32:SQUARE.f32"
    run = Run(COMPAT, *faulty(fault="segfault", op="ABS"), tests)
    assert run.status == 1
    assert run.outcomes == {"ABS.f32": "failed", "NEG.f32": "passed", "SQUARE.f32": "passed"}
    assert "not run after" in run.stdout
    command = next(line for line in run.stdout.splitlines() if "rerun: " in line)
    again = Run(*shlex.split(command.split("rerun: ")[1]))
    assert (again.status, again.outcomes) == (1, {"ABS.f32": "failed"})
    assert "SIGSEGV" in again.stdout


def test_tests_share_one_delegate_and_its_death_on_closing_fails_the_run():
    subject = faulty(fault="abort", step="destroy", log_file="log")
    run = Run(COMPAT, *subject, "--gtest_filter=ABS.f32:NEG.f32")
    assert (run.status, set(run.outcomes.values())) == (1, {"passed"})
    assert "outside any case" in run.stdout
    assert len(events("log", "create")) == 1


def test_a_wedged_device_fails_the_rest():
    subject = faulty(fault="segfault", op="NEG", wedge_file="wedge")
    run = Run(COMPAT, *subject, "--gtest_filter=ABS.f32:NEG.f32:SQUARE.f32")
    assert run.status == 2
    assert run.outcomes == {"ABS.f32": "passed", "NEG.f32": "failed", "SQUARE.f32": "failed"}
    assert "wedged since the case 'NEG f32" in run.stderr


def test_with_expectations_a_test_fails_only_on_news():
    subject = faulty(fault="wrong_value", op="ABS", decline="SQUARE")
    arguments = *subject, "--gtest_filter=ABS.f32:NEG.f32:SQUARE.f32", "--filter=seed=[0-9]*7$"
    Path("known.txt").write_text("wrong: ABS\nskip: NEG\ndeclined: SQUARE\n")
    run = Run(COMPAT, *arguments, "--expectations=known.txt")
    assert run.status == 0
    assert run.outcomes == {"ABS.f32": "passed", "NEG.f32": "skipped", "SQUARE.f32": "skipped"}
    assert "Known defects" in run.stdout

    Path("known.txt").write_text("wrong: NEG\n")
    run = Run(COMPAT, *arguments, "--expectations=known.txt")
    assert run.outcomes == {"ABS.f32": "failed", "NEG.f32": "passed", "SQUARE.f32": "failed"}
    assert "Fixed" in run.stdout

    Path("allowlist.txt").write_text("SQUARE .*\n")
    run = Run(COMPAT, *arguments, "--acceleration_test_config_path=allowlist.txt")
    assert run.outcomes["SQUARE.f32"] == "failed"


def test_the_shipped_expectations_apply():
    assert Run(COMPAT, "--gtest_filter=SUM.f32").outcomes == {"SUM.f32": "passed"}
    run = Run(COMPAT, "--gtest_filter=SUM.f32", "--no-expectations")
    assert run.outcomes == {"SUM.f32": "failed"}


def test_shards_split_the_tests():
    arguments = sample(), "--gtest_filter=MUL.*", "--filter=seed=[0-9]*7$"
    whole = Run(COMPAT, *arguments)
    shards = [
        Run(COMPAT, *arguments, GTEST_TOTAL_SHARDS="2", GTEST_SHARD_INDEX=index) for index in "01"
    ]
    assert all(shard.tests for shard in shards)
    parts = [(name, shard.cases_of(name)) for shard in shards for name in shard.tests]
    assert sorted(parts) == sorted((name, whole.cases_of(name)) for name in whole.tests)


def test_repeat_shuffle_and_fail_fast():
    subject = faulty(fault="wrong_value", op="ABS")
    arguments = *subject, "--gtest_filter=ABS.f32:NEG.f32", "--filter=seed=[0-9]*7$"
    run = Run(COMPAT, *arguments, "--gtest_repeat=3", "--gtest_shuffle")
    assert (run.status, run.stdout.count("OK ] NEG.f32")) == (1, 3)
    run = Run(COMPAT, *arguments, "--gtest_fail_fast")
    assert (run.status, run.outcomes) == (1, {"ABS.f32": "failed", "NEG.f32": "skipped"})


def test_an_interrupt_leaves_no_worker():
    command = [str(word) for word in (COMPAT, *faulty(fault="hang", log_file="log"))]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        wait_until(lambda: events("log", "create"))
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == -signal.SIGINT
    wait_until(lambda: not any(map(is_alive, events("log", "create"))))


@pytest.mark.parametrize(
    ("flag", "cause"),
    [
        ("--stable_delegate_settings_file=missing.json", "missing.json"),
        ("--external_delegate_path=./missing.so", "cannot load the delegate"),
        ("--expectations=missing.txt", "missing.txt"),
        ("--op=CONV", "unknown operator"),
        ("--filter=nothing", "no case matches"),
        ("--gtest_filter=OpTest.Conv2d", "no test matches"),
        ("--unknown", "--unknown"),
    ],
)
def test_a_run_that_cannot_be_made_reports_no_test(flag, cause):
    run = Run(COMPAT, flag)
    assert (run.status, run.tests) == (2, {})
    assert cause in run.stderr


@pytest.mark.parametrize(
    "flags", [[], ["--runtime", DEPS / "classic/pymicro_wakeword/lib/libtensorflowlite_c.so"]]
)
def test_the_environment_makes_xnnpack_by_default(flags):
    run = Run(USER, *flags)
    assert (run.status, set(run.outcomes.values())) == (0, {"passed"})


def test_the_environment_loads_a_stable_delegate_and_leaves_other_flags():
    run = Run(USER, "--own_flag=a_b", sample(), "--dump_model_dir", "models", "word")
    assert run.status == 0
    assert run.outcomes == {
        "User.Add": "passed",
        "User.Conv": "skipped",
        "User.NewDelegate": "passed",
    }
    assert run.stdout.startswith("left over: --own_flag=a_b\nleft over: word\n")
    assert len(list(Path("models").glob("*.tflite"))) == 3
    assert Run(USER, sample(), "--require_full_delegation").outcomes["User.Conv"] == "failed"


def test_the_environment_caches_one_delegate_and_destroys_all():
    assert Run(USER, *faulty(log_file="log")).status == 0
    kinds = [line.split()[0] for line in Path("log").read_text().splitlines()]
    assert kinds == ["create", "destroy", "create", "create", "destroy", "destroy"]


def test_a_users_test_fails_with_its_case_line_unless_the_profile_allows_it():
    subject = faulty(fault="fp16", op="CONV_2D")
    run = Run(USER, *subject)
    assert (run.status, run.outcomes["User.Conv"]) == (1, "failed")
    assert "kit_user_program.cpp:" in run.stdout
    assert "--case 'CONV_2D f32 in=1x5x1x1 kernel=3x1'" in run.stdout
    assert Run(USER, *subject, "--allow_fp16_precision_for_fp32").status == 0


def test_no_test_runs_without_a_delegate():
    run = Run(USER, *faulty(fault="error", step="create"))
    assert run.status == 1
    assert "OK ]" not in run.stdout
    assert run.stdout.count("creates no delegate") == 1


@pytest.mark.parametrize(
    ("flag", "cause"),
    [
        ("--stable_delegate_settings_file=missing.json", "missing.json"),
        ("--precision=fp8", "fp8"),
        ("--subject=builtin", "op_compat_test"),
        ("--timeout=5", "need a worker"),
        ("--runtime", "--runtime"),
    ],
)
def test_the_environment_refuses_bad_flags(flag, cause):
    run = Run(USER, flag)
    assert run.status == 2
    assert cause in run.stderr


def test_the_library_exports_only_the_kit_and_needs_no_googletest():
    def symbols(kind):
        command = ["nm", "-DC", "-j", kind, str(BUILD / "libopvet_kit.so")]
        return subprocess.check_output(command, text=True).splitlines()

    assert {name.split("::")[1] for name in symbols("--defined-only")} == {"kit"}
    assert not [name for name in symbols("--undefined-only") if "testing::" in name]
