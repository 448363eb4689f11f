"""Every field of every covered operator's options table takes more than one value.

The fields are those of the wheel's schema, so one that opvet does not declare is noticed too.
"""

from collections import defaultdict

from probe import case_lines, probe

CASES_OF_EACH_TYPE = 30

# Fields that have one legal value, with the reason.
FIXED = {
    ("L2_NORMALIZATION", "fusedActivationFunction"): "the runtime refuses any activation",
    ("FULLY_CONNECTED", "weightsFormat"): "the shuffled form, from uint8 to int16, is not covered",
    ("FULLY_CONNECTED", "quantSpec"): "it is for 2-bit weights, which are not covered",
    **{
        ("LSTM", option): "only the basic kernel is covered, which has one form"
        for option in (
            "kernelType",
            "fusedActivationFunction",
            "cellClip",
            "projClip",
            "asymmetricQuantizeInputs",
        )
    },
}


def test_every_option_is_varied():
    counts = defaultdict(int)
    sample = []
    for line in case_lines("--exclude", r"^SCALE|\||[0-9]{6,}[x ]"):
        key = tuple(line.split()[:2])
        counts[key] += 1
        if counts[key] <= CASES_OF_EACH_TYPE:
            sample.append(line)

    seen = defaultdict(set)
    for case in probe(sample, model_only=True):
        op = case.line.split()[0]
        node = next(node for node in case.model.nodes if node.op == op)
        for name, value in vars(node.options).items() if node.options else ():
            seen[op, name].add(str(value))
    assert len(seen) > 20
    assert {option for option, values in seen.items() if len(values) == 1} == set(FIXED)
