"""Installs the add-on into a draft, tries it there, and only then moves it into place."""

import os
import re
import shutil
import subprocess
import tempfile
import time
from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

from core.addon.driver import Gpu
from core.addon.place import addon_prefix, packages_in
from core.errors import UserError, translatable
from core.system.processes import python_process

DOWNLOAD_MEGABYTES, DISK_MEGABYTES = 200, 450  # about, for CUDA 13 on Linux
_DRAFT, _ABANDONED_SECONDS = "gpu-draft-", 86_400
_REPORT_SECONDS = 0.1
_DOWNLOAD = re.compile(r"Downloading (?:\S*/)?(\S+\.whl) \(([\d.]+) MB\)")


class Progress(NamedTuple):
    template: str
    package: str = ""
    fraction: float | None = None


def requirements(gpu: Gpu) -> list[str]:
    """Of the toolkit, the engine needs only the compiler and the runtime's headers."""
    return [f"cupy-cuda{gpu.cuda}x==14.*", f"cuda-toolkit[cudart,nvrtc]=={gpu.cuda}.*"]


def add_gpu(gpu: Gpu, folder: Path | None = None) -> Generator[Progress, None, None]:
    """Installs from a folder of wheels, or else from pip's index. Closing this cancels it."""
    if folder and not folder.is_dir():
        raise UserError("there is no folder {folder}", folder=folder)
    prefix = addon_prefix()
    try:
        prefix.parent.mkdir(parents=True, exist_ok=True)
        _remove_abandoned_drafts(prefix.parent)
        with tempfile.TemporaryDirectory(
            prefix=_DRAFT, dir=prefix.parent, ignore_cleanup_errors=True
        ) as name:
            scratch, draft = Path(name), Path(name, "new")
            yield from _install(gpu, folder, packages_in(draft), scratch)
            with closing(_run(scratch, "core.addon.trial", draft)) as trial:
                yield from (Progress(translatable("Trying the GPU…")) for _ in trial)
            _exchange(draft, prefix, scratch / "old")
    except OSError as error:
        raise UserError(
            "cannot write {path}: {reason}", path=prefix, reason=error.strerror
        ) from error


def _remove_abandoned_drafts(folder: Path) -> None:
    """Those of a process that was killed. A younger one may be another window's, still at work."""
    for draft in folder.glob(f"{_DRAFT}*"):
        if time.time() - draft.stat().st_mtime > _ABANDONED_SECONDS:
            shutil.rmtree(draft, ignore_errors=True)


def _install(gpu: Gpu, folder: Path | None, target: Path, scratch: Path) -> Iterator[Progress]:
    source = ["--no-index", "--find-links", folder.resolve().as_uri()] if folder else []
    # Wheels alone, since building anything else would need a compiler.
    options = ["--only-binary=:all:", "--no-cache-dir", "--no-input", "--no-warn-conflicts"]
    options += ["--progress-bar=off", "--disable-pip-version-check", "--no-user", *source]
    with closing(
        _run(scratch, "pip", "install", *options, "--target", target, *requirements(gpu))
    ) as pip:
        yield from (_progress(said, scratch) for said in pip)
    for duplicate in target.glob("numpy*"):  # the app has its own
        shutil.rmtree(duplicate)


def _progress(said: str, scratch: Path) -> Progress:
    if "Installing collected packages" in said:
        return Progress(translatable("Unpacking…"))
    for wheel, megabytes in _DOWNLOAD.findall(said)[-1:]:
        with suppress(OSError):  # pip moves and removes its files as it goes
            arrived = sum(file.stat().st_size for file in scratch.glob(f"pip-unpack-*/{wheel}"))
            fraction = min(1, arrived / (float(megabytes) * 1e6))
            return Progress(translatable("Downloading {package}…"), wheel.split("-")[0], fraction)
    return Progress(translatable("Finding the packages…"))


def _run(scratch: Path, module: str, *words: str | Path) -> Generator[str, None, None]:
    """Yields all that the module has printed so far, for as long as it runs."""
    log = scratch / "log"
    # With its temporary files in the scratch folder, a process that is killed leaves none behind.
    environment = os.environ | {"TMPDIR": str(scratch)}
    with log.open("wb") as stream:
        process = subprocess.Popen(
            **python_process(module, *words), stdout=stream, stderr=stream, env=environment
        )
    try:
        while True:
            ended = process.poll() is not None
            yield (said := log.read_text(encoding="utf-8", errors="replace"))
            if ended:
                break
            with suppress(subprocess.TimeoutExpired):
                process.wait(_REPORT_SECONDS)
    finally:
        process.kill()
        process.wait()
    if process.returncode:
        raise _failure(said, process.returncode)


def _failure(said: str, status: int) -> UserError:
    # Without a network, pip's last word is that the package does not exist.
    if "connection broken by" in said:
        return UserError(
            "the GPU was not added: the packages could not be fetched; are you online?"
        )
    errors = re.findall(r"^ERROR: (?!Exception)(.*)", said, re.MULTILINE)
    reason = errors[:1] or said.strip().splitlines()[-1:] or [f"exit status {status}"]
    return UserError("the GPU was not added: {reason}", reason=reason[0])


def _exchange(draft: Path, prefix: Path, aside: Path) -> None:
    try:
        if prefix.exists():
            prefix.rename(aside)
        draft.rename(prefix)
    finally:
        if aside.exists() and not prefix.exists():
            aside.rename(prefix)
