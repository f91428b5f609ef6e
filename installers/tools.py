"""Runs the programs that a build needs, and writes and removes its files."""

import os
import shutil
import subprocess
from pathlib import Path
from string import Template

from core import VERSION

SEVEN_ZIP = shutil.which("7zz") or "7z"  # Debian 12 has the first name, later systems the second


class BuildError(Exception):
    pass


def run(*words: str | Path, cwd: Path | None = None, **variables: str) -> str:
    if not shutil.which(words[0]):
        raise BuildError(f"{words[0]} is not installed: see docs/install.md")
    done = subprocess.run(
        words, cwd=cwd, env=os.environ | variables, capture_output=True, text=True, check=False
    )
    if done.returncode:
        raise BuildError(f"{words[0]} failed:\n{done.stdout[-2000:]}{done.stderr[-4000:]}")
    return done.stdout


def filled(template: Path, **fields: object) -> str:
    return Template(template.read_text(encoding="utf-8")).substitute(fields, version=VERSION)


def place(source: Path, destination: Path) -> None:
    destination.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(source, destination)


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def kilobytes(folder: Path) -> int:
    return sum(-(-path.lstat().st_size // 1024) for path in folder.rglob("*"))
