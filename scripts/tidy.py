"""Runs clang-tidy on the files given, or all that the build knows, but for those that passed as is.

Nearly all of clang-tidy's time on one file goes into the standard headers. So files that are
compiled alike are joined into one text. When that fails it is halved, so that each message comes
from a file checked alone.
"""

import dataclasses
import functools
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

TIDY = "clang-tidy-19"
ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"
CONFIG = ROOT / ".clang-tidy"
PASSED = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "opvet" / "tidy"
LARGEST_GROUP = 24

# These rely on clang-format, which starts each declaration of a namespace in the first column.
ANONYMOUS_NAMESPACE = re.compile(r"^namespace \{$(.*?)^\}  // namespace$", re.M | re.S)
DECLARED_NAME = re.compile(
    r"^(?!TEST|static_assert)(?=\w)[^(=\n]*?(?<![:\w])(\w+)(?: [={:]|[({\[;])", re.M
)
NEEDS_OWN_TEXT = re.compile(r"^(#define|using namespace) ", re.M)


@dataclasses.dataclass(frozen=True)
class Source:
    path: Path
    flags: tuple[str, ...]

    @functools.cached_property
    def text(self) -> str:
        """With a namespace of its own around an anonymous one that no later code needs."""
        text = self.path.read_text()
        first = ANONYMOUS_NAMESPACE.search(text)
        if not first or re.search(r"^\w", text[first.end() :], re.M):
            return text
        name = re.sub(r"\W", "_", f"in_{self.path.name}")
        return f"{text[: first.start()]}namespace {name} {{ {first[0]}\n}}{text[first.end() :]}"

    @functools.cached_property
    def names(self) -> set[str]:
        """Those that another file of the same text must not declare."""
        text = re.sub(r"^namespace in_.*", "", self.text, flags=re.M | re.S)
        return set(DECLARED_NAME.findall(re.sub(r"^namespace .*", "", text, flags=re.M)))

    def can_join(self, other: "Source") -> bool:
        return (
            self.flags == other.flags
            and not self.names & other.names
            and not any(NEEDS_OWN_TEXT.search(source.text) for source in (self, other))
        )


def read_sources() -> list[Source]:
    sources = {}
    for entry in json.loads((BUILD / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"])
        flags = words[1 : words.index("-o")]
        if "-include" in flags:  # g++'s precompiled header, which clang cannot read.
            del flags[flags.index("-include") : flags.index("-include") + 2]
        path = Path(entry["file"]).resolve()
        if not path.is_relative_to(BUILD):
            sources[path] = Source(path, tuple(flags))
    return list(sources.values())


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


@functools.cache
def digest(path: str | Path) -> bytes:
    return hashlib.sha256(Path(path).read_bytes()).digest()


def find_stamps(sources: list[Source]) -> dict[Source, Path]:
    """Each is named by a hash of all that the result depends on, the same in every clone."""
    commands = [
        {"directory": str(BUILD), "file": str(s.path), "arguments": ["c++", *s.flags, str(s.path)]}
        for s in sources
    ]
    with tempfile.NamedTemporaryFile("w", suffix=".json") as database:
        json.dump(commands, database)
        database.flush()
        scan = ["clang-scan-deps-19", "--format=experimental-full", "--compilation-database"]
        units = json.loads(output_of(*scan, database.name))["translation-units"]
    inputs = {u["commands"][0]["input-file"]: u["commands"][0]["file-deps"] for u in units}
    version = output_of(TIDY, "--version").splitlines()[0]
    stamps = {}
    for source in sources:
        key = hashlib.sha256(" ".join([version, *source.flags]).replace(str(ROOT), "").encode())
        for path in [CONFIG, *inputs[str(source.path)]]:
            key.update(digest(path))
        stamps[source] = PASSED / key.hexdigest()
    return stamps


def make_groups(sources: list[Source]) -> list[list[Source]]:
    groups: list[list[Source]] = []
    for source in sources:
        for group in groups:
            if len(group) < LARGEST_GROUP and all(map(source.can_join, group)):
                group.append(source)
                break
        else:
            groups.append([source])
    return sorted(groups, key=len, reverse=True)


def tidy(path: str | Path, group: list[Source]) -> subprocess.CompletedProcess[str]:
    # With g++ 12's library, std::stable_sort itself calls a deprecated function.
    flags = [*group[0].flags, "-Wno-deprecated-declarations"]
    flags += sorted({f"-iquote{source.path.parent}" for source in group})
    command = [TIDY, "--quiet", f"--config-file={CONFIG}", str(path), "--", *flags]
    return subprocess.run(command, capture_output=True, text=True)


def passing(group: list[Source]) -> list[Source]:
    if len(group) == 1:
        run = tidy(group[0].path, group)
        if run.returncode != 0:
            print(run.stdout, run.stderr, flush=True)
        return group if run.returncode == 0 else []
    # Not by #include: some checks look only at the main file.
    with tempfile.NamedTemporaryFile("w", suffix=".cpp") as joined:
        joined.writelines(source.text for source in group)
        joined.flush()
        if tidy(joined.name, group).returncode == 0:
            return group
    return passing(group[: len(group) // 2]) + passing(group[len(group) // 2 :])


def main() -> int:
    sources = read_sources()
    if chosen := {Path(name).resolve() for name in sys.argv[1:]}:
        sources = [source for source in sources if source.path in chosen]
        if unknown := chosen - {source.path for source in sources}:
            sys.exit(f"The build does not compile {min(unknown)}.")
    stamps = find_stamps(sources)
    PASSED.mkdir(parents=True, exist_ok=True)
    groups = make_groups([source for source in sources if not stamps[source].exists()])
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        for passed in pool.map(passing, groups):
            for source in passed:
                stamps[source].touch()
    return 0 if all(stamp.exists() for stamp in stamps.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
