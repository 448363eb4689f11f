"""The support table: its cells, limits and precision, as a Markdown renderer shows them."""

import random
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest
from driver import cases, listed, opvet
from stored_runs import HOSTILE, result, store


def rendered(path="support.md"):
    from markdown_it import MarkdownIt

    html = MarkdownIt().enable(["table", "strikethrough"]).render(Path(path).read_text())
    return ElementTree.fromstring(f"<page>{html.replace('<br>', '; ')}</page>")


def rows():
    heading, *body = [["".join(cell.itertext()) for cell in row] for row in rendered().iter("tr")]
    return {row[0]: dict(zip(heading, row, strict=True)) for row in body}


def table_of(results, **header):
    assert opvet("report", store(results, **header), "--markdown", "support.md").status < 2
    return rows()


def rank(line):
    shape = re.search(r" in=(\S+)", line)[1]
    return 0 if shape == "scalar" else len(shape.split("x"))


def planted(declines):
    lines = [line for line in listed("--op", "SOFTMAX") if "|" not in line]
    return [result(line, "declined" if declines(line) else "pass") for line in lines]


def test_planted_limits_are_found_with_their_counts():
    results = planted(lambda line: rank(line) > 4 or "in_const=on" in line)
    high = sum(rank(each["case"]) > 4 for each in results)
    constant = sum("in_const=on" in each["case"] for each in results)
    limits = table_of(results)["SOFTMAX"]["Declined when"]
    assert set(limits.split("; ")) == {f"rank(in) > 4 ({high})", f"in_const=on ({constant})"}

    random.Random(1).shuffle(results)
    assert table_of(results)["SOFTMAX"]["Declined when"] == limits
    assert f"rank(in) > 4 ({high})" in opvet("report", "stored", "--support").stdout


@pytest.mark.parametrize(
    "exception",
    [
        "SOFTMAX f32 in=2x2x2x2x2",
        "RELU f32 in=2x2x2x2x2 | SOFTMAX f32 in=@0",
        "SOFTMAX f32 in=2x2x2x2x2 field_of_a_later_release=on",
    ],
)
def test_one_accepted_case_refutes_a_limit(exception):
    results = planted(lambda line: rank(line) > 4)
    assert "rank(in) > 4 (" in table_of(results)["SOFTMAX"]["Declined when"]
    limits = table_of([*results, result(exception, "pass")])["SOFTMAX"]["Declined when"]
    assert not any(limit.startswith("rank(in) > 4 (") for limit in limits.split("; "))


@pytest.mark.parametrize("share", [0.05, 0.5, 0.95])
def test_chance_gives_no_limit(share):
    chance = random.Random(2)
    limits = table_of(planted(lambda _: chance.random() < share))["SOFTMAX"]["Declined when"]
    assert re.fullmatch(r"no rule found for [\d,]+", limits)


def test_cells_never_round_to_all_or_none():
    table = table_of(
        [result("ABS f32 in=1", "pass")] * 999
        + [result("ABS f32 in=2", "declined"), result("ABS i8 in=2", "declined")]
        + [result("NEG f32 in=1", "pass")]
        + [result("NEG i8 in=1", "declined")] * 999
        + [result("NEG i8 in=2", "pass"), result("NEG i8 in=3", "crash")]
        + [result("EXP f32 in=1", "wrong"), result("EXP i8 in=1", "unchecked")]
    )
    assert [(row["f32"], row["i8"], row["Precision"]) for row in table.values()] == [
        ("99%", "no", "fp32"),
        ("1 wrong", "1 unchecked", ""),
        ("yes", "1%, 1 crash", "fp32"),
    ]


def test_a_real_limit_of_xnnpack():
    run = opvet("check", "--op", "ABS", "--type", "f32", "--markdown", "support.md")
    declined = [each["case"] for each in run.results if each["verdict"] == "declined"]
    high = sum(rank(line) > 6 for line in declined if "|" not in line)
    assert f"rank(in) > 6 ({high})" in rows()["ABS"]["Declined when"]
    assert rows()["ABS"]["Precision"] == "fp32"
    assert ".deps" not in Path("support.md").read_text()


def test_precision_is_the_loosest_that_a_result_needs():
    table = table_of(
        [
            result("ABS f32 in=1", "pass"),
            result("EXP f32 in=1", "imprecise", flags="--precision mixed"),
            result("LOG f32 in=1", "imprecise", flags="--precision mixed"),
            result("LOG f32 in=2", "imprecise", flags="--precision fp16"),
            result("TANH i8 in=2", "imprecise", flags="--rounding faithful"),
        ]
    )
    assert [row["Precision"] for row in table.values()] == ["fp32", "mixed", "fp16", "faithful"]
    assert "2 cases would pass with --precision mixed (EXP, LOG)" in Path("support.md").read_text()


def test_names_stay_text():
    hostile = {"case": "?", "op": HOSTILE, "type": HOSTILE + "\n|", "verdict": "pass"}
    table = table_of([hostile], subject={"name": HOSTILE})
    assert table[HOSTILE][HOSTILE + " |"] == "yes"
    assert "".join(rendered().find("h1").itertext()) == f"Operator support of {HOSTILE}"
    assert not {"img", "script", "a", "em", "s", "code"} & {each.tag for each in rendered().iter()}


def test_an_unfinished_run_says_so():
    table_of([result("ABS f32 in=1", "pass")])
    assert "incomplete" not in Path("support.md").read_text()
    Path("stored/end.json").unlink()
    opvet("report", "stored", "--markdown", "support.md")
    assert "incomplete" in Path("support.md").read_text()


@pytest.mark.parametrize("flag", ["--html", "--markdown"])
def test_anothers_file_is_refused_before_the_run(flag):
    Path("mine").write_text("<!doctype html>mine")
    run = opvet("check", *cases("ABS"), flag, "mine")
    assert (run.status, run.results) == (2, [])
    assert "opvet did not write it" in run.stderr
    assert Path("mine").read_text() == "<!doctype html>mine"


def test_a_run_that_does_not_start_reports_nothing():
    assert opvet("check", *cases("ABS"), "--markdown", "support.md").status == 0
    before = Path("support.md").read_text()
    missing = ["--external_delegate_path", "missing.so"]
    assert opvet("check", *missing, "--markdown", "support.md", "--html", "new.html").status == 2
    assert Path("support.md").read_text() == before
    assert not Path("new.html").exists()
