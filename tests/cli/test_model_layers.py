"""`opvet model --export-cases` and `opvet bench --model`."""

import subprocess
from pathlib import Path

import pytest
from driver import BUILD, DEPS, faulty, opvet

CONV = "CONV_2D f32 in=1x6x6x4 out_c=4 kernel=3x3 pad=same weights=f16"
NETWORK = CONV + " | RELU f32 in=@0 | LOGISTIC f32 in=@1 | RELU f32 in=@2"
LAYERS = [CONV, "RELU f32 in=1x6x6x4", "LOGISTIC f32 in=1x6x6x4"]
WHOLE = "subgraph 0 whole"


def model_of(line):
    run = opvet("check", "--case", line, "--dump_model_dir", "dumped")
    assert run.status == 0, run.stdout + run.stderr
    (path,) = Path("dumped").glob("*.tflite")
    return path


def bench(path, *arguments):
    run = opvet("bench", "--max-time", 0.001, "--model", path, *arguments)
    return run, {result["case"]: result for result in run.results}


def exported():
    lines = (line.split("#")[0].strip() for line in Path("layers.txt").read_text().splitlines())
    return list(filter(None, lines))


def test_distinct_layers_are_exported_once_and_can_be_checked():
    run = opvet("model", model_of(NETWORK), "--export-cases", "layers.txt")
    assert (run.status, exported()) == (0, LAYERS)
    assert "RELU f32 in=1x6x6x4  # 2 nodes" in Path("layers.txt").read_text()
    assert opvet("check", "--cases", "layers.txt").by_case == dict.fromkeys(LAYERS, "pass")


def test_the_export_has_the_shapes_of_the_run_and_replaces_only_its_own_file():
    path = model_of("RELU f32 in=2x3 resize=0,0,4")
    for _ in range(2):
        opvet("model", path, "--input-shape", "t0=5x3", "--export-cases", "layers.txt")
    assert exported() == ["RELU f32 in=5x3"]
    Path("notes.txt").write_text("mine")
    run = opvet("model", path, "--export-cases", "notes.txt")
    assert (run.status, Path("notes.txt").read_text()) == (2, "mine")


def test_nodes_without_a_line_are_named_and_the_models_names_are_not():
    opvet("model", DEPS / "models/okay_nabu.tflite", "--export-cases", "layers.txt")
    text = Path("layers.txt").read_text()
    assert "# No line for subgraph 0 node 0, CALL_ONCE: " in text and "stream" not in text
    command = [BUILD / "opvet", "list", "--lines", "--cases", "layers.txt"]
    assert subprocess.check_output(command, text=True).splitlines() == exported() != []


def test_a_model_is_timed_whole_and_by_layer():
    run, rows = bench(model_of(NETWORK))
    assert (run.status, list(rows)) == (0, [WHOLE, *LAYERS])
    assert all(row["verdict"] == "pass" and row["median_ns"] > 0 for row in rows.values())
    assert [place["node"] for place in rows[LAYERS[1]]["model_nodes"]] == [3, 5]
    operations = {case: row["gflops"] * row["median_ns"] for case, row in rows.items()}
    assert operations[WHOLE] == pytest.approx(operations[CONV] + 3 * 144)
    assert "add up to" in run.stdout and "for 4 nodes" in run.stdout


def test_a_resized_model_is_timed_at_its_new_shape():
    run, rows = bench(model_of("RELU f32 in=2x3 resize=0,0,4"), "--input-shape", "t0=5x3")
    assert (run.status, list(rows)) == (0, [WHOLE, "RELU f32 in=5x3"])
    assert rows[WHOLE]["gflops"] * rows[WHOLE]["median_ns"] == pytest.approx(15)


@pytest.mark.parametrize(
    ("options", "verdict", "status"),
    [
        ({"fault": "wrong_value", "op": "LOGISTIC"}, "wrong", 1),
        ({"fault": "unwritten", "op": "LOGISTIC", "after_invocations": 5}, "wrong", 1),
        ({"decline": "LOGISTIC"}, "declined", 0),
    ],
)
def test_a_model_that_is_wrong_or_falls_back_gets_no_time(options, verdict, status):
    run, rows = bench(model_of("RELU f32 in=4x9 | LOGISTIC f32 in=@0"), *faulty(**options))
    assert (run.status, rows[WHOLE]["verdict"]) == (status, verdict)
    assert [case for case, row in rows.items() if "median_ns" in row] == ["RELU f32 in=4x9"]
    assert ("--model dumped/" in run.stdout) == (status == 1)


@pytest.mark.parametrize("after_invocations", [0, 5])
def test_a_model_that_wedges_the_device_ends_the_benchmark_or_is_recovered(after_invocations):
    path = model_of("RELU f32 in=4x9 | LOGISTIC f32 in=@0")
    when = {"op": "LOGISTIC", "after_invocations": after_invocations}
    device = faulty(fault="abort", wedge_file="wedged", **when)
    run, rows = bench(path, *device)
    assert (run.status, "error" in run.verdicts) == (2, False)
    assert f"wedged since the case '{WHOLE}'" in run.stderr
    Path("wedged").unlink()
    run, rows = bench(path, *device, "--recover", "rm wedged")
    assert (run.status, [row["verdict"] for row in rows.values()]) == (
        1,
        ["crash", "pass", "crash"],
    )


def test_a_stateful_model_gets_no_time_as_a_whole():
    run, rows = bench(DEPS / "models/okay_nabu.tflite", "--subject", "builtin", "--op", "LOGISTIC")
    assert (run.status, rows[WHOLE]["verdict"]) == (0, "unchecked")
    assert [row["op"] for row in rows.values() if "median_ns" in row] == ["LOGISTIC"]
    assert "it has no case line" in rows["subgraph 0 node 0"]["reason"]
