"""`opvet diff`, and results files that are damaged or too new."""

import json
from pathlib import Path

import pytest
from driver import RESULTS, cases, faulty, opvet
from stored_runs import result, store

LINE = "EXP f32 in=4"


def diff(old, new, *flags, **header):
    Path(store(old, **header)).rename("old")
    return opvet("diff", "old", store(new, **header), *flags)


def test_a_release_is_compared_with_the_last():
    selection = cases("EXP", "TANH", "LOGISTIC")
    opvet("check", *faulty(fault="error", op="EXP", decline="TANH"), *selection, "--out", "old")
    opvet("check", *faulty(fault="wrong_value", op="LOGISTIC"), *selection, "--out", "new")
    run = opvet("diff", "old", "new/results.jsonl")
    assert run.status == 1
    for title, op in (("Newly failing", "LOGISTIC"), ("Fixed", "EXP"), ("Newly accepted", "TANH")):
        assert f"{title}: 1 case\n  {op} f32: 1\n    {op} f32 in=2x8" in run.stdout
    assert opvet("diff", "new", "new").status == 0


@pytest.mark.parametrize(
    ("old", "new", "title", "status"),
    [
        (["pass"], ["declined"], "Newly declined", 1),
        (["declined"], ["crash"], "Newly failing", 1),
        (["imprecise"], ["wrong"], "No longer just imprecise", 1),
        (["pass"], ["unchecked"], "No longer checked", 1),
        (["wrong"], [], "Missing", 1),
        ([], ["wrong"], "Added and failing", 1),
        (["pass", "pass"], ["unstable", "pass"], "Newly failing", 1),
        ([], ["pass"], "Added:", 0),
        (["wrong"], ["declined"], "Declined instead of failing", 0),
        (["wrong"], ["crash"], "Failing in another way", 0),
        (["wrong", "pass"], ["pass", "wrong"], "1 case: 0 worse or missing, 0 changed", 0),
    ],
)
def test_each_change_of_verdict(old, new, title, status):
    run = diff(*([result(LINE, verdict) for verdict in side] for side in (old, new)))
    assert (run.status, run.stdout.startswith(title)) == (status, True), run.stdout


@pytest.mark.parametrize(
    ("low", "high", "flags", "title", "status"),
    [
        (1190, 1210, [], "Slower", 1),
        (1190, 1210, ["--margin", 25], "1 case: 0", 0),
        (1000, 1400, [], "1 case: 0", 0),
        (790, 810, [], "Faster", 0),
    ],
)
def test_times_differ_only_past_their_intervals_and_the_margin(low, high, flags, title, status):
    def timed(subject, low, high):
        times = {"median_ns": (low + high) / 2, "low_ns": low, "high_ns": high}
        return [result(LINE, "pass", subject=subject, **times)]

    run = diff(timed("v1", 990, 1010), timed("v2", low, high), *flags, command="bench")
    assert (run.status, run.stdout.startswith(title)) == (status, True), run.stdout


def test_a_real_benchmark_is_reported_and_compared():
    flags = ("--subject", "xnnpack", "--subject", "builtin", "--max-time", 0.02, *cases("TANH"))
    assert opvet("bench", *flags).status == 0
    report = opvet("report", "opvet-out")
    assert (report.status, report.stdout.count("TANH f32 in=2x8")) == (0, 2)
    assert opvet("diff", "opvet-out", "opvet-out").stdout.startswith("2 cases: 0 worse")
    assert opvet("diff", "opvet-out", store([])).status == 2


@pytest.mark.parametrize("rows", [1, 50])
def test_a_custom_operators_name_cannot_steer_the_terminal(rows):
    named = [result(LINE, "wrong", op=f"\x1b[2J{row}", type="\x1b[H") for row in range(rows)]
    printed = opvet("report", store(named)).stdout
    assert "\\x1b[2J0" in printed and "\x1b" not in printed


def test_a_stored_benchmark_offers_no_command_that_runs_another_subject():
    assert opvet("bench", *faulty(fault="wrong_value"), *cases("TANH")).status == 1
    report = opvet("report", "opvet-out")
    assert (report.status, "1 wrong" in report.stdout, "rerun" in report.stdout) == (1, True, False)


@pytest.fixture
def lines():
    opvet("check", *cases("TANH", "LOGISTIC", "TANH"))
    Path("copy").mkdir()
    Path("copy/end.json").write_bytes(Path("opvet-out/end.json").read_bytes())
    return RESULTS.read_text().splitlines(keepends=True)


def report(text):
    Path("copy/results.jsonl").write_text(text)
    return opvet("report", "copy")


def test_a_truncated_file_is_read_up_to_its_last_whole_line(lines):
    run = report("".join(lines)[:-9])
    assert (run.status, "2 cases: 2 pass" in run.stdout) == (1, True)
    assert "cut short" in run.stderr
    assert "Missing: 1 case" in opvet("diff", "opvet-out", "copy").stdout
    assert report("".join(lines[:-1])).status == 1


def test_a_file_saved_by_an_editor_is_read(lines):
    run = report("\ufeff" + "".join(lines).replace("\n", "\r\n\r\n").rstrip())
    assert (run.status, "3 cases: 3 pass" in run.stdout) == (0, True)


def test_newer_foreign_and_damaged_files_are_refused_by_name(lines):
    newer = json.dumps(json.loads(lines[0]) | {"format": 2, "version": "9.0"})
    for text, cause in (
        (newer, "has format 2, from opvet 9.0"),
        ("", "is empty"),
        ("a,b\n", "is not a results file"),
        (lines[0] + "{\n" + lines[1], ":2: not a result"),
        (lines[0] + "{}\n", ":2: not a result"),
        ("".join(lines * 2), ":5: not a result: a second header"),
    ):
        run = report(text)
        assert (run.status, "copy/results.jsonl" in run.stderr) == (2, True)
        assert cause in run.stderr
