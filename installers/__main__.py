"""python -m installers [PACKAGE ...] builds packages into dist/."""

import argparse
import hashlib
import os
import platform
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from installers.linux import build as linux
from installers.macos import build as macos
from installers.staging import Staging
from installers.targets import DIST, FILE_NAMES, ROOT, SIZE_LIMIT
from installers.tools import BuildError, remove
from installers.windows import build as windows

# How each package's folder is assembled, and then packed. The slowest to pack comes first.
RECIPES = {
    "setup": (windows.assemble, windows.pack_setup),
    "tarball": (linux.assemble, linux.pack_tarball),
    "deb": (linux.assemble, linux.pack_deb),
    "dmg": (macos.assemble, macos.pack_image),
    "zip": (windows.assemble, windows.pack_zip),
}


def build(names: list[str], *, quick: bool) -> None:
    work = ROOT / "build/installers"
    remove(work)
    DIST.mkdir(exist_ok=True)
    staging = Staging(work / "staging")
    folders = {}

    def pack(name: str, folder: Path) -> None:
        draft = work / FILE_NAMES[name]
        RECIPES[name][1](folder, draft, quick)
        size = draft.stat().st_size
        if size >= SIZE_LIMIT and not quick:
            raise BuildError(f"{draft.name} has {size:,} bytes, and the limit is {SIZE_LIMIT:,}")
        draft.replace(DIST / draft.name)
        print(f"{size / 1e6:6.1f} MB  dist/{draft.name}", flush=True)

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        packing = []
        for name, (assemble, _) in RECIPES.items():
            if name in names:
                if assemble not in folders:
                    folders[assemble] = assemble(staging, work)
                packing.append(pool.submit(pack, name, folders[assemble]))
        for each in packing:
            each.result()


def write_checksums() -> None:
    built = [DIST / name for name in sorted(FILE_NAMES.values()) if (DIST / name).exists()]
    lines = (f"{hashlib.sha256(path.read_bytes()).hexdigest()}  {path.name}\n" for path in built)
    (DIST / "SHA256SUMS").write_text("".join(lines), encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m installers", description=__doc__)
    parser.add_argument("packages", nargs="*", help=f"of {', '.join(RECIPES)}; all unless given")
    parser.add_argument("--quick", action="store_true", help="compress lightly, for testing")
    options = parser.parse_args()
    if unknown := set(options.packages) - set(RECIPES):
        parser.error(f"unknown package {min(unknown)}: choose from {', '.join(RECIPES)}")
    if (sys.platform, platform.machine()) != ("linux", "x86_64"):
        parser.error("the packages of all three systems are built on Linux, on x86-64")
    os.umask(0o022)
    try:
        build(options.packages or list(RECIPES), quick=options.quick)
    except BuildError as error:
        sys.exit(str(error))
    finally:
        write_checksums()


if __name__ == "__main__":
    main()
