#!/usr/bin/env python3
"""Times the HTML report of a run: writing it, opening it in Chromium, and searching it."""

import argparse
import itertools
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def resize(results: Path, count: int, folder: Path) -> None:
    """Cuts the run to `count` cases, or repeats it with other seeds."""
    header, *lines = results.read_text().splitlines(keepends=True)
    rounds = (
        line.replace(" seed=", f" seed={turn or ''}") for turn in range(count) for line in lines
    )
    with (folder / "results.jsonl").open("w") as file:
        file.write(header)
        file.writelines(itertools.islice(rounds, count))


def write_report(folder: Path) -> Path:
    report = folder / "report.html"
    command: list[str | Path] = [ROOT / "build/opvet", "report", folder, "--html", report]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    usage = os.wait4(process.pid, 0)[2]
    print(
        f"  written in {usage.ru_utime + usage.ru_stime:.1f} CPU s and "
        f"{usage.ru_maxrss / 1024:.0f} MiB; {report.stat().st_size / 1e6:.1f} MB"
    )
    return report


def browse(report: Path) -> None:
    sys.path.append(str(ROOT / ".deps/browser"))
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page()
        page.set_default_timeout(600_000)
        session = browser.new_browser_cdp_session()

        def cpu_seconds() -> float:
            processes = session.send("SystemInfo.getProcessInfo")["processInfo"]
            return sum(process["cpuTime"] for process in processes)

        def settle() -> None:
            before = -1.0
            while (now := cpu_seconds()) > before + 0.02:
                before = now
                time.sleep(1)

        def step(name: str, act: Callable[[], object], sign: str) -> None:
            settle()
            wall, cpu = time.monotonic(), cpu_seconds()
            act()
            page.wait_for_selector(sign)
            print(f"  {name}: {time.monotonic() - wall:.2f} s, {cpu_seconds() - cpu:.2f} CPU s")

        counted = "#matches:has-text(' of ')"
        page.set_content("<p>The browser's own start is not the report's.")
        page.screenshot()
        step("opened", lambda: page.goto(report.as_uri()), ".support")
        step("first search", lambda: page.goto(report.as_uri() + "#cases?q=pad%3Dsame"), counted)
        step("next search", lambda: page.fill(".search", "act=relu6 -const"), counted)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="of a run of `opvet check`")
    parser.add_argument("counts", type=int, nargs="*", default=[100_000, 1_000_000])
    arguments = parser.parse_args()
    for count in arguments.counts:
        print(f"{count:,} cases")
        with tempfile.TemporaryDirectory() as folder:
            resize(arguments.folder / "results.jsonl", count, Path(folder))
            browse(write_report(Path(folder)))


if __name__ == "__main__":
    main()
