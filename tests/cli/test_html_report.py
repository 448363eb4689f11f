"""The HTML report, as headless Chromium shows it."""

import json
import shutil
from pathlib import Path

import pytest
from driver import cases, faulty, opvet
from stored_runs import HOSTILE, result, store


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium")
    assert chromium, "run scripts/setup browser"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium).new_context(offline=True)


@pytest.fixture
def page(browser):
    """Fails the test if the report throws, or asks for anything but itself."""
    page = browser.new_page()
    page.set_default_timeout(120_000)
    complaints = []
    page.on("pageerror", lambda error: complaints.append(error))
    page.on("console", lambda message: complaints.append(message.text))
    page.on("request", lambda asked: "report.html" in asked.url or complaints.append(asked.url))
    yield page
    page.close()
    assert not complaints


def show(page, view=""):
    page.goto(Path("report.html").resolve().as_uri() + view)
    page.wait_for_selector("#view > *")


def report(results, **header):
    assert opvet("report", store(results, **header), "--html", "report.html").status < 2


def go(page, tab):
    page.locator("nav a", has_text=tab).click()
    page.locator("nav a[aria-current]", has_text=tab).wait_for()


def matches(page):
    return page.locator("#matches", has_text=" of ").inner_text()


def test_a_cell_leads_to_its_cases(page):
    chosen = [*cases("ABS", "ABS", "NEG"), "--case", "NEG i32 in=4"]
    run = opvet("check", *chosen, "--html", "report.html")
    assert run.verdicts == {"pass": 3, "declined": 1}
    show(page)
    assert page.inner_text("h1") == "xnnpack"
    assert page.locator("tbody .cell").all_inner_texts() == ["100%", "100%"]
    assert "Types never accepted: i32" in page.inner_text("#view")
    page.get_by_label("Rows").select_option("all")
    assert page.locator("tbody .cell").all_inner_texts() == ["100%", "100%", "–"]
    page.get_by_label("ABS f32: 2 pass").click()
    assert matches(page) == "2 of 4 cases"
    assert sorted(page.locator(".case code").all_inner_texts()) == sorted(chosen[1:4:2])
    page.locator(".case summary").first.click()
    assert "--case 'ABS f32 in=2x8" in page.inner_text(".command")


def test_search_sees_every_case_of_many_blocks(page):
    results = [result(f"ABS f32 in={size} data=positive", "pass") for size in range(50_000)]
    results[-1] |= {"verdict": "crash", "log": "Bad (thing) in the driver"}
    results[7] = result("NEG i8 in=7 | ABS i8 in=@0", "declined", reason="no graphs")
    report(results)
    show(page, "#cases")
    assert matches(page).startswith("50,000 of 50,000 cases")
    assert page.locator(".case .badge").all_inner_texts()[:3] == ["crash", "declined", "pass"]
    page.click(".more")
    assert page.locator(".case").count() == 200

    for query, count in [
        ("IN=4999", 11),
        ("in=4999 -driver", 10),
        ('"in=4999 data"', 1),
        ("(thing) in=49999", 1),
        ("graphs", 1),
        ("absent", 0),
    ]:
        page.fill(".search", query)
        assert matches(page) == f"{count} of 50,000 cases"
        assert page.locator(".case").count() == count

    page.fill(".search", "")
    page.get_by_label("Any operator").select_option("graphs of 2")
    page.reload()
    assert matches(page) == "1 of 50,000 cases"


def test_unchecked_nodes_are_listed_and_do_not_look_declined(page):
    report([result("ABS f32 in=1", "unchecked")], command="model")
    show(page)
    page.locator("tbody .cell", has_text="?1").click()
    assert matches(page) == "1 of 1 case"


def test_a_finding_shows_where_its_error_lies(page):
    run = opvet("check", *faulty(fault="wrong_value"), *cases("ABS"), "--html", "report.html")
    assert run.verdicts == {"wrong": 1}
    (stored,) = Path("opvet-out/findings").glob("*/finding.json")
    finding = json.loads(stored.read_text())
    show(page)
    assert page.inner_text("tbody .cell") == "✕1"
    page.click("a.finding")
    assert page.inner_text("article h3") == finding["title"]
    wrong = page.locator("article rect").evaluate_all(
        "all => all.map(cell => cell.matches('.wrong'))"
    )
    assert any(wrong)
    assert wrong == [percent > 0 for percent in finding["error_map"]["percent_wrong"]]


def test_benchmarks_are_plotted(page):
    subjects = ["--subject", "xnnpack", "--subject", "builtin", "--max-time", 0.02]
    chosen = [*cases("ABS"), "--case", "NEG i32 in=64"]
    run = opvet("bench", *subjects, *chosen, "--html", "report.html")
    assert run.verdicts == {"pass": 3, "declined": 1}
    show(page)
    assert [plot.locator(".mark").count() for plot in page.locator(".plot").all()] == [3, 1]
    assert page.locator(".timing .badge").all_inner_texts() == ["declined"]
    first, second = (each["median_ns"] for each in run.results if each["op"] == "ABS")
    bars = page.locator(".contest", has_text="ABS").locator(".track i").all()
    widths = [bar.bounding_box()["width"] for bar in bars]
    assert widths == pytest.approx(
        [max(widths) * t / max(first, second) for t in (first, second)], abs=1
    )

    go(page, "Support")
    page.get_by_label("Subject").select_option("xnnpack")
    assert page.locator("tbody .cell").all_inner_texts() == ["100%"]


def test_names_and_logs_stay_text(page):
    hostile = dict.fromkeys(["case", "op", "type", "reason", "log", "note"], HOSTILE)
    hostile["verdict"] = "crash"
    finding = {"format": 1, "title": HOSTILE, "count": 1, "smallest": hostile, "conditions": []}
    finding |= {"details": [HOSTILE], "rerun": HOSTILE}
    finding["error_map"] = {"rows": 1, "columns": 1, "percent_wrong": [100]}
    finding["error_map"] |= {"row_label": HOSTILE, "column_label": HOSTILE}
    Path("stored/findings/one").mkdir(parents=True)
    Path("stored/findings/one/finding.json").write_text(json.dumps(finding))
    report([hostile], subject={"name": HOSTILE})

    show(page)
    assert page.title() == f"{HOSTILE} · opvet"
    for tab, times in [("Overview", 3), ("Findings", 8), ("Run", 2), ("Cases", 3)]:
        go(page, tab)
        if tab == "Cases":
            matches(page)
        assert page.text_content("#view").count(HOSTILE) >= times
        assert page.locator("img, #view script").count() == 0


def test_what_is_missing_is_said(page):
    report([result("ABS f32 in=1", "pass")], selection={"shard": 0, "shard_count": 2})
    show(page)
    assert "1 of 2 shards missing" in page.inner_text(".problem")


def test_a_file_that_is_cut_short_says_so(browser):
    report([result("ABS f32 in=1", "pass")])
    Path("report.html").write_bytes(Path("report.html").read_bytes()[:-60])
    page = browser.new_page()
    show(page)
    assert "cut short" in page.inner_text(".problem")


def test_light_and_dark(page):
    def brightness():
        colour = page.evaluate("getComputedStyle(document.body).backgroundColor")
        return int(colour.removeprefix("rgb(").split(",")[0])

    report([])
    page.emulate_media(color_scheme="dark")
    show(page)
    assert brightness() < 50
    page.click("#theme")
    assert brightness() > 200
