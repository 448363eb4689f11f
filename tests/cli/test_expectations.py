"""With expectations, a run fails only on news."""

from pathlib import Path

import pytest
from driver import cases, events, faulty, opvet
from stored_runs import result, store

SELECTION = ("--op", "LOGISTIC,TANH", "--type", "f32", "--exclude", r"\||resize")
KNOWN = faulty(fault="wrong_value", op="LOGISTIC", min_rank=4, decline="TANH")
FILE = Path("known.txt")


def gated(text, *arguments):
    FILE.write_text(text)
    return opvet("check", "--expectations", FILE, *arguments)


def test_written_expectations_pass_other_seeds_and_catch_news():
    assert opvet("check", *KNOWN, *SELECTION, "--no-shrink").status == 1
    assert opvet("report", "opvet-out", "--write-expectations", FILE).status == 0
    entries = FILE.read_text().split("\n", 1)[1].split("\n")
    assert "declined: TANH f32" in entries
    assert len(list(filter(None, entries))) <= 3

    def check(subject):
        flags = ("--seed", 2, "--expectations", FILE, "--no-shrink")
        return opvet("check", *subject, *SELECTION, *flags)

    run = check(KNOWN)
    assert run.status == 0, run.stdout
    assert f"{run.verdicts['wrong']} known failures" in run.stdout
    assert "Fixed" not in run.stdout
    assert opvet("report", "opvet-out").status == 0
    assert opvet("report", "opvet-out", "--no-expectations").status == 1

    assert check(faulty(fault="wrong_value", op="LOGISTIC", min_rank=3)).status == 1
    assert check(faulty(fault="error", op="LOGISTIC", min_rank=4)).status == 1
    assert check(faulty(decline="LOGISTIC")).status == 1
    assert opvet("report", "opvet-out").status == 1

    run = check(faulty(fault="none"))
    assert run.status == 0
    fixed = run.stdout.split("Fixed")[1]
    assert "wrong: LOGISTIC" in fixed
    assert "declined: TANH" in fixed


def test_writing_keeps_what_a_file_holds_and_refuses_other_files():
    opvet("check", *faulty(decline="TANH"), *cases("TANH", "EXP"))
    FILE.write_text("# Ours\nskip: EXP i8")
    for _ in range(2):
        assert opvet("report", "opvet-out", "--write-expectations", FILE).status == 0
        assert FILE.read_text() == "# Ours\nskip: EXP i8\n\ndeclined: TANH f32\n"
    FILE.write_text("my notes")
    assert opvet("report", "opvet-out", "--write-expectations", FILE).status == 2
    assert FILE.read_text() == "my notes"


def stored(seed, wrong):
    """A run of 400 cases, of which those with the numbers in `wrong` fail."""
    lines = [f"EXP f32 in={2 + i % 7} seed={1000 * seed + i}" for i in range(400)]
    return store([result(line, "wrong" if i in wrong else "pass") for i, line in enumerate(lines)])


def test_rare_failures_that_no_rule_explains_are_news_only_when_they_multiply():
    assert opvet("report", stored(1, {50, 300}), "--write-expectations", FILE).status == 0
    assert FILE.read_text().split("\n")[2:] == ["wrong: EXP f32 up to 2%", ""]
    assert opvet("report", stored(2, {7, 8, 220}), "--expectations", FILE).status == 0
    assert opvet("report", stored(3, range(0, 400, 20)), "--expectations", FILE).status == 1


def test_a_written_file_passes_its_own_run_however_the_failures_clump():
    run = stored(1, range(7))
    assert opvet("report", run, "--write-expectations", FILE).status == 0
    assert "Added 0 entries" in opvet("report", run, "--write-expectations", FILE).stdout


def test_operators_that_share_an_entry_are_fixed_one_by_one():
    run = gated("declined: EXP,TANH", *faulty(decline="EXP"), *cases("EXP", "TANH"))
    assert "declined: TANH (1 case now accepted)" in run.stdout


def test_entries_that_overlap_are_not_all_called_fixed():
    subject = faulty(fault="wrong_value", op="EXP", min_rank=2)
    lines = ("--case", "EXP f32 in=2x3", "--case", "EXP f32 in=3")
    run = gated("wrong: EXP when in[-1] > 2\nwrong: EXP when size(in) > 2\n", *subject, *lines)
    assert run.stdout.split("Fixed")[1].count("now passing") == 1


