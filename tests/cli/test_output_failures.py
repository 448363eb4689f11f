"""Full disks, folders that cannot be written, and files that are not opvet's."""

import ctypes
import os
import resource
from pathlib import Path

import pytest
from driver import RESULTS, cases, chain_model, faulty, opvet, strays

FINDINGS = Path("opvet-out/findings")
COMMANDS = ["check", "model", "bench"]


def work(command):
    if command == "model":
        return [command, chain_model()]
    return [command, *cases("EXP", "TANH"), *(["--max-time", 0.001] if command == "bench" else [])]


def file_size_limit(size):
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def obey_permissions():
    """Root gives up its right to write anywhere. For other users the call does nothing."""
    drop_capability, override_permissions = 24, 1
    ctypes.CDLL(None).prctl(drop_capability, override_permissions, 0, 0, 0)


def contents(folder="."):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


@pytest.mark.parametrize("command", COMMANDS)
def test_a_full_disk_is_named_and_leaves_whole_lines(command):
    whole = opvet(*work(command))
    last_line = RESULTS.read_bytes().splitlines()[-1]
    room = RESULTS.stat().st_size - len(last_line) // 2
    run = opvet(*work(command), preexec_fn=file_size_limit(room))
    assert (run.status, run.stderr.count("\n")) == (2, 1)
    assert f"cannot write {RESULTS}" in run.stderr
    assert len(run.results) == len(whole.results) - 1
    assert opvet("report", "opvet-out").status != 0
    assert not strays()


def test_a_run_resumes_once_there_is_room():
    arguments = ["check", *cases(*["LOGISTIC"] * 100), "--jobs", 1, "--resume"]
    for _ in range(3):
        assert opvet(*arguments, preexec_fn=file_size_limit(3000)).status == 2
    run = opvet(*arguments)
    assert (run.status, run.verdicts, len(run.by_case)) == (0, {"pass": 100}, 100)


def test_a_disk_that_fills_with_findings_keeps_the_results():
    arguments = ["check", *faulty(fault="wrong_value"), "--case", "TANH f32 in=64x64"]
    run = opvet(*arguments, preexec_fn=file_size_limit(8000))
    assert (run.status, run.verdicts) == (2, {"wrong": 1})
    assert f"cannot write {FINDINGS}" in run.stderr
    assert opvet("report", "opvet-out").status == 1
    # As if not even the list of files had found room.
    (FINDINGS / "begun").mkdir()
    (FINDINGS / "begun/finding.json").touch()
    assert opvet("check", *cases("TANH")).status == 0
    assert not FINDINGS.exists()


@pytest.mark.parametrize("command", COMMANDS)
def test_a_folder_that_cannot_be_written_is_refused(command):
    Path("locked").mkdir(0o555)
    run = opvet(*work(command), "--out", "locked", preexec_fn=obey_permissions)
    assert (run.status, run.stdout, run.stderr.count("\n")) == (2, "", 1)
    assert "cannot write locked/results.jsonl: Permission denied" in run.stderr
    assert not strays()


@pytest.mark.parametrize(
    ("command", "flag"),
    [
        ("check", "--junit"),
        ("model", "--junit"),
        ("model", "--export-cases"),
        ("bench", "--csv"),
        ("bench", "--benchmark_out"),
    ],
)
def test_a_foreign_file_stops_the_run_before_anything_changes(command, flag):
    opvet(*work(command))
    Path("mine").write_text("my notes\n")
    before = contents()
    run = opvet(*work(command), flag, "mine")
    assert (run.status, "opvet did not write it" in run.stderr) == (2, True)
    assert contents() == before


@pytest.mark.parametrize("name", ["results.jsonl", "end.json", "running.txt", "findings"])
def test_a_link_in_the_output_folder_does_not_lead_to_a_foreign_file(name):
    Path("mine").write_text("{}\n")
    Path("out").mkdir()
    Path("out", name).symlink_to("../mine")
    run = opvet("check", *faulty(fault="wrong_value"), *cases("TANH"), "--out", "out")
    assert (run.status, f"cannot write out/{name}" in run.stderr) == (2, True)
    assert Path("out", name).read_text() == "{}\n"


@pytest.mark.parametrize("arguments", [["check", *cases("TANH")], ["list", "--op", "TANH"]])
def test_output_that_finds_no_room_is_an_error(arguments):
    with open("/dev/full", "w") as full:
        run = opvet(*arguments, stdout=full)
    assert (run.status, run.stderr.count("\n")) == (2, 1)


def test_closed_standard_streams_do_not_end_up_in_the_results():
    run = opvet("check", *cases("EXP", "TANH"), preexec_fn=lambda: os.closerange(0, 3))
    assert (run.status, run.verdicts) == (0, {"pass": 2})


def test_a_reader_that_goes_away_does_not_change_the_status():
    reader, writer = os.pipe()
    os.close(reader)
    run = opvet("check", *cases("EXP", "TANH"), stdout=writer)
    os.close(writer)
    assert (run.status, run.verdicts, run.stderr) == (0, {"pass": 2}, "")
