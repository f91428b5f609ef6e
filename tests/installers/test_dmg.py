"""Inspects the disk image with other readers than its writer. Only a Mac runs the app."""

import hashlib
import plistlib
import struct
import sys
from pathlib import Path

import lief
import pytest
from PIL import Image

from core import VERSION
from installers.tools import SEVEN_ZIP
from tests.installers import using
from tests.installers.contents import binaries, check_contents

pytestmark = pytest.mark.package
on_a_mac = pytest.mark.skipif(sys.platform != "darwin", reason="needs a Mac")


@pytest.fixture(scope="module")
def volume(scratch):
    image, folder = using.built("dmg"), scratch / using.AWKWARD
    if sys.platform == "darwin":
        using.run("hdiutil", "attach", "-nobrowse", "-readonly", "-mountpoint", folder, image)
        yield folder
        using.run("hdiutil", "detach", "-force", folder)
        return
    assert "Everything is Ok" in using.run(
        SEVEN_ZIP, "t", "-tdmg", image
    )  # it checks the checksums
    using.run("dmg2img", "-s", image, scratch / "volume.iso")
    using.run("osirrox", "-indev", scratch / "volume.iso", "-extract", "/", scratch / "volume")
    assert (scratch / "volume/Applications").readlink() == Path("/Applications")
    yield scratch / "volume"


@pytest.fixture
def contents(volume):
    return volume / "Descent Lab.app/Contents"


def test_contents(volume):
    check_contents(volume)


def test_the_bundle_describes_itself(contents):
    info = plistlib.loads((contents / "Info.plist").read_bytes())
    assert info["CFBundleShortVersionString"] == VERSION
    assert info["UTExportedTypeDeclarations"][0]["UTTypeTagSpecification"] == {"public.filename-extension": ["descent"]}  # fmt: skip
    for program in (info["CFBundleExecutable"], "python3.13"):
        assert (contents / "MacOS" / program).stat().st_mode & 0o111 == 0o111
    with Image.open(contents / "Resources" / info["CFBundleIconFile"]) as icon:
        assert icon.size == (1024, 1024)
    assert (contents / "lib/python3.13/os.pyc").exists()  # by which Python finds its home


def signature_holds(path, binary):
    """Apple silicon refuses code with a page that differs from its hash in the code directory."""
    content, blob = path.read_bytes(), bytes(binary.code_signature.content)
    directory = blob[int.from_bytes(blob[16:20]) :]
    hashes, _, _, pages, limit, size, kind, _, shift = struct.unpack_from(">5I4B", directory, 16)
    digest = hashlib.sha1 if kind == 1 else hashlib.sha256
    found = (digest(content[at : min(at + (1 << shift), limit)]) for at in range(0, limit, 1 << shift))  # fmt: skip
    return b"".join(each.digest() for each in found) == directory[hashes : hashes + pages * size]


def test_each_binary_is_signed_for_apple_silicon_and_finds_its_libraries(contents):
    oldest = plistlib.loads((contents / "Info.plist").read_bytes())["LSMinimumSystemVersion"]
    paths = list(binaries(contents))
    assert len(paths) > 100
    for path in paths:
        (binary,) = fat = lief.MachO.parse(str(path), lief.MachO.ParserConfig.quick)
        assert fat.size == 1 and binary.header.cpu_type.name == "ARM64", path
        # PySide's own libraries name macOS 26, although their wheels are published for 14.
        if not ("abi3" in path.name and path.parent.name in ("PySide6", "shiboken6")):
            assert binary.build_version.minos[:2] <= list(map(int, oldest.split("."))), path
        assert signature_holds(path, binary), path
        searched = [each.path for each in binary.rpaths] + [str(contents / "lib")]
        for library in binary.libraries:
            if library.command.name != "ID_DYLIB" and not library.name.startswith(("/usr/lib/", "/System/")):  # fmt: skip
                places = (library.name.replace("@rpath", each) for each in searched)
                assert any(Path(each.replace("@loader_path", str(path.parent))).exists() for each in places), (path, library.name)  # fmt: skip


@on_a_mac
def test_use(contents, tmp_path):
    variables = {"HOME": str(tmp_path), "PATH": "/usr/bin:/bin"} | using.stranger_python(tmp_path)
    app = using.App([contents / "MacOS/descent-lab"], tmp_path, {"env": variables})
    using.check_numbers(app)
    using.check_exports(app)
    using.check_window(app, "dmg", [using.PAST_SIDEBAR])
