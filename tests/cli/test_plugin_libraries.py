"""Real kernel libraries: each failure is a known defect, and each known defect still shows."""

import pytest
from driver import BUILD, QEMU, RESULTS, ROOT, opvet
from plugin_defects import DEFECTS
from triage import triage

LAYERS = ["--op", "CONV_2D", "--op", "MAX_POOL_2D", "--op", "AVERAGE_POOL_2D"]


def plugin(name):
    if name.startswith("neon"):
        return [*QEMU, "--plugin", BUILD / f"aarch64/lib{name}_plugin.so"]
    return ["--plugin", BUILD / f"lib{name}_plugin.so"]


def found_by_check(name, *selection, least_passes):
    run = opvet("check", *plugin(name), *selection)
    _, counts, unexplained = triage(name, RESULTS.parent, DEFECTS)
    assert unexplained == []
    assert run.verdicts["pass"] >= least_passes, run.stderr
    return set(counts)


def test_the_shader_passes_every_scale_case():
    run = opvet("check", *plugin("gles"), "--op", "SCALE")
    assert (run.status, set(run.verdicts)) == (0, {"pass"})
    assert run.header["subject"]["adapter"]


def test_gcscale_raises_no_false_alarm():
    found_by_check("gcscale", "--op", "SCALE", "--type", "f16", least_passes=30)


def test_opencv_raises_no_false_alarm():
    assert found_by_check("opencv", "--op", "SCALE", least_passes=500)


@pytest.mark.parametrize(
    ("name", "title"),
    [
        ("neon20", "Shrinking by area copies the first plane to all"),
        ("neon24", "Shrinking by area crashes"),
    ],
)
def test_check_finds_the_area_defects_unaided(name, title):
    half = ["--filter", r"^SCALE u8.*seed=\d*[02468]$|seed=\d*0$"]
    assert title in found_by_check(name, "--op", "SCALE", *half, least_passes=200)


@pytest.mark.parametrize("name", ["neon20", "neon24"])
def test_neon_layers_raise_no_false_alarm(name):
    found_by_check(name, *LAYERS, "--filter", r"^[^|]*seed=\d*[05]0$", least_passes=20)


def test_opencl_raises_no_false_alarm(monkeypatch, tmp_path):
    monkeypatch.setenv("POCL_CACHE_DIR", str(tmp_path))
    lines = [
        "SCALE u8 in=2x9x13x3 factor_y=2.3 factor_x=0.7 policy=bilinear",
        "SCALE u8 in=1x2x9x13 layout=nchw factor_x=1.7 policy=bilinear border=constant plain=on",
        "SCALE i16 in=1x9x13x5 factor_y=0.6 sampling=top_left align_corners=on",
        "SCALE f32 in=1x2x9x13 layout=nchw factor_y=2 factor_x=3 policy=area",
        "CONV_2D f32 in=1x7x9x4 out_c=5 kernel=2x3 stride=2x1 pad=same act=relu",
        "MAX_POOL_2D i8 in=1x7x9x5 kernel=3x2 stride=2x2 pad=same",
    ]
    selection = [word for line in lines for word in ("--case", line)]
    found_by_check("opencl", *selection, least_passes=len(lines))


@pytest.mark.parametrize("name", sorted({defect.subjects[0] for defect in DEFECTS}))
def test_each_defect_shows_and_is_documented(name):
    defects = [defect for defect in DEFECTS if name in defect.subjects]
    selection = [word for defect in defects for word in ("--case", defect.example)]
    assert found_by_check(name, *selection, least_passes=0) == {d.title for d in defects}
    page = (ROOT / "docs/plugins-findings.md").read_text()
    assert all(defect.title in page and defect.example in page for defect in defects)


def test_bench_times_a_plugin_apart_from_its_transfers():
    line = "SCALE f32 in=1x64x64x3 factor_x=2 policy=bilinear"
    run = opvet("bench", *plugin("gles"), *plugin("opencv"), "--case", line, "--max-time", 0.1)
    assert run.status == 0
    shader, library = run.results
    assert shader["median_ns"] > 0 and library["median_ns"] > 0
    assert "download_ns" in shader and "download_ns" not in library
    assert shader.get("device_ns", 1000) >= 1000
