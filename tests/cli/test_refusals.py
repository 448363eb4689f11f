"""A run that cannot be made exits with 2 and one message that names the cause."""

from pathlib import Path

import pytest
from driver import BUILD, DEPS, RESULTS, cases, faulty, opvet

OLD_RUNTIME = DEPS / "litert-2.1.5/ai_edge_litert/libLiteRt.so"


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
        (["--bogus"], "--bogus"),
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
    assert_refused(["chek"], "chek")
