"""Starts Python again, as this process was started."""

import subprocess
import sys
from pathlib import Path
from typing import Any


def python_process(module: str, *words: str | Path) -> dict[str, Any]:
    """Arguments for `subprocess` that run a module, with its output as text."""
    # A bundled Python ignores the user's own Python set-up, and so must its children.
    isolation = ["-I"] if sys.flags.isolated else []
    return {
        "args": [sys.executable, *isolation, "-u", "-X", "utf8", "-m", module, *words],
        "cwd": Path(__file__).parents[2],
        "stdin": subprocess.DEVNULL,
        "encoding": "utf-8",
        "errors": "replace",
        "creationflags": getattr(subprocess, "CREATE_NO_WINDOW", 0),
    }
