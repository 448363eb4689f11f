"""Runs the commands that the docs show.

A page's `sh` blocks run as one script, in a folder with links to the checkout's. A command with the
comment `exits N` runs as written and must end with that status. Others must end with 0, but `check`
and `bench` are cut short, so they and the reports on them may also end with 1.

A `console` block is for what needs a reader's own files or machines. It is not run, but the flags
that it gives opvet must exist.
"""

import functools
import os
import re
import subprocess
from pathlib import Path

import pytest
from paths import BUILD, DEPS, ROOT

PAGES = [*ROOT.glob("README.md"), *sorted(ROOT.glob("docs/*.md"))]

# These stand in for the programs, and cut their long jobs short.
PRELUDE = """
[[ -z $AS_WRITTEN ]] || exec "$program" "$@"
unless_given() { [[ " ${given[*]}" == *" $1"* ]] || more+=("$@"); }
given=("$@") more=()
"""
STAND_INS = {
    "opvet": """
        case $1 in
          check) unless_given --time-budget 0.5 ;;
          bench) unless_given --time-budget 0.5; unless_given --max-time 0.05 ;;
          report | diff) ;;
          *) exec "$program" "$@" ;;
        esac
        "$program" "$@" "${more[@]}" || (($? == 1))
    """,
    "op_compat_test": """
        unless_given --mode smoke
        GTEST_FILTER='A*.f32' exec "$program" "$@" "${more[@]}"
    """,
}
OTHER_MACHINES = re.compile(r"\b(ssh|scp|adb|parallel|curl|wget|sudo|pip)\b")


def blocks(page, tag):
    found = re.findall(rf"^ *```{tag}\n(.*?)^ *```$", page.read_text(), re.M | re.S)
    return "".join(found).replace("\\\n", "")


def pages_with(tag):
    return [pytest.param(page, id=page.stem) for page in PAGES if blocks(page, tag)]


def write_program(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(text)
    path.chmod(0o755)


def run_script(script):
    assert not OTHER_MACHINES.search(script), "this belongs in a console block"
    Path(".deps").symlink_to(DEPS)
    for name in ("examples", "include", "tests"):
        Path(name).symlink_to(ROOT / name)
    for name, lines in STAND_INS.items():
        script_text = f"#!/bin/bash\nprogram='{BUILD / name}'{PRELUDE}{lines}"
        write_program(Path("build", name), script_text)
    for name in ("scripts/setup", "scripts/build"):
        write_program(Path(name), "#!/bin/sh\n")
    Path("scripts/run").symlink_to("../build/opvet")
    for built in BUILD.iterdir():
        if built.name not in STAND_INS:
            Path("build", built.name).symlink_to(built)
    script = re.sub(
        r"^(.*\S) +#.*\bexits (\d).*$",
        r"s=0; AS_WRITTEN=1 \1 || s=$?; test $s = \2",
        script,
        flags=re.M,
    )
    return subprocess.run(
        ["bash", "-exc", script],
        env={**os.environ, "PATH": f"{Path.cwd()}/build:{os.environ['PATH']}"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


@functools.cache
def flags_of(command):
    text = subprocess.check_output([BUILD / "opvet", command, "--help"], text=True)
    return set(re.findall(r"--[\w-]+", text.replace("_", "-")))


@pytest.mark.parametrize("page", pages_with("sh"))
def test_commands_run(page):
    run = run_script(blocks(page, "sh"))
    assert run.returncode == 0, run.stdout[-4000:]


@pytest.mark.parametrize(
    "script", ["opvet check --op NONE\ntrue", "opvet --version # exits 1\ntrue"]
)
def test_a_wrong_status_is_noticed(script):
    assert run_script(script).returncode != 0


@pytest.mark.parametrize("page", pages_with("console"))
def test_flags_exist(page):
    calls = re.findall(r"^ *\$ (?:\S*opvet|scripts/run) (\w+)(.*)", blocks(page, "console"), re.M)
    for command, rest in calls:
        own = re.sub(r"""'.*?'|".*?"| [#|&].*""", "", rest)
        assert set(re.findall(r"(?<= )--[\w-]+", own.replace("_", "-"))) <= flags_of(command)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_no_command_escapes(page):
    text = page.read_text()
    assert not re.search(r"^ *```(bash|shell)$", text, re.M), "tag it sh or console"
    prose = re.sub(r"^ *```.*?^ *```$", "", text, flags=re.M | re.S)
    assert not re.findall(r"^ {4,}(?:\$ )?(?:scripts/|build/|opvet \w+ --).*", prose, re.M)
