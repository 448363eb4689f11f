"""The expectations that opvet ships say what tests/ops/defects says, and only of its subjects."""

import re
from pathlib import Path

import pytest
from defects import CPU, all_defects
from driver import DEPS, ROOT, faulty, opvet
from test_remote import ARM_DEFECTS

[FOLDER] = (ROOT / "expectations").iterdir()


def shipped(subject):
    """The entries under each title."""
    entries = {}
    for path in FOLDER.glob(f"*{subject}*.txt"):
        for part in path.read_text().split("\n\n")[1:]:
            entries[" ".join(re.findall(r"^# (.*)", part, re.MULTILINE))] = part
    return entries


@pytest.mark.parametrize("subject", CPU)
def test_each_defect_has_entries_that_cover_its_example_and_no_other_operator(subject):
    defects = [defect for defect in all_defects() + ARM_DEFECTS if subject in defect.subjects]
    entries = shipped(subject)
    assert sorted(entries) == sorted(defect.title for defect in defects)
    for defect in defects:
        rules = re.findall(r"^([\w,]+): (\S+)", entries[defect.title], re.MULTILINE)
        for verdicts, operators in rules:
            assert set(verdicts.split(",")) <= {*defect.verdicts, "skip"}, defect.title
            # A model holds a SCALE case as one of TFLite's resizes.
            named = set(operators.split(",")) - {"SCALE"}
            assert not defect.ops or named <= set(defect.ops), defect.title
        text, expected = entries[defect.title], "1 known failure"
        if "saying" not in text:
            # Skipping what the entries cover shows that they do, and costs no crash or hang.
            text, expected = re.sub(r"(?m)^[\w,]+:", "skip:", text), "1 case skipped"
        Path("one.txt").write_text(text)
        flags = ("--subject", subject, "--expectations", "one.txt", "--case", defect.example)
        assert expected in opvet("check", *flags).stdout, defect.title


@pytest.mark.parametrize("subject", CPU)
def test_a_first_run_shows_the_known_defects_and_passes(subject):
    run = opvet("check", "--subject", subject, "--seed", 7, "--shard", "5/60")
    assert run.status == 0, run.stdout
    known = {result["known"] for result in run.results if "known" in result}
    assert known
    assert all(title in run.stdout for title in known)


def test_they_hold_only_for_their_subject_profile_and_runtime():
    selection = ("--op", "SQRT", "--type", "i8", "--shard", "0/20", "--no-shrink")

    def known(*flags):
        run = opvet("check", *flags)
        return any("known" in result for result in run.results), run

    builtin = ("--subject", "builtin")
    applied, run = known(*builtin, *selection)
    assert (applied, run.status) == (True, 0)
    failing = next(line for line, verdict in run.by_case.items() if verdict != "pass")
    for flags in (
        (*builtin, *selection, "--no-expectations"),
        (*builtin, *selection, "--precision", "fp16"),
        (*builtin, *selection, "--runtime", DEPS / "litert-2.4.1/ai_edge_litert/libLiteRt.so"),
        (*faulty(fault="none"), *selection, "--rounding", "strict"),
        (*builtin, "--case", failing),
    ):
        applied, run = known(*flags)
        assert (applied, run.status) == (False, 1), flags


def test_a_file_that_is_written_from_a_run_skips_what_they_skipped():
    selection = ("--subject", "builtin", "--op", "TRANSPOSE", "--filter", "^TRANSPOSE f32 [^|]*$")
    first = opvet("check", *selection)
    assert re.search(r"[1-9]\d* cases? skipped", first.stdout)
    assert opvet("report", "opvet-out", "--write-expectations", "known.txt").status == 0
    again = opvet("check", *selection, "--expectations", "known.txt", "--timeout", "5")
    assert (again.status, again.by_case) == (0, first.by_case)
