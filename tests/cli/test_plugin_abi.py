"""The plug-in ABI, through a plug-in in plain C that is built as a user would build it."""

import subprocess

import pytest
from driver import BUILD, ROOT, opvet

# A float32 NEG. Each macro stands for a statement or a value that a test may replace.
SOURCE = r"""
#include <opvet/plugin.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const OpvetStatus ok = {OPVET_OK, NULL};

static void show(const OpvetCall* call) {
  printf("%s threads=%d", call->op, call->threads);
  for (int i = 0; i < call->parameter_count; ++i) {
    const OpvetParameter* p = &call->parameters[i];
    printf(" %s=%s", p->name, p->word ? p->word : "");
    for (int k = 0; k < p->count; ++k) printf("%g,", p->numbers[k]);
  }
  for (int i = 0; i < call->input_count; ++i) {
    const OpvetTensor* t = &call->inputs[i];
    printf(" [rank %d type %d/%d scales %d layout %d constant %d data %d]", t->dl.ndim,
           t->dl.dtype.code, t->dl.dtype.bits, (int)t->quantization.count, t->layout,
           t->is_constant, t->dl.data != NULL);
  }
}

static OpvetStatus setup(const OpvetCall* call, void** kernel) {
  SETUP;
  return strcmp(call->op, "NEG") ? (OpvetStatus){OPVET_DECLINED, "only NEG"} : ok;
}

static OpvetStatus run(void* kernel, const OpvetCall* call) {
  const float* in = call->inputs[0].dl.data;
  float* out = call->outputs[0].dl.data;
  int64_t count = 1;
  for (int i = 0; i < call->outputs[0].dl.ndim; ++i) count *= call->outputs[0].dl.shape[i];
  RUN;
  for (int64_t i = 0; i < count; ++i) out[i] = -in[i];
  return ok;
}

static OpvetStatus sync(void* kernel) { return ok; }
static int64_t device_clock(void* kernel) { return 1234; }
static void teardown(void* kernel) {}

OpvetStatus opvet_plugin_open(uint32_t version, OpvetPlugin* plugin) {
  *plugin = (OpvetPlugin){{"neg"}, setup, run, sync, teardown};
  OPEN;
  return ok;
}
"""
CASE = ("--case", "NEG f32 in=3x5")


def plugin(SETUP="", RUN="", OPEN=""):
    macros = [f"-DSETUP={SETUP}", f"-DRUN={RUN}", f"-DOPEN={OPEN}"]
    command = ["gcc", "-std=c99", "-shared", "-fPIC", "-I", ROOT / "include", *macros]
    subprocess.run([*command, "-xc", "-", "-o", "neg.so"], input=SOURCE, text=True, check=True)
    return ["--plugin", "neg.so"]


def test_the_example_passes_and_declines_the_rest():
    run = opvet("check", "--plugin", BUILD / "librelu_plugin.so", "--op", "RELU", "--op", "ABS")
    assert run.status == 0
    for line, verdict in run.by_case.items():
        taken = line.startswith("RELU f32") and "|" not in line
        assert verdict == ("pass" if taken else "declined"), line
    assert any("resize=" in line for line in run.by_case if run.by_case[line] == "pass")
    assert "library" not in run.header["runtime"]


def test_options_and_tensors_arrive_by_name():
    lines = [
        "CONV_2D i8 in=1x5x5x2 out_c=3 kernel=3x2 stride=1x2 pad=same weights=per_axis threads=3",
        "SCALE u8 in=1x2x3x4 layout=nchw factor_x=1.5 plain=on",
    ]
    flags = plugin(SETUP="show(call); abort()")
    convolution, scale = opvet("check", *flags, "--case", lines[0], "--case", lines[1]).results
    for text in ("CONV_2D threads=3", " kernel=3,2,", " dilation=1,1,", " pad=same", " act=none"):
        assert text in convolution["log"]
    assert "[rank 4 type 0/8 scales 1 layout 0 constant 0 data 0]" in convolution["log"]
    assert "[rank 4 type 0/8 scales 3 layout 0 constant 1 data 1]" in convolution["log"]
    assert " factor_x=1.5," in scale["log"]
    assert "[rank 4 type 1/8 scales 0 layout 1 constant 0 data 0]" in scale["log"]


@pytest.mark.parametrize(
    ("change", "verdict", "reason"),
    [
        ({"SETUP": 'return (OpvetStatus){OPVET_DECLINED, "too odd"}'}, "declined", "too odd"),
        ({"SETUP": 'return (OpvetStatus){OPVET_FAILED, "no memory"}'}, "error", "no memory"),
        ({"RUN": "return (OpvetStatus){OPVET_DECLINED, NULL}"}, "error", "run failed"),
        ({"RUN": "abort()"}, "crash", "SIGABRT"),
        ({"RUN": "--count"}, "wrong", "unwritten"),
        ({"RUN": "++count"}, "wrong", "beside output"),
    ],
)
def test_faults_get_their_verdicts(change, verdict, reason):
    run = opvet("check", *plugin(**change), *CASE)
    assert run.status == 1
    assert run.results[0]["verdict"] == verdict
    assert reason in run.results[0]["reason"]


def test_the_declared_profile_is_the_default():
    fields = '{"neg", "2", "board", 1, "fp16", "strict", "lower-ties, truncating"}'
    flags = plugin(OPEN=f"plugin->description = (OpvetDescription){fields}")
    header = opvet("check", *flags, *CASE).header
    traits = ["truncating", "lower-ties"]
    assert header["profile"] == {"precision": "fp16", "rounding": "strict", "traits": traits}
    assert (header["subject"]["adapter"], header["subject"]["emulated"]) == ("board", True)
    profile = opvet("check", *flags, *CASE, "--precision", "fp32").header["profile"]
    assert profile == {"precision": "fp32", "rounding": "strict", "traits": traits}
    assert "found: neg 2 (board)" in opvet("doctor", *flags).stdout


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ('return (OpvetStatus){OPVET_FAILED, "no device"}', "does not open: no device"),
        ("plugin->sync = NULL", "lacks one of"),
        ('plugin->description.traits = "lazy"', "unknown trait 'lazy'"),
        ("abort()", "while it was being opened"),
    ],
)
def test_a_plugin_that_does_not_open_stops_the_run(statement, message):
    run = opvet("check", *plugin(OPEN=statement), *CASE)
    assert run.status == 2
    assert message in run.stderr


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--plugin", "missing.so"], "No such file"),
        (["--plugin", BUILD / "libsample_delegate.so"], "is a stable delegate"),
        (["--plugin", "a.so", "--subject", "gpu"], "give only one"),
        (["--plugin", "a.so", "--runtime", "b.so"], "needs no runtime"),
    ],
)
def test_bad_flags_are_refused(flags, message):
    run = opvet("check", *flags, *CASE)
    assert run.status == 2
    assert message in run.stderr


def test_bench_reports_the_devices_own_time():
    flags = plugin(OPEN="plugin->device_nanoseconds = device_clock")
    assert opvet("bench", *flags, *CASE, "--max-time", 0.1).results[0]["device_ns"] == 1234


def test_delegates_run_the_scale_cases_that_tflite_can_express(tmp_path):
    shared, own = (
        "SCALE f32 in=1x4x5x2 factor_x=2 policy=bilinear",
        "SCALE f32 in=1x4x5x2 policy=area",
    )
    run = opvet("check", "--case", shared, "--case", own, "--dump_model_dir", "models")
    assert run.by_case == {shared: "pass", own: "declined"}
    assert len(list((tmp_path / "models").iterdir())) == 1
