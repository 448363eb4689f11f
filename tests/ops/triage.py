"""Sorts the failures of a run into the known defects, and shows those that none explains.

triage.py SUBJECT RESULTS_FOLDER [FAILURES_TO_SHOW_OF_EACH_KIND]
"""

import json
import sys
from collections import Counter, defaultdict
from pathlib import Path

from defects import all_defects
from probe import probe

BATCH = 500


def triage(subject, folder, defects=None):
    """The count of each verdict, the count of each defect, and the failures left over."""
    verdicts, failures = Counter(), []
    with (Path(folder) / "results.jsonl").open() as lines:
        for result in map(json.loads, lines):
            if "verdict" in result:
                verdicts[result["verdict"]] += 1
                if result["verdict"] not in ("pass", "declined"):
                    failures.append(result)

    defects, counts, unexplained = defects or all_defects(), Counter(), []
    for start in range(0, len(failures), BATCH):
        batch = failures[start : start + BATCH]
        cases = probe([result["case"] for result in batch], model_only=True)
        for result, case in zip(batch, cases, strict=True):
            causes = (d for d in defects if d.explains(subject, result, case.model))
            if cause := next(causes, None):
                counts[cause.title] += 1
            else:
                unexplained.append(result)
    return verdicts, counts, unexplained


def describe(result):
    worst = " ".join(f"{name}={value}" for name, value in result.get("worst", {}).items())
    details = [result.get(name, "") for name in ("reason", "flags", "step", "signal")]
    details += [worst, result.get("log", "").strip()[-160:].replace("\n", " ")]
    return f"  {result['case']}\n    {'; '.join(filter(None, details))}"


def main(subject, folder, shown="3"):
    verdicts, counts, unexplained = triage(subject, folder)
    print(f"{verdicts.total()} cases: {dict(verdicts)}")
    for title, count in counts.most_common():
        print(f"{count:7} {title[:110]}")
    kinds = defaultdict(list)
    for result in unexplained:
        kinds[result["op"], result["case"].split()[1], result["verdict"]].append(result)
    for kind, results in sorted(kinds.items()):
        print(f"UNEXPLAINED {len(results)} {' '.join(kind)}")
        for result in sorted(results, key=lambda result: len(result["case"]))[: int(shown)]:
            print(describe(result))
    return 1 if unexplained else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
