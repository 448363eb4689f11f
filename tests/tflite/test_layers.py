"""Which of a model's nodes the oracle covers, and the case lines that rebuild them."""

import collections
import subprocess

import numpy as np
import pytest
from files import OP, PUBLISHED, TYPE, made, one_node, packed, rows, tensor, with_options
from paths import BUILD


def test_generated_cases_come_back_from_their_models_unchanged():
    results = rows("round-trip", "23")
    assert [row for row in results if row[0] == "changed"] == []
    assert len(results) > 4000
    # Their shapes follow from drawn values, or their cases compute an input that is no operand.
    no_line = {"WHERE", "UNIQUE", "SEGMENT_SUM", "LSTM"}
    lone = [row for row in results if "|" not in row[1] and row[1].split()[0] not in no_line]
    missed = [row for row in lone if row[0] != "same" and "weights_fed" not in row[1]]
    # Which of many joined inputs are constant is up to the seed.
    assert {row[1].split()[0] for row in missed} <= {"CONCATENATION", "PACK"} and len(missed) < 5
    graphs = collections.Counter(row[0] for row in results if "|" in row[1])
    assert graphs["no line"] < 0.05 * graphs["same"]


@pytest.mark.parametrize("path", PUBLISHED, ids=lambda path: path.stem)
def test_published_layers_are_covered_and_have_lines(path):
    stateful = {"CALL_ONCE", "VAR_HANDLE", "READ_VARIABLE", "ASSIGN_VARIABLE"}
    for name, reason, line, obstacle in rows("layers", path):
        if name in stateful or not name.isupper():
            assert reason == obstacle == "the oracle does not know this operator"
        else:
            assert (reason, obstacle) == ("", "")
            assert line.split(" | ")[-1].startswith(name + " ")


def scaled(shape, scale, kind=TYPE.INT8, zero=0):
    scales = made("QuantizationParameters", scale=[scale], zeroPoint=[zero])
    return tensor(shape, type=kind, quantization=scales)


def layer(bias_scale=0.125, depth=4, **options):
    inputs = [
        scaled([2, 4], 0.5),
        (scaled([3, depth], 0.25), np.ones((3, depth), np.int8)),
        (scaled([3], bias_scale, TYPE.INT32), np.ones(3, np.int32)),
    ]
    output = scaled([8 // depth, 3], 1)
    return one_node(
        OP.FULLY_CONNECTED, inputs, output, **with_options("FullyConnectedOptions", **options)
    )


def test_a_line_has_the_layers_options_and_the_schemas_defaults(tmp_path):
    assert rows("layers", layer(fusedActivationFunction=3), tmp_path)[0][2] == (
        "FULLY_CONNECTED i8 in=2x4 out_c=3 act=relu6"
    )
    weights = (tensor([5, 3, 2, 4]), np.ones(120, np.float32))
    options = with_options("Conv2DOptions", strideH=2, strideW=1)
    model = one_node(OP.CONV_2D, [tensor([1, 8, 8, 4]), weights], tensor([1, 4, 8, 5]), **options)
    assert rows("layers", model, tmp_path)[0][2] == (
        "CONV_2D f32 in=1x8x8x4 out_c=5 kernel=3x2 stride=2x1 pad=same bias=omitted"
    )


def floats(count):
    return [tensor([2, 3]) for _ in range(count)]


@pytest.mark.parametrize(
    ("model", "reason"),
    [
        (one_node(OP.ADD, floats(1), tensor([2, 3])), "no ADD for these operands: f32 -> f32"),
        (one_node(OP.ADD, floats(3), tensor([2, 3])), "f32, f32, f32 -> f32"),
        (one_node(OP.ADD, floats(2), scaled([2, 3], 1)), "f32, f32 -> quantised i8"),
        (one_node(OP.ADD, floats(2), tensor([3, 2])), "the shape 2x3, not 3x2"),
        (
            one_node(OP.ADD, floats(2), tensor([2, 3]), **with_options("GatherOptions", axis=1)),
            "another operator's",
        ),
        (one_node(OP.CONV_2D, floats(2), tensor([2, 3])), "`stride` is out of range"),
        (one_node(OP.RELU, [scaled([2], 0)], scaled([2], 1)), "the scale 0"),
        (one_node(OP.RELU, [scaled([2], 1, zero=200)], scaled([2], 1)), "the zero point 200"),
        (one_node(OP.SQUEEZE, [scaled([2], 2)], scaled([2], 1)), "operands of one scale"),
        (
            one_node(OP.TILE, [tensor([2]), tensor([1], type=TYPE.INT32)], tensor([4])),
            "must be known",
        ),
        (layer(bias_scale=1), "its bias's scale"),
        (layer(weightsFormat=1), "field 1 of its options"),
        (layer(fusedActivationFunction=9), "`act` is out of range"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_node_that_does_not_fit_its_operator_is_kept_from_the_oracle(tmp_path, model, reason):
    ((_, given, line, obstacle),) = rows("layers", model, tmp_path)
    assert reason in given and (line, obstacle) == ("", given)


@pytest.mark.parametrize(
    ("model", "obstacle"),
    [
        (layer(depth=2), "not made of whole axes"),
        (
            one_node(OP.CONCATENATION, floats(11), tensor([22, 3])),
            "at most 10 inputs",
        ),
        (
            one_node(
                OP.ADD_N, [*floats(2), (tensor([2, 3]), np.ones(6, np.float32))], tensor([2, 3])
            ),
            "no line gives ADD_N a constant for input 2",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_covered_layer_that_no_line_can_give_is_reported(tmp_path, model, obstacle):
    ((_, reason, line, given),) = rows("layers", model, tmp_path)
    assert (reason, line) == ("", "") and obstacle in given


@pytest.mark.parametrize(
    "model",
    [
        one_node(OP.BITCAST, [tensor([2])], tensor([2], type=TYPE.STRING)),
        one_node(OP.TILE, [tensor([2]), tensor([1], type=TYPE.RESOURCE)], tensor([4])),
    ],
)
def test_no_shape_is_worked_out_from_a_type_without_a_size(tmp_path, model):
    (tmp_path / "model").write_bytes(packed(model))
    command = [BUILD / "fuzz_test", "run", "model", tmp_path / "model"]
    assert subprocess.check_output(command) == b"taken\n"
