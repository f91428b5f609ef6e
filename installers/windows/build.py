"""One folder serves both: the zip holds it as it is, and the installer copies it."""

import shutil
import tempfile
from pathlib import Path

from core import VERSION
from installers.icons import write_banner, write_icon
from installers.staging import Staging
from installers.targets import WINDOWS
from installers.tools import SEVEN_ZIP, filled, kilobytes, place, run

HERE = Path(__file__).parent
_MINGW = "x86_64-w64-mingw32-"


def assemble(staging: Staging, work: Path) -> Path:
    folder = work / f"windows/descent-lab-{VERSION}"
    runtime = folder / "descent-runtime"
    place(staging.stage(WINDOWS, runtime), folder / "NOTICES.txt")
    for library in runtime.glob("Library/bin/*"):  # conda finds these through PATH
        library.rename(runtime / library.name)
    shutil.rmtree(runtime / "Library")
    # With this file, Python takes no path from the registry or the environment.
    (runtime / "python313._pth").write_text("Lib\nDLLs\nimport site\n", encoding="utf-8")
    _build_launchers(folder, folder.parent)
    return folder


def _build_launchers(folder: Path, scratch: Path) -> None:
    script, resources = scratch / "launcher.rc", scratch / "resources.o"
    write_icon(scratch / "icon.ico")
    script.write_text(filled(HERE / script.name, numbers=VERSION.replace(".", ",")), "utf-8")
    run(f"{_MINGW}windres", "--include-dir", HERE, script, resources, cwd=scratch)
    for name, kind in (("Descent Lab.exe", "-mwindows"), ("descent-lab.exe", "-DCONSOLE")):
        run(
            *(f"{_MINGW}gcc", "-Os", "-s", "-Wall", "-Werror", "-municode", kind),
            # Python's own program has this stack, and its recursion limits count on it.
            *("-Wl,--stack,4000000", HERE / "launcher.c", resources, "-o", folder / name),
        )


def pack_zip(folder: Path, output: Path, quick: bool) -> None:
    """7-Zip's Deflate is 3% smaller than zlib's, and Windows opens it all the same."""
    run(SEVEN_ZIP, "a", "-tzip", f"-mx={1 if quick else 5}", output, folder.name, cwd=folder.parent)


def pack_setup(folder: Path, output: Path, quick: bool, version: str = VERSION) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        write_icon(icon := Path(scratch, "icon.ico"))
        write_banner(banner := Path(scratch, "banner.bmp"))
        defined = {
            "VERSION": version,
            "FOLDER": folder,
            "OUTPUT": output,
            "ICON": icon,
            "BANNER": banner,
            "KILOBYTES": kilobytes(folder),
            "COMPRESSOR": "zlib" if quick else "lzma",
        }
        run(
            *("makensis", "-V2", "-WX", "-INPUTCHARSET", "UTF8"),
            *(f"-D{name}={value}" for name, value in defined.items()),
            HERE / "setup.nsi",
            LC_ALL="C.UTF-8",
        )
