"""A run that cannot be made exits with 2 and one message that names the cause."""

import shutil
from pathlib import Path

import pytest
from driver import BUILD, DEPS, RESULTS, cases, faulty, opvet

OLD_RUNTIME = DEPS / "litert-2.1.5/ai_edge_litert/libLiteRt.so"
ARM_RUNTIME = DEPS / "litert-aarch64/ai_edge_litert/libLiteRt.so"


def assert_refused(arguments, *causes):
    run = opvet(*arguments)
    assert run.status == 2
    assert run.stderr.startswith("opvet: ")
    assert run.stderr.count("opvet: ") == 1
    for cause in causes:
        assert cause in run.stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--bogus"], "unknown flag --bogus; see --help"),
        (["--external_delegat_path", "x"], "did you mean --external-delegate-path?"),
        (["--write_expectations=x"], "must follow a command that takes it: report"),
        (["net.tflite"], "`opvet model`"),
        (["--case", "ABS f32", "in=3"], "unexpected 'in=3': quote"),
        (["--junit", "--support"], "--junit: the value is missing"),
        (["--subject", "gpu", "--subject", "npu"], "--subject may be given only once"),
        (["--op", "conv2d"], "did you mean CONV_2D?"),
        (["--external_delegate_path", BUILD / "librelu_plugin.so"], "name it with --plugin"),
        (["--runtime", ARM_RUNTIME], "is not built for"),
        (["--subject", "toaster"], "toaster"),
        (["--subject", "gpu", *faulty()], "only one"),
        (["--external_delegate_path", ""], "empty"),
        (["--external_delegate_options", "a:b"], "--external_delegate_path"),
        (["--external_delegate_path", "x.so", "--external_delegate_options", "ab"], "KEY:VALUE"),
        (["--external_delegate_path", "./absent.so"], "absent.so"),
        (["--external_delegate_path", "libm.so.6"], "tflite_plugin_create_delegate"),
        (faulty(fault="error", step="create"), "planted failure"),
        (faulty(fault="segfault", step="create"), "SIGSEGV"),
        (["--stable_delegate_settings_file", "absent.json"], "absent.json: No such file"),
        (["--plugin_dir", "x"], "--subject npu"),
        (["--runtime", "./absent.so"], "absent.so"),
        (["--runtime", OLD_RUNTIME], "2.1.6"),
        (["--worker", "./absent"], "absent"),
        (["--precision", "fp8"], "fp8"),
        (["--precision", "fp32", "--allow_fp16_precision_for_fp32"], "only one"),
        (["--trait", "shy"], "shy"),
        (["--op", "FROBNICATE"], "FROBNICATE"),
        (["--type", "f33"], "f33"),
        (["--filter", "(("], "(("),
        (["--op", "LOGISTIC", "--filter", "^nothing$"], "no case matches"),
        (["--case", "LOGISTIC f32 colour=red"], "colour"),
        (["--cases", "."], "Is a directory"),
        (["--mode", "weekly"], "weekly"),
        (["--shard", "2/2"], "2/2"),
        (["--seed", "-1"], "--seed"),
        (["--jobs", "0"], "--jobs"),
        (["--timeout", "nan"], "--timeout"),
        (["--recover", "true", "--jobs", "2"], "--jobs 1"),
        (["--debug"], "one case"),
        (["--out", "/dev/null/out"], "--out"),
        (["--junit", "."], "--junit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_flags(arguments, cause):
    assert_refused(["check", *arguments], cause)
    assert not RESULTS.exists() or RESULTS.read_text() == ""


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{", "s.json"),
        ("{\nstableDelegateLoaderSettings: {}}", "did you mean stable_delegate_loader_settings?"),
        ("{delegate_path: 'x.so'}", "line 1: unknown field: delegate_path; it belongs in another"),
        ("{delegate: 'xnnpack'}", "did you mean XNNPACK?"),
        ("{delegate: 'GPU'}", "--subject gpu"),
        ("{delegate: 'XNNPACK', xnnpack_settings: {runtime_flags: 1}}", "runtime_flags"),
        ("{gpu_settings: {model_token: 'a'}}", "model_token"),
        (
            "{stable_delegate_loader_settings: {delegate_path: 'libm.so.6'}}",
            "TFL_TheStableDelegate",
        ),
        (
            "{stable_delegate_loader_settings: "
            f"{{delegate_path: '{BUILD}/libfaulty_delegate_abi2.so'}}}}",
            "2.0.0",
        ),
    ],
)
def test_bad_settings(text, cause):
    Path("s.json").write_text(text)
    assert_refused(["check", "--stable_delegate_settings_file", "s.json"], cause)


def test_a_bad_line_in_a_case_file_is_located():
    Path("my.txt").write_text(
        "# mine\n\nLOGISTIC f32 in=3\nLOGISTIC f32 colour=red\n", newline="\r\n"
    )
    assert_refused(["check", "--cases", "my.txt"], "my.txt:4:", "colour")
    Path("my.txt").write_text("LOGISTIC f32 in=3\n", "utf-16")
    assert_refused(["check", "--cases", "my.txt"], "UTF-8")
    Path("my.txt").write_text("# nothing yet\n")
    assert_refused(["check", "--cases", "my.txt"], "holds no case")


def test_no_file_is_lost_to_a_run_that_does_not_start():
    opvet("check", *cases("LOGISTIC"))
    earlier = RESULTS.read_text()
    Path("notes.xml").write_text("<mine/>")
    assert_refused(["check", *cases("EXP"), "--junit", "notes.xml"], "did not write it")
    assert_refused(["check", *cases("EXP"), "--runtime", "./absent.so"], "absent.so")
    assert Path("notes.xml").read_text() == "<mine/>"
    assert RESULTS.read_text() == earlier


def test_a_command_is_needed():
    assert_refused([], "name a command")
    assert_refused(["chek"], "unknown command 'chek'")
    assert_refused(["--subject", "gpu", "check"], "must follow a command")
    assert "--resume" in opvet("help", "check").stdout


def test_an_npu_library_that_does_not_load_is_not_found():
    for name in ("CompilerPlugin", "Dispatch"):
        Path(f"libLiteRt{name}_Vendor.so").write_text("text")
    npu = ["--subject", "npu", "--plugin_dir", ".", "--dispatch_dir", "."]
    assert_refused(["check", *cases("EXP"), *npu], "cannot load the compiler plug-in")
    shutil.copy(BUILD / "librelu_plugin.so", "libLiteRtCompilerPlugin_Other.so")
    assert_refused(["check", *cases("EXP"), *npu], "cannot load the dispatch library")


def test_only_a_library_that_is_named_comes_from_the_working_directory():
    Path("libstdc++.so.6").write_text("a board's")
    shutil.copy(BUILD / "libsample_delegate.so", "libmine.so")
    run = opvet("check", "--external_delegate_path", "libmine.so", *cases("RELU"))
    assert (run.status, run.verdicts) == (0, {"pass": 1})
