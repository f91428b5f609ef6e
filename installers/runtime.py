"""A Python that runs from any folder, made of conda-forge's packages."""

import json
import shutil
from pathlib import Path

from installers.targets import OLDEST_MACOS, ROOT, Target
from installers.tools import run


def fetch_runtime(target: Target, prefix: Path) -> list[Path]:
    """Installs the pinned packages into a prefix, and returns their pristine folders."""
    pins = ROOT / f"requirements/python-{target.conda_platform}.txt"
    run(
        *("micromamba", "create", "--yes", "--quiet", "--no-deps", "--no-pyc", "--prefix", prefix),
        *("--override-channels", "--channel", "conda-forge", "--file", pins),
        *("--platform", target.conda_platform),
        CONDA_OVERRIDE_OSX=OLDEST_MACOS,
    )
    # By the pins, since micromamba adds a pip of its own accord.
    names = (pin.replace("=", "-") for pin in pins.read_text(encoding="utf-8").split())
    records = (prefix / f"conda-meta/{name}.json" for name in names)
    return [Path(json.loads(record.read_bytes())["extracted_package_dir"]) for record in records]


def copy_runtime(packages: list[Path], runtime: Path) -> None:
    """Not from the prefix, whose path is written into its files: that breaks Apple's signatures."""
    for package in packages:
        shutil.copytree(package, runtime, symlinks=True, dirs_exist_ok=True)
