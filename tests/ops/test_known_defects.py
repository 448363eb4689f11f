"""No false alarm: every failure of a real subject is a known defect, and each of those shows.

OPVET_ALL_EXAMPLES=1 runs the examples of all GPU and NPU defects, in place of every sixth.
"""

import json
import os
import subprocess

import pytest
from defects import AVX2, AVX512, CPU, ISA_LIMIT, all_defects
from findings_page import PAGE, page
from paths import BUILD
from triage import describe, triage

SAMPLES = {
    "xnnpack": ["--shard", "0/2"],
    "builtin": ["--shard", "0/7"],
    "reference": ["--shard", "1/7"],
    "gpu": ["--mode", "smoke", "--shard", "0/2"],
    "npu": ["--mode", "smoke", "--shard", "0/2"],
}


def check(subject, folder, *flags):
    command = [BUILD / "opvet", "check", "--subject", subject, "--out", folder, "--no-shrink"]
    run = subprocess.run([*command, *flags], capture_output=True, text=True)
    assert run.returncode in (0, 1), run.stderr
    return [json.loads(line) for line in (folder / "results.jsonl").open()][1:]


@pytest.mark.parametrize("subject", SAMPLES)
def test_every_failure_is_a_known_defect(subject, tmp_path):
    results = check(subject, tmp_path, *SAMPLES[subject])
    _, _, unexplained = triage(subject, tmp_path)
    assert not unexplained, "\n".join(map(describe, unexplained))
    passed = {r["op"] for r in results if r["verdict"] == "pass" and "+" not in r["op"]}
    assert len(passed) >= (125 if subject == "builtin" else 15)


def repeatable_defects(subject):
    # One that can be unstable depends on stray memory, so its example may pass by chance.
    defects = [
        d
        for d in all_defects()
        if d.subjects[0] == subject and "unstable" not in d.verdicts and d.kernels != AVX512
    ]
    if subject in CPU or os.environ.get("OPVET_ALL_EXAMPLES"):
        return defects
    # An accelerator compiles each example twice, in a fresh worker, so all of them take a minute.
    return [d for d in defects if d.verdicts != ("hang",)][::6]


def flags_of(defect):
    return defect.flags + ("--timeout", "3") * (defect.verdicts[0] == "hang")


@pytest.mark.parametrize("subject", SAMPLES)
def test_each_defect_shows_with_its_example(subject, tmp_path, monkeypatch):
    monkeypatch.setenv(ISA_LIMIT, AVX2)  # The kernels that every machine has.
    defects = repeatable_defects(subject)
    for flags in set(map(flags_of, defects)):
        chosen = [defect for defect in defects if flags_of(defect) == flags]
        cases = [word for defect in chosen for word in ("--case", defect.example)]
        check(subject, tmp_path, *flags, *cases)
        shown = [d.title for d in chosen if triage(subject, tmp_path, [d])[1]]
        assert shown == [defect.title for defect in chosen]


def test_the_page_of_findings_is_current():
    assert PAGE.read_text() == page(), "run tests/ops/findings_page.py"
