"""Shards on the user's own scheduler, and runs that are killed and resumed."""

import os
import shlex
import signal
import subprocess
from pathlib import Path

import pytest
from driver import OPVET, RESULTS, cases, faulty, finish, listed, opvet, start, wait_until
from ssh_server import ssh_server

SELECTION = ("--op", "LOGISTIC", "--type", "f32", "--exclude", r"\|")
COMMAND = shlex.join([str(OPVET), "check", *SELECTION, "--jobs", "1"])


def whole_run():
    return f"\n{len(listed(*SELECTION)):,} cases: "


def test_ctest_runs_shards_that_report_merges():
    Path("CMakeLists.txt").write_text(
        f"""cmake_minimum_required(VERSION 3.25)
        project(gate NONE)
        enable_testing()
        foreach(i RANGE 2)
          add_test(NAME shard${{i}} COMMAND sh -c [[{COMMAND} --out $0]] shards/${{i}})
          set_tests_properties(shard${{i}} PROPERTIES FIXTURES_SETUP shards ENVIRONMENT
            "GTEST_TOTAL_SHARDS=3;GTEST_SHARD_INDEX=${{i}};GTEST_SHARD_STATUS_FILE=sharded")
        endforeach()
        add_test(NAME merged COMMAND [[{OPVET}]] report shards)
        set_tests_properties(merged PROPERTIES FIXTURES_REQUIRED shards)"""
    )
    subprocess.run(["cmake", "-G", "Ninja", "."], check=True)
    ctest = subprocess.run(["ctest", "-j2", "-V"], capture_output=True, text=True, check=False)
    assert ctest.returncode == 0, ctest.stdout
    assert whole_run()[1:] in ctest.stdout
    assert Path("sharded").exists()

    run = opvet("report", "shards/0", "shards/2")
    assert (run.status, "1 of 3 shards missing: 1" in run.stderr) == (1, True)
    run = opvet("report", "shards/0", "shards")
    assert (run.status, "both hold shard 0" in run.stderr) == (2, True)
    Path("shards/1/end.json").write_text("")
    run = opvet("report", "shards")
    assert (run.status, "shards/1/results.jsonl is incomplete" in run.stderr) == (1, True)
    opvet("check", *SELECTION, "--shard", "1/3", "--seed", 2, "--out", "shards/1")
    run = opvet("report", "shards")
    assert (run.status, "selection.seed is '2', not '1'" in run.stderr) == (2, True)


def test_gnu_parallel_runs_shards_on_two_hosts(tmp_path):
    homes = [tmp_path / "one", tmp_path / "two"]
    for home in homes:
        home.mkdir()
    with ssh_server(homes[0]) as one, ssh_server(homes[1]) as two:
        hosts = ["-S", f"1/{one.launcher}", "-S", f"1/{two.launcher}"]
        command = ["parallel", *hosts, f"{COMMAND} --shard {{}}/4 --out shard{{}}", ":::", *"0123"]
        subprocess.run(command, check=True, env=os.environ | {"HOME": str(tmp_path)}, timeout=200)
    folders = [list(home.glob("shard*")) for home in homes]
    assert all(folders)
    run = opvet("report", *folders[0], *folders[1])
    assert (run.status, whole_run() in run.stdout) == (0, True), run.stderr


def test_a_shard_may_be_empty_or_decline_everything_if_the_run_does_not():
    flags = (*faulty(decline="EXP"), *cases("TANH", "EXP"))
    statuses = [opvet("check", *flags, "--shard", f"{i}/3", "--out", i).status for i in range(3)]
    assert statuses == [0, 1, 0]
    assert opvet("report", 0, 1, 2).status == 0
    assert opvet("check", *flags, "--shard", "0/3", "--filter", "nothing").status == 2


@pytest.mark.parametrize("variables", [{"GTEST_SHARD_INDEX": "3"}, {}])
def test_bad_shard_variables_are_refused(variables):
    run = opvet("check", env=os.environ | {"GTEST_TOTAL_SHARDS": "3"} | variables)
    assert (run.status, "GTEST_SHARD_INDEX" in run.stderr) == (2, True)


def test_a_cut_run_resumes_to_the_same_results():
    whole = opvet("check", *SELECTION, "--resume")
    RESULTS.write_bytes(RESULTS.read_bytes()[: RESULTS.stat().st_size // 2])
    resumed = opvet("check", *SELECTION, "--resume")
    assert (resumed.status, resumed.header) == (0, whole.header)
    assert "Resuming after" in resumed.stdout
    assert whole_run() in resumed.stdout
    assert sorted(map(str, resumed.results)) == sorted(map(str, whole.results))
    assert opvet("report", "opvet-out").status == 0

    for other in (("--seed", 2), ("--subject", "builtin"), ("--shard", "0/2")):
        run = opvet("check", *SELECTION, *other, "--resume")
        assert (run.status, "cannot resume" in run.stderr) == (2, True)
        assert run.results == resumed.results


def test_a_run_resumes_past_the_case_that_wedged_the_device():
    subject = faulty(fault="segfault", op="EXP", wedge_file="wedged")
    flags = (*subject, *cases("TANH", "EXP", "TANH"), "--no-shrink")
    assert opvet("check", *flags).status == 2
    Path("wedged").unlink()
    run = opvet("check", *flags, "--resume")
    assert (run.status, run.verdicts) == (1, {"pass": 2, "crash": 1})


def test_a_case_in_which_two_runs_die_is_passed_over():
    subject = faulty(fault="hang", op="EXP", wedge_file="hanging")
    flags = (*subject, *cases("TANH", "EXP", "TANH"), "--resume", "--no-shrink")
    journal = Path("opvet-out/running.txt")
    for losses in (1, 2):
        process = start("check", *flags)
        wait_until(Path("hanging").exists)
        wait_until(lambda losses=losses: f"seed=2\n{losses}" in journal.read_text())
        os.killpg(process.pid, signal.SIGKILL)
        assert finish(process).verdicts == {"pass": 1}
        assert opvet("report", "opvet-out").status == 1
        Path("hanging").unlink()
    run = opvet("check", *flags)
    assert (run.status, run.verdicts) == (1, {"pass": 2, "crash": 1})
    assert run.by_case["EXP f32 in=2x8 seed=2"] == "crash"
    assert not journal.exists()
