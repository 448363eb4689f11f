"""The wheel's commands, which hand over to the real programs."""

import importlib.util
import os
import signal
import sys
from pathlib import Path


def launch(program: str) -> None:
    # pip may have found the runtime already installed in another folder than this package's.
    runtime = importlib.util.find_spec("ai_edge_litert")
    if runtime and runtime.origin:
        os.environ.setdefault("OPVET_RUNTIME", str(Path(runtime.origin).with_name("libLiteRt.so")))
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    os.execv(Path(__file__).parent / "bin" / program, sys.argv)


def opvet() -> None:
    launch("opvet")


def op_compat_test() -> None:
    launch("op_compat_test")