def test_a_known_failure_keeps_its_verdict_and_is_not_run_again():
    subject = faulty(fault="wrong_value", op="EXP", log_file="log")
    run = gated("# Its table is short.\nwrong: EXP\n", *subject, *cases("EXP", "TANH", "EXP"))
    assert (run.status, run.verdicts) == (0, {"wrong": 2, "pass": 1})
    assert "2 cases: Its table is short." in run.stdout
    assert len(events("log", "create")) == 1
    assert not Path("opvet-out/findings").exists()


def test_a_known_crash_that_wedges_the_device_still_stops_the_run():
    subject = faulty(fault="segfault", op="EXP", wedge_file="wedged")
    run = gated("crash: EXP\n", *subject, *cases("TANH", "EXP", "TANH"))
    assert (run.status, "wedged since" in run.stderr) == (2, True)


def test_skipped_cases_are_counted_and_not_run():
    run = gated("skip: EXP\n", *faulty(fault="hang", op="EXP"), *cases("EXP", "TANH", "EXP"))
    assert (run.status, run.verdicts) == (0, {"pass": 1})
    assert "2 cases skipped" in run.stdout
    assert "2 cases skipped" in opvet("report", "opvet-out").stdout


@pytest.mark.parametrize(
    ("entry", "status"),
    [
        ("declined: EXP", 0),
        ("declined: *", 0),
        ("declined:\u00a0EXP when previous[0]=tanh", 0),
        (
            "\ufeff\r\n  Declined : tanh, exp  F32, i8 WHEN  Rank(in)>1 and in[-1] % 4 = 0 # x\r\n",
            0,
        ),
        ("declined: EXP when in[1] > in[0] and previous=tanh and data!=wide,ties", 0),
        ("declined: case tanh f32 in=2x8 | exp f32 in=@0", 0),
        ('declined: EXP when in[0] = 2 saying "1 of 2" # "x"', 0),
        ('declined: * saying "node #0"', 1),
        ("declined: EXP i8", 1),
        ("declined: EXP when in[0] > in[1]", 1),
        ("declined: EXP when previous=none", 1),
        ("declined: case EXP f32 in=2x8", 1),
        ("wrong: EXP", 1),
    ],
)
def test_an_entry_covers_a_graph_through_any_node(entry, status):
    graph = ("--case", "TANH f32 in=2x8 | EXP f32 in=@0")
    assert gated(entry, *faulty(decline="EXP"), *graph, *cases("TANH")).status == status


def test_a_node_is_not_taken_for_a_helper_of_the_same_operator():
    graph = ("--case", "DEQUANTIZE i8 in=3x8 | FULLY_CONNECTED f32 in=@0 out_c=5 weights=f16")
    assert "1 case skipped" in gated("skip: DEQUANTIZE when out[0] = 3", *graph).stdout


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ("opvet expectations 2", "format 2"),
        ("EXP is wrong", "expected 'VERDICTS"),
        ("pass: EXP", "'pass' cannot be expected"),
        ("wrong: EXPO", "EXPO"),
        ("wrong: EXP f33", "f33"),
        ("wrong: EXP when rank(in) >= 2", "is not a test"),
        ("wrong: EXP when rank(in) > 2 and", "is not a test"),
        ("wrong: case EXP f32", "EXP"),
        ("wrong: EXP when rnak(in) > 2", "'rnak(in)' is no feature of EXP"),
        ("wrong: EXP when in[0] > stride_w", "'stride_w' is no feature of EXP"),
        ("wrong: CONV_2D when pad=sane", "one of same, valid"),
        ("wrong: CONV_2D when pad = same", "'pad' is a word"),
        ("wrong: EXP when in[0]=in[1]", "spaces around the sign"),
        ("wrong: EXP when type=f33", "f33"),
        ("wrong: EXP up to 3", "not a share"),
        ("skip: EXP up to 3%", "neither"),
    ],
)
def test_a_bad_line_is_named(entry, cause):
    run = gated(f"\n{entry}\n", *cases("EXP"))
    assert (run.status, run.results) == (2, [])
    assert f"{FILE}:2: " in run.stderr
    assert cause in run.stderr


@pytest.mark.parametrize(
    ("patterns", "status"),
    [
        (".*", 1),
        ("# First match wins\r\n-EXP .*,29\r\n.*\r\n", 0),
        (".*,29\n-EXP .*\n", 1),
        ("TANH .*", 0),
        ("EXP", 0),
    ],
)
def test_tflites_allowlist_says_which_cases_must_be_delegated(patterns, status):
    FILE.write_text(patterns)
    flags = ("--acceleration_test_config_path", FILE, *cases("EXP", "TANH"))
    assert opvet("check", *faulty(decline="EXP"), *flags).status == status
