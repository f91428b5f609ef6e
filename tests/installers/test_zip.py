import re
import shutil
import zipfile

import lief
import pytest
from PIL import Image

from tests.installers import using
from tests.installers.contents import binaries, check_contents, linked_names

pytestmark = pytest.mark.package
# What every Windows 10 has.
SYSTEM = re.compile(r"api-ms-win-.*|(advapi32|authz|avicap32|bcrypt|bcryptprimitives|comdlg32|crypt32|d3d9|d3d11|d3d12|dwmapi|dwrite|dxgi|gdi32|icuuc|imm32|iphlpapi|kernel32|mpr|mscms|msvcrt|ncrypt|netapi32|ntdll|ole32|oleaut32|psapi|rpcrt4|secur32|setupapi|shell32|shlwapi|uiautomationcore|user32|userenv|usp10|uxtheme|version|winmm|ws2_32|wtsapi32)\.dll")  # fmt: skip


@pytest.fixture(scope="module")
def installed(scratch):
    with zipfile.ZipFile(using.built("zip")) as archive:
        archive.extractall(scratch / using.AWKWARD)
    (folder,) = (scratch / using.AWKWARD).iterdir()
    return folder


@pytest.fixture
def app(installed, windows, tmp_path):
    return windows.app(installed / "descent-lab.exe", tmp_path, using.stranger_python(tmp_path))


def test_contents(installed):
    check_contents(installed)
    paths = [path.relative_to(installed).as_posix().lower() for path in installed.rglob("*")]
    assert len(set(paths)) == len(paths) and max(map(len, paths)) < 140  # Windows stops at 260


def test_it_links_only_to_itself_and_to_windows(installed):
    bundled = {path.name.lower() for path in binaries(installed)}
    needed = {name.lower() for path in binaries(installed) for name in linked_names(path)}
    assert sorted(name for name in needed - bundled if not SYSTEM.fullmatch(name)) == []


def test_only_the_command_line_has_a_console(installed):
    for name, subsystem in (("Descent Lab.exe", "WINDOWS_GUI"), ("descent-lab.exe", "WINDOWS_CUI")):
        program = lief.parse(str(installed / name))
        assert program.optional_header.subsystem.name == subsystem
        assert program.resources_manager.has_icons


def test_numbers(app):
    using.check_numbers(app)


def test_exports(app):
    using.check_exports(app)


def test_doctor_starts_python_and_not_the_launcher(app):
    assert re.search(r"native +ok.*OpenGL +(ok|missing: .*OpenGL)", app("doctor"), re.DOTALL)


def test_window(installed, windows, tmp_path):
    using.check_window(
        windows.app(installed / "Descent Lab.exe", tmp_path), "zip", [using.PAST_SIDEBAR]
    )


def test_the_3d_view(app, windows):
    """As a picture, since Wine under Xvfb shows any OpenGL window inside another as black."""
    if not windows.prefix and "OpenGL   missing" in app("doctor"):
        pytest.skip("this Windows has no OpenGL 3.3")
    app("render", "--view", "surface", "--size", "640x480", "-o", "surface.png")
    with Image.open(app.folder / "surface.png") as picture:
        assert using.shows_runs(picture)


def test_a_launcher_taken_from_its_folder_says_so(installed, windows, tmp_path):
    alone = shutil.copy(installed / "descent-lab.exe", tmp_path)
    assert "Extract the whole zip" in windows.run(alone, status=1)


def test_mathematics_is_typeset(installed, windows, tmp_path):
    python = windows.app(installed / "descent-runtime/python.exe", tmp_path)
    script = (
        "from gui.widgets.typeset import typeset_svg; print(len(typeset_svg(chr(947) + '^2', 14)))"
    )
    assert int(python("-c", script)) > 500
