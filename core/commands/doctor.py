"""descent-lab doctor"""

import platform
import shutil
import subprocess
import sys
from argparse import Namespace
from pathlib import Path

from core import VERSION
from core.engines.choice import ENGINE_NAMES, Engines, require_engine
from core.errors import EngineError
from core.experiments.paths import trace_path
from core.gallery import OPENING
from core.scene.defaults import gallery_scene

_REMEDIES = {
    "numpy": "Reinstall Descent Lab.",
    "native": "Install llvmlite into this environment: pip install llvmlite",
    "cupy": "With an NVIDIA GPU, run in the project's folder: pip install '.[cuda13]' "
    "(or '.[cuda12]' for an older driver; never both).",
    "OpenGL": "The window needs a display, and its 3D view OpenGL 3.3. Update the graphics driver; "
    "on Debian, ./dev run installs Qt's libraries and Mesa.",
}


def main(options: Namespace) -> None:
    print(f"Descent Lab {VERSION}, Python {platform.python_version()}, {platform.platform()}")
    for name in ENGINE_NAMES:
        _report(name, *_try_engine(name))
    driver = shutil.which("nvidia-smi")
    print(
        f"{'GPU':8} {'an NVIDIA driver is installed' if driver else 'no NVIDIA driver was found'}"
    )
    _report("OpenGL", *_try_opengl())


def _report(name: str, works: bool, detail: str) -> None:
    print(f"{name:8} {'ok' if works else 'missing'}: {detail}")
    if not works:
        print(f"{'':8} {_REMEDIES[name]}")


def _try_engine(name: str) -> tuple[bool, str]:
    scene = gallery_scene(OPENING)
    try:
        trace_path(scene, scene.runs[0], Engines(name))
    except EngineError as error:
        return False, str(error.fields["reason"])
    return True, require_engine(name).describe()


def _try_opengl() -> tuple[bool, str]:
    """In a process of its own, since Qt aborts when it finds no display."""
    try:
        probe = subprocess.run(
            [sys.executable, "-m", "gui.opengl"],
            cwd=Path(__file__).parents[2],
            capture_output=True,
            text=True,
            timeout=30,
            check=False,
        )
    except subprocess.TimeoutExpired:
        return False, "the check did not answer"
    said = probe.stdout.strip() or probe.stderr.strip() or "Qt could not start"
    return probe.returncode == 0, said.splitlines()[-1]
