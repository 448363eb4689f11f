"""No false alarm, and nothing passes that was not checked."""

import subprocess
from pathlib import Path

import numpy as np
import pytest
from driver import faulty, opvet
from files import TYPE, unpacked
from nets import Net, transformer
from paths import DEPS
from runs import examine, published

RECIPES = ["dynamic_wi8_afp32", "static_wi8_ai8", "static_wi8_ai16", "weight_only_wi8_afp32"]


def assert_clean(run):
    assert run.status == 0, run.stdout + run.stderr
    assert all(node["reference"] == "oracle" for node in run.nodes if node["verdict"] == "pass")
    assert not run.findings


@pytest.mark.parametrize(
    "name, subject",
    [
        ("pose_landmark_full", "xnnpack"),
        ("face_detection_full_range_sparse", "xnnpack"),
        ("face_detection_short_range", "builtin"),
        ("hand_recrop", "reference"),
    ],
)
def test_published_models_pass_node_by_node(name, subject):
    run = examine(published(name), "--subject", subject)
    assert_clean(run)
    assert run.header["command"] == "model"
    assert len(run.nodes) == len(unpacked(published(name).read_bytes()).subgraphs[0].operators)
    assert {node["verdict"] for node in run.nodes if node["delegated"]} == {"pass"}
    assert run.whole["verdict"] == "pass"
    assert 0 < max(output["error"] for output in run.whole["outputs"]) < 1e-3
    work = [
        sum(node["work"] for node in run.nodes if node["delegated"] == d) for d in (True, False)
    ]
    assert work[0] / sum(work) == pytest.approx(run.whole["delegated_work"])


@pytest.mark.parametrize("masked", [-1e4, np.finfo(np.float32).min, -np.inf])
def test_a_transformer_passes_however_it_masks(masked):
    path = transformer(masked=masked).save()
    for subject in ("xnnpack", "builtin", "reference"):
        run = examine(path, "--subject", subject)
        assert_clean(run)
        assert run.whole["verdict"] == "pass"


def test_quantised_variants_pass():
    script = Path(__file__).with_name("quantize.py")
    for source in (transformer().save(), published("hand_recrop")):
        subprocess.run(
            [DEPS / "quantizer/bin/python", "-B", script, source, ".", *RECIPES], check=True
        )
        for recipe in RECIPES:
            for subject in ["builtin"] + ["xnnpack"] * ("ai16" not in recipe):
                run = examine(f"{Path(source).stem}.{recipe}.tflite", "--subject", subject)
                assert_clean(run)
                assert run.whole["verdict"] == "pass" and run.verdicts["pass"] > 10


def test_a_stateful_model_gets_its_state_from_the_builtin_kernels():
    run = examine(published("okay_nabu"))
    assert_clean(run)
    assert {node["subgraph"] for node in run.nodes} == {0, 1}
    reads = [node for node in run.nodes if node["op"] == "READ_VARIABLE"]
    assert reads and all(
        node["reference"] == "builtin" and node["verdict"] != "pass" for node in reads
    )
    assert {node["verdict"] for node in run.nodes if node["op"] == "CONV_2D"} == {"pass"}
    assert run.whole["verdict"] == "pass"


def test_nodes_around_an_unknown_custom_operator_are_still_judged():
    net = Net()
    net.end(net.dense(net.op("Mystery", [net.dense(net.input(2, 8), 8)]), 4))
    run = examine(net.save(), "--junit", "junit.xml")
    assert_clean(run)
    assert [node["verdict"] for node in run.nodes] == ["pass", "declined", "pass"]
    assert run.nodes[1]["reference"] == "seeded"
    assert run.whole["verdict"] == "unchecked"
    assert 'skipped="2"' in Path("junit.xml").read_text()


def test_a_custom_operator_that_only_the_subject_runs_is_not_a_pass():
    run = examine(published("selfie_segmentation"))
    assert_clean(run)
    (custom,) = [node for node in run.nodes if node["op"] == "Convolution2DTransposeBias"]
    assert (custom["verdict"], custom["reference"], custom["delegated"]) == (
        "unchecked",
        "subject",
        True,
    )
    assert run.whole["verdict"] == "unchecked"


def loop():
    """Doubles a tensor three times."""
    net = Net()
    main = net.graph
    start = [net.constant([0], np.int32), net.dense(net.input(2, 8), 8)]
    count = net.op(
        "WHILE", start, table="While", type=TYPE.INT32, condSubgraphIndex=1, bodySubgraphIndex=2
    )
    main.operators[-1].outputs.append(net.add([2, 8]))
    net.end(count + 1)
    net.begin()
    count, _ = net.input(1, type=TYPE.INT32), net.input(2, 8)
    net.end(net.op("LESS", [count, net.ints(3)], type=TYPE.BOOL))
    net.begin()
    count, x = net.input(1, type=TYPE.INT32), net.input(2, 8)
    net.end(
        net.op("ADD", [count, net.ints(1)], table="Add", type=TYPE.INT32), net.binary("ADD", x, x)
    )
    return net.save()


def test_a_loop_is_compared_with_the_builtin_kernels_and_its_body_is_judged():
    run = examine(loop(), "--subject", "builtin")
    assert_clean(run)
    verdicts = [
        (node["subgraph"], node["op"], node["verdict"], node["reference"]) for node in run.nodes
    ]
    assert verdicts[1:] == [
        (0, "WHILE", "unchecked", "builtin"),
        (1, "LESS", "pass", "oracle"),
        (2, "ADD", "pass", "oracle"),
        (2, "ADD", "pass", "oracle"),
    ]
    assert [whole["verdict"] for whole in run.wholes] == ["pass"]


def test_a_fallback_has_its_partitions_limit_and_share():
    net = Net()
    x = net.dense(net.input(4, 16), 16)
    x = net.op("CUMSUM", [x, net.constant(1, np.int32)], table="Cumsum")
    x = net.reshape(net.dense(x, 16), 1, 4, 4, 4)
    x = net.op(
        "DEPTHWISE_CONV_2D",
        [x, net.weights(1, 1, 1, 4), net.weights(4)],
        table="DepthwiseConv2D",
        strideW=1,
        strideH=1,
        depthMultiplier=1,
        fusedActivationFunction=4,
    )
    run = examine(net.end(x).save())
    assert_clean(run)
    assert [node.get("partition") for node in run.nodes] == [0, None, 1, 1, None]
    assert run.nodes[1]["reason"] == "probable limit: the operator"
    assert run.nodes[4]["reason"] == "probable limit: act=tanh"
    assert run.nodes[4]["note"].startswith("the kernel that it falls back on is wrong")
    assert [node["work"] for node in run.nodes] == [1024, 64, 1024, 64, 64]
    assert run.whole["partitions"] == 2
    assert run.whole["delegated_work"] == pytest.approx((2 * 1024 + 64) / (2 * 1024 + 3 * 64))
    assert "takes 3 of 5 nodes, in 2 partitions" in run.stdout
    assert examine("net.tflite", "--require-full-delegation").status == 1
    assert opvet("report", "opvet-out").status == 1


def test_a_subject_that_takes_nothing_fails_the_run():
    run = examine(transformer().save(), *faulty(decline="all"))
    assert run.status == 1 and "ran none" in run.stderr
    assert set(run.verdicts) == {"declined"}


def test_the_classic_runtime_runs_models_too():
    runtime = DEPS / "classic/pymicro_wakeword/lib/libtensorflowlite_c.so"
    run = examine(published("face_detection_short_range"), "--runtime", runtime)
    assert_clean(run)
    assert run.whole["verdict"] == "pass" and run.whole["partitions"] == 1
