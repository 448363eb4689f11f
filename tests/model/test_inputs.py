"""Inputs, shapes and signatures, and what is refused."""

import io
from pathlib import Path

import numpy as np
import pytest
from files import TYPE
from nets import Net
from runs import examine


def two_signatures():
    net = Net()
    net.end(net.op("EXP", [net.input(2, 3)]), signature="grow")
    net.begin()
    a, b = net.input(1, 8, shapeSignature=[-1, 8]), net.input(1, 8)
    net.end(net.binary("SUB", net.dense(a, 8), b), signature="mix")
    net.model.signatureDefs[1].inputs.reverse()
    return net.save()


def npy(array):
    stream = io.BytesIO()
    np.save(stream, array)
    return stream.getvalue()


def test_every_signature_is_run_whole():
    run = examine(two_signatures(), "--subject", "builtin")
    assert run.status == 0
    assert [(whole["subgraph"], whole["verdict"]) for whole in run.wholes] == [
        (0, "pass"),
        (1, "pass"),
    ]


@pytest.mark.parametrize("name", ["grow:in0", "hush_1_0"])
@pytest.mark.parametrize(
    "saved", [np.asarray, np.asfortranarray, lambda array: array.astype(">f4")]
)
def test_the_values_of_a_file_reach_the_model(name, saved):
    np.save("x.npy", saved(np.array([[0, 1, 2], [3, 12, 5]], np.float32)))
    run = examine(two_signatures(), "--subject", "builtin", "--input", f"{name}=x.npy")
    assert run.status == 0
    assert f"they reach {np.exp(12):.3g}" in run.stdout


def test_column_major_files_are_transposed():
    net = Net()
    row = net.op("SLICE", [net.input(2, 3), net.ints(0, 0), net.ints(1, 3)], [1, 3])
    np.save("x.npy", np.asfortranarray([[0, 0, 12], [0, 13, 0]], np.float32))
    run = examine(net.end(net.op("EXP", [row])).save(), "--subject", "builtin", "--input", "x.npy")
    assert f"they reach {np.exp(12):.3g}" in run.stdout


@pytest.mark.parametrize("flags", [["--input-shape", "mix:in0=5x8"], ["--input", "mix:in0=x.npy"]])
def test_an_open_size_is_resized(flags):
    np.save("x.npy", np.ones((5, 8), np.float32))
    run = examine(two_signatures(), *flags)
    assert run.status == 0
    assert [node["layer"].count("=5x8") for node in run.nodes[1:]] == [1, 1]
    assert run.wholes[1]["verdict"] == "pass" and run.wholes[1]["outputs"]


def test_shapes_that_the_model_computes_are_followed():
    net = Net()
    x, like = net.input(1, 6, shapeSignature=[-1, 6]), net.input(3, 2, shapeSignature=[-1, 2])
    sizes = net.op("SHAPE", [like], [2], "Shape", TYPE.INT32, outType=TYPE.INT32)
    net.end(net.dense(net.op("RESHAPE", [x, sizes], [3, 2]), 4))
    run = examine(
        net.save(),
        "--subject",
        "builtin",
        "--input-shape",
        "hush_1_0=2,6",
        "--input-shape",
        "hush_1_1=6x2",
    )
    assert run.verdicts == {"pass": 4}
    assert "in=6x2" in run.nodes[2]["layer"]


def test_an_index_out_of_range_is_not_the_subjects_fault():
    net = Net()
    rows = net.op("GATHER", [net.weights(5, 4), net.input(3, type=TYPE.INT32)], [3, 4], "Gather")
    net.end(net.op("NEG", [rows]))
    np.save("x.npy", np.array([0, 99, 1], np.int32))
    run = examine(net.save(), "--subject", "builtin", "--input", "x.npy")
    assert run.status == 0 and run.nodes[0]["verdict"] == "unchecked"


GOOD = npy(np.zeros((2, 3), np.float32))


@pytest.mark.parametrize(
    "contents, message",
    [
        (npy(np.zeros((2, 3))), "astype('float32')"),
        (npy(np.zeros((3, 2), np.float32)), "its shape is 3x2"),
        (npy(np.zeros(6, np.float32)), "another rank"),
        (npy(np.array(["a"])), "not plain numbers"),
        (GOOD[:-1], "holds 23 bytes"),
        (GOOD[:40], "cut short"),
        (b"", "not a .npy"),
        (b"PK\x03\x04", ".npz"),
        (GOOD.replace(b"(2, 3), }" + b" " * 10, b"(999999, 999999), }"), "more than"),
    ],
)
def test_a_bad_file_is_refused(contents, message):
    Path("x.npy").write_bytes(contents)
    run = examine(two_signatures(), "--input", "grow:in0=x.npy")
    assert run.status == 2 and message in run.stderr and "x.npy" in run.stderr
    assert not Path("opvet-out").exists()


@pytest.mark.parametrize(
    "flags, message",
    [
        (["--input", "nobody=x.npy"], "its inputs are 'grow:in0'"),
        (["--input", "x.npy"], "needs NAME="),
        (["--input", "grow:in0=absent.npy"], "No such file"),
        (["--input-shape", "mix:in0=5xa"], "not a shape"),
        (["--input-shape", "mix:in0=99999x99999"], "more than"),
        (["--input-shape", "mix:in0=5x7"], "do not fit"),
        (["--max-error", "-1"], "not a number"),
        (["--plugin", "libx.so"], "--export-cases"),
    ],
)
def test_a_bad_flag_is_refused(flags, message):
    run = examine(two_signatures(), *flags)
    assert run.status == 2 and message in run.stderr


def test_a_truncated_model_is_refused():
    path = Path(two_signatures())
    path.write_bytes(path.read_bytes()[:200])
    run = examine(path)
    assert run.status == 2 and "cannot read the model" in run.stderr
