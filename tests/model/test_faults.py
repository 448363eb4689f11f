"""Planted faults are traced to their nodes, and their findings give nothing of the model away."""

import json
import shlex
import xml.etree.ElementTree
from pathlib import Path

import driver
import numpy as np
import pytest
from driver import faulty
from files import TYPE, made, unpacked
from nets import SECRET, Net, transformer
from runs import examine, planted

FAST = ["--no-shrink"]


def test_the_html_and_markdown_reports_show_the_faulty_operator():
    subject = faulty(fault="wrong_value", op="SOFTMAX")
    reports = ["--html", "report.html", "--markdown", "support.md"]
    assert examine(transformer().save(), *subject, *FAST, *reports).status == 1
    table = Path("support.md").read_text()
    assert "| SOFTMAX | **1 wrong** |" in table
    assert "| FULLY_CONNECTED | yes |" in table
    # The page is that of the stored run, which the tests of `report` open in a browser.
    assert driver.opvet("report", "opvet-out", "--html", "stored.html").status == 1
    assert Path("report.html").read_text() == Path("stored.html").read_text()


def nodes_of(run, op):
    return [node["node"] for node in run.nodes if node["op"] == op]


@pytest.mark.parametrize(
    "fault, verdict",
    [
        ("wrong_value", "wrong"),
        ("unwritten", "wrong"),
        ("wrong_shape", "wrong"),
        ("fp16", "imprecise"),
        ("error", "error"),
        ("segfault", "crash"),
        ("hang", "hang"),
    ],
)
def test_only_the_faulty_node_fails(fault, verdict):
    timeout = ["--timeout", 1] if fault == "hang" else []
    run = examine(
        transformer().save(),
        *faulty(fault=fault, op="SOFTMAX"),
        *timeout,
        *FAST,
        "--junit",
        "j.xml",
    )
    assert run.status == 1
    (softmax,) = nodes_of(run, "SOFTMAX")
    assert run.failing == [softmax] and not run.pieces
    assert run.nodes[softmax]["verdict"] == verdict
    assert len(run.findings) == 1 and (run.findings[0] / "model.tflite").exists()
    failed = xml.etree.ElementTree.parse("j.xml").findall(".//testcase[failure]")
    assert failed[0].get("name") == f"subgraph 0 node {softmax}"


def test_a_fault_in_unpacking_weights_is_not_blamed_on_the_layer():
    net = Net()
    net.end(net.dense(net.input(2, 8), 8, np.float16))
    run = examine(net.save(), *faulty(fault="wrong_value", op="DEQUANTIZE"), *FAST)
    assert [node["verdict"] for node in run.nodes] == ["wrong", "pass"]


def test_a_fusion_fault_is_traced_to_its_pair():
    run = examine(transformer().save(), *planted("matrix_add_taken_as_bias"), *FAST)
    assert run.status == 1 and not run.failing
    assert [piece["op"] for piece in run.pieces] == ["FULLY_CONNECTED+ADD"] * 2
    assert run.whole["verdict"] == "wrong" and run.whole["cause"] == "defect"


def test_a_fault_between_distant_nodes_is_found_by_the_search():
    net = Net()
    shared = net.weights(8)
    x = net.binary("MUL", net.dense(net.input(4, 8), 8), shared)
    for _ in range(10):
        x = net.op("TANH", [net.dense(x, 8)])
    net.end(net.dense(net.binary("ADD", x, shared), 8))
    run = examine(net.save(), *planted("shared_constant_freed"), *FAST)
    assert not run.failing
    assert [(piece["piece"], piece["op"]) for piece in run.pieces] == [([1, 22], "MUL+ADD")]
    assert "worst" in run.pieces[0] and len(run.findings) == 1


def test_a_stale_result_shows_in_the_second_invocation():
    run = examine(transformer().save(), *faulty(fault="stale", op="GELU"), *FAST)
    assert run.status == 1 and not run.failing
    assert [(piece["piece"], piece["verdict"]) for piece in run.pieces] == [
        (nodes_of(run, "GELU"), "wrong")
    ]


def test_max_error_fails_a_model_whose_nodes_pass():
    run = examine(transformer().save(), "--max-error", 1e-9)
    assert run.status == 1 and not run.failing
    assert (run.whole["verdict"], run.whole["cause"]) == ("imprecise", "precision")


def test_overflow_in_fp16_is_put_down_to_precision():
    net = Net()
    x = net.dense(net.input(4, 8), 8)
    large = net.binary("MUL", net.binary("MUL", x, net.constant([1000])), net.constant([1000]))
    net.end(net.binary("SUB", large, net.binary("ADD", large, x)))
    run = examine(net.save(), "--subject", "gpu")
    assert run.status == 1 and not run.failing
    assert (run.whole["cause"], run.whole["first_beyond_fp16"]) == ("precision", 2)
    assert run.nodes[2]["verdict"] != "pass" or run.nodes[2]["open_elements"] > 0
    assert len(run.pieces) == 1


def private_model():
    net = Net()

    def scaled(id, scale):
        net.graph.tensors[id].quantization = made(
            "QuantizationParameters", scale=[scale], zeroPoint=[7]
        )
        return id

    x = scaled(net.op("QUANTIZE", [net.dense(net.input(6, 8), 8)], type=TYPE.INT8), 0.0123457)
    net.end(net.dense(net.op("DEQUANTIZE", [x]), 8))
    np.save("x.npy", net.random.normal(size=(6, 8)).astype(np.float32))
    return net.save(f"{SECRET}.tflite")


def secrets(path):
    model = unpacked(Path(path).read_bytes())
    arrays = [buffer.data.tobytes() for buffer in model.buffers[1:]] + [np.load("x.npy").tobytes()]
    return [
        SECRET.encode(),
        np.float32(0.0123457).tobytes(),
        b"0.01234",
        *(array[:8] for array in arrays),
    ]


def everything_in(folders):
    return b"".join(file.read_bytes() for folder in folders for file in folder.iterdir())


@pytest.mark.parametrize(
    "subject",
    [
        faulty(fault="wrong_value", op="FULLY_CONNECTED"),
        planted("quantize_pair_elided"),
        ["--max-error", 1e-12],
    ],
)
def test_findings_hold_nothing_of_the_model_and_fail_again(subject):
    path = private_model()
    run = examine(path, "--input", "x.npy", *subject, *FAST)
    assert run.status == 1 and run.findings and "still fails" in run.stdout
    written = everything_in(run.findings)
    assert not [secret for secret in secrets(path) if secret in written]
    rerun = json.loads((run.findings[0] / "finding.json").read_text())["rerun"]
    assert driver.opvet(*shlex.split(rerun)[1:]).status == 1


def test_keep_weights_keeps_them():
    path = private_model()
    run = examine(
        path,
        "--input",
        "x.npy",
        *faulty(fault="wrong_value", op="FULLY_CONNECTED"),
        "--keep-weights",
    )
    assert len([secret for secret in secrets(path) if secret in everything_in(run.findings)]) == 3
    assert run.nodes[0]["name"].startswith(SECRET)


def test_a_reproducer_that_does_not_fail_says_so():
    net = Net()
    x = net.binary("MUL", net.dense(net.input(8, 64), 8), net.constant([1e7]))
    run = examine(net.end(net.op("SIN", [x])).save(), "--subject", "builtin", "--max-error", 0.3)
    assert run.status == 1 and "It does not fail" in run.stdout
    assert "It does not fail" in (run.findings[0] / "report.md").read_text()
