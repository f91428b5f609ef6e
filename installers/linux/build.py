"""One folder serves both: the tarball holds it as it is, and the .deb under /usr/lib."""

import shutil
from pathlib import Path

from core import VERSION
from installers.icons import write_icon
from installers.staging import Staging
from installers.targets import LINUX, PYTHON, ROOT
from installers.tools import filled, kilobytes, place, run

HERE = Path(__file__).parent


def assemble(staging: Staging, work: Path) -> Path:
    folder = work / f"linux/descent-lab-{VERSION}"
    runtime = folder / "runtime"
    place(staging.stage(LINUX, runtime), folder / "NOTICES.txt")
    place(HERE / "descent-lab", folder / "descent-lab")
    # Qt needs these and many desktops lack them, where a student cannot install anything.
    for helper in (runtime / "lib").glob("libxcb-*"):
        helper.rename(runtime / LINUX.packages / "PySide6/Qt/lib" / helper.name)
    run(
        *("strip", "--strip-unneeded", runtime / "bin" / PYTHON),
        *(runtime / LINUX.library).glob("lib-dynload/*.so"),
        runtime / LINUX.packages / "llvmlite/binding/libllvmlite.so",
    )
    _rename_private_libraries(runtime)
    run("chmod", "-R", "u+w,go-w,a+rX", folder)
    return folder


def _rename_private_libraries(runtime: Path) -> None:
    """Qt may load the system's libexpat and others first, and Python would be given those."""
    folder = runtime / "lib"
    libraries = [path for path in folder.glob("*.so.*") if not path.is_symlink()]
    names = {path: run("patchelf", "--print-soname", path).strip() for path in libraries}
    private = {name: name.replace(".so.", "-descent.so.") for name in names.values()}
    for user in (*libraries, *(runtime / LINUX.library).glob("lib-dynload/*.so")):
        for name in private.keys() & run("patchelf", "--print-needed", user).split():
            run("patchelf", "--replace-needed", name, private[name], user)
    for link in [path for path in folder.glob("*.so.*") if path.is_symlink()]:
        link.unlink()
    for path, name in names.items():
        run("patchelf", "--set-soname", private[name], path.rename(folder / private[name]))


def _level(quick: bool) -> int:
    return 0 if quick else 4


def pack_tarball(folder: Path, output: Path, quick: bool) -> None:
    run(
        *("tar", "--create", "--file", output, "--directory", folder.parent, "--sort=name"),
        *("--owner=0", "--group=0", "--numeric-owner"),
        *(
            f"--use-compress-program=xz --threads=0 --x86 --lzma2=preset={_level(quick)}",
            folder.name,
        ),
    )


def pack_deb(folder: Path, output: Path, quick: bool) -> None:
    root = folder.parent / "deb"
    share = root / "usr/share"
    shutil.copytree(folder, root / "usr/lib/descent-lab", symlinks=True)
    (root / "usr/bin").mkdir()
    (root / "usr/bin/descent-lab").symlink_to("../lib/descent-lab/descent-lab")
    place(HERE / "descent-lab.desktop", share / "applications/descent-lab.desktop")
    place(HERE / "descent-lab.xml", share / "mime/packages/descent-lab.xml")
    place(ROOT / "gui/style/icon.svg", share / "icons/hicolor/scalable/apps/descent-lab.svg")
    write_icon(share / "icons/hicolor/256x256/apps/descent-lab.png")
    place(folder / "NOTICES.txt", share / "doc/descent-lab/copyright")
    control = filled(HERE / "control", kilobytes=kilobytes(root))
    (root / "DEBIAN").mkdir()
    (root / "DEBIAN/control").write_text(control, encoding="utf-8")
    run("dpkg-deb", "--root-owner-group", "-Zxz", f"-z{_level(quick)}", "--build", root, output)
