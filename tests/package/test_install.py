"""Each way to get opvet, tried outside the checkout.

Those that build opvet do it in a folder called build/ at the top of its source, with the settings
of the build under test, so that ccache has every object.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from paths import BUILD, DEPS, ROOT

RUNTIME = DEPS / "litert/ai_edge_litert/libLiteRt.so"
CACHE = dict(re.findall(r"^(\w+):\w+=(.*)$", (BUILD / "CMakeCache.txt").read_text(), re.M))
VERSION = CACHE["CMAKE_PROJECT_VERSION"]
SHARED_SETTINGS = ["CMAKE_COMPILE_WARNING_AS_ERROR", "CMAKE_EXE_LINKER_FLAGS"]
SETTINGS = [f"-D{name}={CACHE[name]}" for name in SHARED_SETTINGS if name in CACHE]
SETTINGS += ["-DCMAKE_CXX_COMPILER_LAUNCHER=ccache"]
# Those that manylinux takes every machine to have.
SYSTEM_LIBRARIES = re.compile(r"lib(c|m|mvec|gcc_s|stdc\+\+|z)\.so")


@pytest.fixture(autouse=True)
def shared_objects(tmp_path, monkeypatch):
    monkeypatch.setenv("CCACHE_BASEDIR", str(tmp_path))
    monkeypatch.setenv("CCACHE_NOHASHDIR", "1")
    monkeypatch.setenv("CXX", CACHE["CMAKE_CXX_COMPILER"])
    monkeypatch.setenv("CCACHE_STATSLOG", str(tmp_path / "ccache.log"))
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setenv("CMAKE_BUILD_PARALLEL_LEVEL", str(len(os.sched_getaffinity(0))))


def run(*command, status=0, **environment):
    done = subprocess.run(
        [str(word) for word in command],
        env={**os.environ, **{name: str(value) for name, value in environment.items()}},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    assert done.returncode == status, done.stdout[-6000:]
    return done.stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree, with changes that are not committed yet."""
    folder = tmp_path_factory.mktemp("repository")
    listing = run("git", "-C", ROOT, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    for name in listing.split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    (folder / "build").mkdir()
    (folder / "build/empty").touch()  # FetchContent needs the folder to outlive its cloning.
    git = ["git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@example.com"]
    run(*git, "init", "--initial-branch=main")
    run(*git, "add", "--all", "--force")
    run(*git, "commit", "--no-gpg-sign", "--message=Snapshot")
    return folder


def install():
    """Moved after the fact, to a path with a space."""
    run("cmake", "--install", BUILD, "--prefix", "first")
    return Path("first").rename("the prefix").absolute()


def expect_main_job_passes(opvet, within, **environment):
    assert VERSION in run(opvet, "--version")
    run(opvet, "check", "--op", "ADD", "--type", "f32", "--mode", "smoke", **environment)
    results = Path("opvet-out/results.jsonl").read_text().splitlines()[1:]
    assert "pass" in {json.loads(line)["verdict"] for line in results}
    rows = run(opvet, "doctor", "--subject", "xnnpack", **environment)
    for part in ("worker", "runtime"):
        assert Path(re.search(rf"^{part} +(.*)", rows, re.M)[1]).is_relative_to(within)


def expect_self_contained(tree):
    for program in [*(tree / "bin").iterdir(), tree / "lib/libopvet_kit.so"]:
        for name, path in re.findall(r"(\S+) => (.*)", run("ldd", program)):
            assert SYSTEM_LIBRARIES.match(name) or path.startswith(str(tree)), (program, name)
        assert str(ROOT / ".deps").encode() not in program.read_bytes()
    assert (tree / "share/doc/opvet/licenses/libfmt9").is_file()


def expect_consumer_works(opvet, *settings, **environment):
    shutil.copytree(ROOT / "tests/package/consumer", "consumer")
    shutil.copy(ROOT / "examples/relu_plugin.cpp", "consumer")
    run("cmake", "-S", "consumer", "-B", "made", "-G", "Ninja", *SETTINGS, *settings)
    run("cmake", "--build", "made")
    flags = ["--external_delegate_path", BUILD / "libfaulty_delegate.so"]
    assert "[       OK ] Delegate.Convolves" in run("made/delegate_test", *flags, **environment)
    run(opvet, "check", "--plugin", "made/librelu_plugin.so", "--op", "RELU", "--mode", "smoke")


def expect_little_was_compiled():
    outcomes = Path("ccache.log").read_text().split()
    assert outcomes.count("cache_miss") < 10 < sum(word.endswith("cache_hit") for word in outcomes)


def test_installed_tree():
    prefix = install()
    expect_self_contained(prefix)
    expect_main_job_passes(prefix / "bin/opvet", prefix)
    assert "[       OK ]" in run(prefix / "bin/op_compat_test", "--gtest_filter=ABS.f32")
    expect_consumer_works(prefix / "bin/opvet", f"-DCMAKE_PREFIX_PATH={prefix}")


def test_public_files_name_no_private_library():
    prefix = install()
    private = re.compile(r"\b(fmt|flatbuffers|hwy|CLI|re2|pugixml|simdjson)(/|::|\.h)")
    for file in [*prefix.glob("include/opvet/*.h"), *prefix.glob("lib/cmake/opvet/*")]:
        assert not private.search(file.read_text()), file


def test_the_plugin_header_needs_no_package():
    only_the_compilers = ["-nostdinc", "-isystem", run("gcc", "-print-file-name=include").strip()]
    header = install() / "include/opvet/plugin.h"
    run("gcc", "-fsyntax-only", "-ffreestanding", *only_the_compilers, "-x", "c", header)


def test_the_cure_for_a_missing_runtime_works():
    prefix = install()
    shutil.rmtree(prefix / "lib/opvet/litert")
    cure = re.search("`(.*)`", run(prefix / "bin/opvet", "check", status=2))[1]
    (pinned,) = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    assert cure.endswith(pinned)
    run("sh", "-c", cure, PIP_NO_COMPILE=0)  # pip reads it backwards: 0 means do not compile.
    expect_main_job_passes(prefix / "bin/opvet", Path.cwd())
    npu = run(prefix / "bin/opvet", "check", "--subject", "npu", status=2)
    assert "pip install" in npu and "openvino==" in npu


def test_archive():
    run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", "packed")
    (archive,) = Path("packed").glob(f"opvet-{VERSION}-linux-*.tar.gz")
    run("tar", "xf", archive)
    (tree,) = Path.cwd().glob(f"opvet-{VERSION}-*")
    expect_self_contained(tree)
    expect_main_job_passes(tree / "bin/opvet", tree)


def test_wheel(repository):
    run(sys.executable, "-m", "venv", "--without-pip", "venv")
    pip = [sys.executable, "-m", "pip", "--python", "venv", "install", "--no-compile"]
    run(*pip, f"git+file://{repository}", SKBUILD_BUILD_DIR="build", CMAKE_ARGS=" ".join(SETTINGS))
    expect_little_was_compiled()
    venv = Path("venv").absolute()
    (tree,) = venv.glob("lib/python*/site-packages/opvet")
    expect_self_contained(tree)
    expect_main_job_passes(venv / "bin/opvet", venv)
    assert "[       OK ]" in run(venv / "bin/op_compat_test", "--gtest_filter=ABS.f32")
    expect_consumer_works(venv / "bin/opvet", f"-DCMAKE_PREFIX_PATH={tree}")


def test_fetch_content(repository):
    source = Path("opvet").absolute()
    # ccache's paths are relative to the folder that it runs in. The others here are absolute.
    launcher = Path("launcher").absolute()
    launcher.write_text(f"""#!/bin/sh
        case "$*" in *{source}/build/*) cd {source}/build ;; esac
        exec {source}/cmake/cache_precompiled.sh ccache "$@"
    """)
    launcher.chmod(0o755)
    expect_consumer_works(
        source / "build/opvet",
        f"-DOPVET_URL=file://{repository}",
        f"-DOPVET_FOLDERS=SOURCE_DIR;{source};BINARY_DIR;{source}/build",
        f"-DCMAKE_CXX_COMPILER_LAUNCHER={launcher}",
        OPVET_RUNTIME=RUNTIME,
    )
    expect_little_was_compiled()
    assert "pip install" in run(source / "build/opvet", "check", status=2)
    expect_main_job_passes(source / "build/opvet", "/", OPVET_RUNTIME=RUNTIME)
    assert "CMAKE_BUILD_TYPE:STRING=\n" in Path("made/CMakeCache.txt").read_text()


def test_missing_packages_are_named_at_once():
    hidden = ["-DCMAKE_FIND_ROOT_PATH=/nowhere", "-DCMAKE_FIND_ROOT_PATH_MODE_INCLUDE=ONLY"]
    output = run("cmake", "-S", ROOT, "-B", "made", *hidden, status=1)
    assert output.count("CMake Error") == 1
    named = set(re.search("sudo apt-get install (.*)", output)[1].split())
    part = re.search(r"build\)\n(.*?)provide", (ROOT / "scripts/setup").read_text(), re.S)[1]
    libraries = set(re.findall(r"\bz?lib\S+-dev", part))
    assert named == libraries - {"libgtest-dev"}
