"""The step that every package shares: Python, the wheel and its libraries, in one folder."""

import re
import sys
from pathlib import Path

from installers.notices import notices
from installers.pruning import prune_packages, prune_runtime
from installers.runtime import copy_runtime, fetch_runtime
from installers.targets import LINUX, OLDEST_MACOS, PYTHON, ROOT, Target
from installers.tools import run

_OWN_CODE = ("main.py", "core", "gui", "shaders")


class Staging:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._conda_packages: dict[Target, list[Path]] = {}
        run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder, cwd=ROOT)
        (self._wheel,) = folder.glob("*.whl")
        self._fetch(LINUX)
        # Bytecode is the same on every system, so this Python compiles it for all.
        self._python = folder / LINUX.conda_platform / "bin" / PYTHON

    def _fetch(self, target: Target) -> list[Path]:
        if target not in self._conda_packages:
            prefix = self._folder / target.conda_platform
            self._conda_packages[target] = fetch_runtime(target, prefix)
        return self._conda_packages[target]

    def stage(self, target: Target, runtime: Path) -> Path:
        """Fills the runtime folder, and returns the file of notices in it."""
        conda_packages, packages = self._fetch(target), runtime / target.packages
        copy_runtime(conda_packages, runtime)
        prune_runtime(target, runtime)
        run(
            *(sys.executable, "-m", "uv", "pip", "install", "--python", self._python),
            *("--python-platform", target.wheel_platform, "--only-binary", ":all:"),
            *("--link-mode", "copy", "--target", packages),
            *("--requirements", ROOT / "requirements/bundle.txt", self._wheel),
            MACOSX_DEPLOYMENT_TARGET=OLDEST_MACOS,
        )
        prune_packages(packages)
        self._compile(runtime / target.library, packages)
        text = packages / "gui/notices.txt"
        text.write_text(notices(runtime, packages, conda_packages), encoding="utf-8")
        return text

    def _compile(self, library: Path, packages: Path) -> None:
        """The app keeps its source. The libraries keep only bytecode, which saves 8 MB."""
        compile_all = self._python, "-I", "-m", "compileall", "-q", "-j0", "-s", library
        own = [packages / name for name in _OWN_CODE]
        # Never checked against its source: a zip loses exact times, and a read-only copy would
        # then compile at every start.
        run(*compile_all, "--invalidation-mode", "unchecked-hash", *own)
        run(
            *compile_all,
            "-b",
            "-x",
            "|".join(rf"^{re.escape(str(path))}\b" for path in own),
            library,
        )
        for source in list(library.rglob("*.py")):
            if source.with_suffix(".pyc").exists():
                source.unlink()
