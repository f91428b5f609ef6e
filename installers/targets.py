"""The systems that packages are built for, and the packages' names."""

from pathlib import Path
from typing import NamedTuple

from core import VERSION

ROOT = Path(__file__).parents[1]
DIST = ROOT / "dist"
PYTHON = "python3.13"
OLDEST_MACOS = "14.4"
SIZE_LIMIT = 130_000_000


class Target(NamedTuple):
    conda_platform: str
    wheel_platform: str
    library: str  # the standard library's folder

    @property
    def packages(self) -> str:
        return f"{self.library}/site-packages"


LINUX = Target("linux-64", "x86_64-manylinux_2_34", f"lib/{PYTHON}")
WINDOWS = Target("win-64", "x86_64-pc-windows-msvc", "Lib")
MACOS = Target("osx-arm64", "aarch64-apple-darwin", f"lib/{PYTHON}")

FILE_NAMES = {
    "tarball": f"descent-lab-{VERSION}-linux-x86_64.tar.xz",
    "deb": f"descent-lab-{VERSION}-linux-x86_64.deb",
    "zip": f"descent-lab-{VERSION}-windows-x64.zip",
    "setup": f"descent-lab-{VERSION}-windows-x64-setup.exe",
    "dmg": f"descent-lab-{VERSION}-macos-arm64.dmg",
}
