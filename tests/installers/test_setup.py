"""On Windows itself this installs for the current user, and removes any copy that they have."""

import shutil
import time

import pytest

from core import VERSION
from installers.windows.build import pack_setup
from tests.installers import using

pytestmark = pytest.mark.package
ENTRY = r"Microsoft\Windows\CurrentVersion\Uninstall\DescentLab"


def install_an_older_version(windows, scratch):
    (runtime := scratch / "older/descent-runtime").mkdir(parents=True)
    for path in (runtime / "python312.dll", runtime / "outdated", runtime.parent / "Descent Lab.exe"):  # fmt: skip
        path.write_text("old")
    pack_setup(runtime.parent, scratch / "older.exe", quick=True, version="0.0.1")
    windows.run(scratch / "older.exe", "/S")
    assert "0.0.1" in windows.registry(ENTRY)


def test_upgrade_use_and_uninstall(windows, scratch):
    setup, local = using.built("setup"), windows.profile / "AppData/Local"
    folder = local / "Programs/Descent Lab"
    shortcut = windows.profile / "AppData/Roaming/Microsoft/Windows/Start Menu/Programs/Descent Lab.lnk"  # fmt: skip
    if shutil.which("makensis") and windows.prefix:
        install_an_older_version(windows, scratch)
        assert (folder / "descent-runtime/outdated").exists()
    windows.run(setup, "/S")
    assert not (folder / "descent-runtime/outdated").exists()
    assert VERSION in windows.registry(ENTRY) and shortcut.exists()
    assert "DescentLab.Scene" in windows.registry(r"Classes\.descent")
    assert r'\Descent Lab.exe" "%1"' in windows.registry(r"Classes\DescentLab.Scene")

    # The scenes are saved in the worst place: the app's own folder.
    app = windows.app(folder / "descent-lab.exe", folder)
    using.check_numbers(app)
    app("save", "-o", "درس.descent")
    with windows.app(folder / "Descent Lab.exe", folder).started("درس.descent") as window:
        using.check_playing(window, "setup", [using.PAST_SIDEBAR])
        files = set(folder.rglob("*"))
        windows.run(setup, "/S", status=2)  # it refuses while the app runs
        assert set(folder.rglob("*")) == files

    (local / "descent-lab/gpu-cpython-313").mkdir(parents=True)
    windows.run(folder / "Uninstall.exe", "/S")
    deadline = time.monotonic() + using.PATIENCE
    while windows.registry(ENTRY):  # the uninstaller goes on in a copy of itself
        assert time.monotonic() < deadline
        time.sleep(0.5)
    assert {path.name for path in folder.iterdir()} == {"مشهد 1.descent", "درس.descent"}
    assert not shortcut.exists() and not list(local.glob("descent-lab/gpu*"))
    assert not windows.registry(r"Classes\.descent") + windows.registry(r"Classes\DescentLab.Scene")
