"""The oracle against NumPy, which computes from the model as the wheel's reader decodes it."""

import itertools

import numpy as np
import pytest
from probe import case_lines, probe
from references import evaluate

CASES_OF_EACH_TYPE = 12
GRAPHS = 300


def sampled_lines():
    lines = case_lines("--exclude", "data=special|[0-9]{6,}[x ]")
    graphs = [line for line in lines if "|" in line]
    sample = {"graphs": graphs[:GRAPHS]} if graphs else {}
    singles = sorted((line for line in lines if "|" not in line), key=lambda x: x.split()[:2])
    for (op, _), group in itertools.groupby(singles, key=lambda line: line.split()[:2]):
        sample.setdefault(op, []).extend(itertools.islice(group, CASES_OF_EACH_TYPE))
    return sample


SAMPLE = sampled_lines()


@pytest.mark.parametrize("op", SAMPLE)
def test_the_oracle_agrees_with_numpy(op):
    shares_alike = []
    for case in probe(SAMPLE[op]):
        results = evaluate(case.model, case.inputs)
        for result, (value, radius) in zip(results, case.estimates, strict=True):
            judged = np.isfinite(radius) & np.isfinite(value)
            error = abs(np.asarray(result, np.float64)[judged] - value[judged])
            float64_noise = 1e-12 * abs(value[judged]) + 1e-300
            assert np.all(error <= radius[judged] * (1 + 1e-9) + float64_noise), case.line
            if value.size:
                shares_alike.append(
                    np.sum(error <= radius[judged] / 1e3 + float64_noise) / value.size
                )
    # Only where the definition leaves a choice may the two be more than float64's rounding apart.
    assert np.mean(shares_alike) > (0.6 if op == "graphs" else 0.75)
