"""Which cases run, on real subjects, and the commands beside `check`."""

import os
import re
from pathlib import Path

import pytest
from driver import DEPS, cases, faulty, listed, opvet

SAMPLE = ("--shard", "3/100")


def test_a_selection_is_part_of_the_whole_run():
    whole = set(listed())
    assert set(listed("--filter", "^ADD ", "--exclude", " f32")) == {
        line for line in whole if line.startswith("ADD ") and " f32" not in line
    }
    chosen = set(listed("--op", "LOGISTIC", "--op", "exp", "--type", "f32"))
    assert {line for line in whole if re.match("(LOGISTIC|EXP) f32 ", line)} <= chosen < whole
    assert set(listed("--op", "LOGISTIC", "--seed", "2")) != set(listed("--op", "LOGISTIC"))


def test_shards_divide_the_run():
    shards = [listed("--op", "ADD", "--shard", f"{index}/3") for index in range(3)]
    assert all(shards)
    assert sorted(sum(shards, [])) == sorted(listed("--op", "ADD"))


# The faulty delegate runs the builtin kernels, some of which read memory that nobody wrote. Only a
# subject without such state can repeat itself.
STATELESS = ("--op", "TANH,ABS,RELU", "--exclude", r"\|")


@pytest.mark.parametrize(
    ("subject", "sample"), [([], SAMPLE), (faulty(fault="wrong_value", op="TANH"), STATELESS)]
)
def test_results_are_the_same_for_any_number_of_jobs(subject, sample):
    one, three = (opvet("check", *subject, *sample, "--jobs", jobs) for jobs in (1, 3))
    assert sorted(result["case"] for result in one.results) == sorted(listed(*sample))
    assert one.by_case == three.by_case
    assert len(one.results) == len(three.results)


def test_a_case_file_is_read_as_users_save_it():
    lines = listed("--op", "ADD")[:3]
    text = f"# Mine\n\n  {lines[0]}  \n{lines[1]} # why\n\t\n{lines[2]}"
    Path("my.txt").write_text(text, "utf-8-sig", newline="\r\n")
    assert opvet("check", "--cases", "my.txt").by_case.keys() == set(lines)


def test_dumped_models_are_named_in_the_results():
    for _ in range(2):
        run = opvet("check", *cases("LOGISTIC", "LOGISTIC", "EXP"), "--dump_model_dir", "models")
        assert run.status == 0
    names = sorted(result["model"] for result in run.results)
    assert names == sorted(os.listdir("models"))
    for name in names:
        assert re.fullmatch(r"[\w-]+\.tflite", name)
        assert Path("models", name).read_bytes()[4:8] == b"TFL3"


def test_the_convolution_defect_of_an_older_xnnpack_is_found_unaided():
    old = DEPS / "litert-2.1.6/ai_edge_litert/libLiteRt.so"
    selection = ["--op", "CONV_2D", "--type", "f32", "--exclude", r"resize|\|", "--shard", "0/2"]
    run = opvet("check", "--runtime", old, *selection)
    assert run.header["runtime"]["version"] == "2.1.6"
    wrong = [line for line, verdict in run.by_case.items() if verdict == "wrong"]
    assert wrong
    assert all("pad=same" in line for line in wrong)
    Path("wrong.txt").write_text("\n".join(wrong))
    assert opvet("check", "--cases", "wrong.txt").verdicts == {"pass": len(wrong)}


@pytest.mark.parametrize(("subject", "backend"), [("gpu", "WebGPU"), ("npu", "Openvino")])
def test_accelerators_work_without_hardware(subject, backend):
    run = opvet("check", "--subject", subject, *cases("LOGISTIC"))
    assert (run.status, run.verdicts) == (0, {"pass": 1}), run.stderr
    assert backend in run.header["subject"]["backend"]
    assert backend in run.stdout


def test_list_shows_types_and_parameters():
    run = opvet("list", "--op", "CONV_2D")
    assert re.search(r"^CONV_2D +\d+ .*f32.* pad=", run.stdout, re.MULTILINE)
    assert run.stdout.endswith("\n1 operator\n")


def test_doctor_finds_the_subjects_or_names_the_cause():
    run = opvet("doctor", "--launcher", "env")
    assert run.status == 0
    for name in ("xnnpack", "builtin", "reference"):
        assert re.search(f"^{name} +found: .*LiteRT", run.stdout, re.MULTILINE)
    run = opvet("doctor", "--external_delegate_path", "./absent.so")
    assert run.status == 2
    assert re.search("^delegate +missing: .*absent.so", run.stdout, re.MULTILINE)


def test_doctor_gives_the_cure_for_a_missing_vulkan_driver(monkeypatch):
    monkeypatch.setenv("VK_DRIVER_FILES", "absent.json")
    monkeypatch.setenv("VK_ADD_DRIVER_FILES", "absent.json")
    run = opvet("doctor", "--subject", "gpu")
    assert run.status == 2
    assert re.search("^gpu +cure: .*libvulkan1", run.stdout, re.MULTILINE)


def test_version_is_the_one_in_the_results():
    version = opvet("check", *cases("LOGISTIC")).header["version"]
    assert opvet("--version").stdout == f"opvet {version}\n"
