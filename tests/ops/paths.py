"""Where the build and the runtime are. Importing this makes the runtime's wheel importable."""

import os
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("OPVET_BUILD_DIR", ROOT / "build"))
DEPS = Path(os.environ.get("OPVET_DEPS_DIR", ROOT / ".deps"))

sys.path.append(str(DEPS / "litert"))
