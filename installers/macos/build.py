"""The app bundle, for Apple silicon."""

import struct
from pathlib import Path

from installers.icons import write_icon
from installers.macos.disk_image import write_disk_image
from installers.staging import Staging
from installers.targets import MACOS, OLDEST_MACOS, PYTHON
from installers.tools import filled, place, run

HERE = Path(__file__).parent
_UNIVERSAL, _ARM64 = b"\xca\xfe\xba\xbe", 0x0100000C


def assemble(staging: Staging, work: Path) -> Path:
    folder = work / "macos/volume"
    contents = folder / "Descent Lab.app/Contents"
    resources = contents / "Resources"
    place(staging.stage(MACOS, resources), folder / "NOTICES.txt")
    # macOS takes an app's name and icon from the bundle around its program, so Python goes in
    # MacOS. It seeks its libraries in ../lib, and a signature allows data only in Resources.
    (resources / "bin").rename(contents / "MacOS")
    (contents / "lib").symlink_to("Resources/lib")
    (contents / "MacOS" / PYTHON).chmod(0o755)
    place(HERE / "descent-lab", contents / "MacOS/descent-lab")
    (contents / "Info.plist").write_text(filled(HERE / "Info.plist", oldest=OLDEST_MACOS), "utf-8")
    write_icon(resources / "descent-lab.icns")
    for path in resources.rglob("*"):
        if path.is_file():
            _keep_arm64(path)
    (folder / "Applications").symlink_to("/Applications")
    return folder


def _keep_arm64(path: Path) -> None:
    """Each part of a universal binary is a whole binary, with a signature of its own."""
    with path.open("rb") as stream:
        if stream.read(4) != _UNIVERSAL:
            return
        count = int.from_bytes(stream.read(4))
        parts = struct.iter_unpack(">5I", stream.read(20 * count))
        ((offset, size),) = [(offset, size) for cpu, _, offset, size, _ in parts if cpu == _ARM64]
        stream.seek(offset)
        content = stream.read(size)
    path.write_bytes(content)


def pack_image(folder: Path, output: Path, quick: bool) -> None:
    """Linux cannot write APFS, and macOS mounts ISO 9660 with Rock Ridge's names and links."""
    volume = folder.with_suffix(".iso")
    run(
        "xorrisofs",
        "-quiet",
        "-r",
        "-D",
        "-l",
        "-no-pad",
        "-V",
        "Descent Lab",
        "-o",
        volume,
        folder,
    )
    write_disk_image(volume, output)
    volume.unlink()
