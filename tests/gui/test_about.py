"""The About box, the icon, the offer of the GPU add-on, and errors at a start from the desktop."""

import site
import sys

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QLabel, QPlainTextEdit, QPushButton, QWidget

from core import VERSION
from core.addon import driver
from core.addon.place import addon_prefix
from core.engines.choice import require_engine
from gui.dialogs import about
from gui.dialogs.gpu_offer import offer_gpu
from gui.style.icon import application_icon
from tests.core.addon.stand_ins import build_driver, isolate, package_folder
from tests.core.engines.host_cuda import forget_engines

PATIENCE = 90_000


@pytest.fixture
def parent(qtbot):
    qtbot.addWidget(widget := QWidget())
    yield widget


@pytest.fixture
def home(tmp_path, monkeypatch):
    if sys.platform != "linux":
        pytest.skip("the stand-in driver is Linux's")
    monkeypatch.setattr(driver, "_LIBRARY", build_driver(tmp_path))
    monkeypatch.setattr(sys, "path", sys.path.copy())
    monkeypatch.setattr(site, "PREFIXES", site.PREFIXES.copy())
    monkeypatch.delitem(sys.modules, "cupy", raising=False)
    forget_engines()
    yield isolate(monkeypatch, tmp_path)
    sys.modules.pop("cupy", None)
    forget_engines()


def test_the_icon_is_an_orange_path_on_a_rounded_tile():
    image = application_icon().pixmap(256).toImage()
    assert image.pixelColor(14, 14).alpha() == 0
    assert image.pixelColor(200, 40).name() == "#24344a"
    assert image.pixelColor(169, 160).name() == "#ff8a2b"  # the minimum


def test_about_gives_the_version_and_the_bundled_licences(parent, tmp_path, monkeypatch):
    (tmp_path / "notices.txt").write_text("<b>Terms</b> ©", encoding="utf-8")
    monkeypatch.setattr(about, "NOTICES", tmp_path / "notices.txt")
    box = about.show_about(parent)
    assert f"Version {VERSION}" in [label.text() for label in box.findChildren(QLabel)]
    next(each for each in box.findChildren(QPushButton) if each.text() == "Licences").click()
    assert box.findChild(QPlainTextEdit).toPlainText() == "<b>Terms</b> ©"
    box.findChild(about.Licences).reject()
    box.reject()


def test_without_a_driver_nothing_is_offered(parent, qtbot, tmp_path, monkeypatch):
    monkeypatch.setattr(driver, "_LIBRARY", str(tmp_path / "absent"))
    dialog = offer_gpu(parent)
    qtbot.waitUntil(lambda: dialog.heading.text() == "No NVIDIA driver was found")
    assert not dialog.download.isVisible() and not dialog.bar.isVisible()
    dialog.leave.click()


def test_the_gpu_is_added_when_asked_and_after_a_failure(parent, qtbot, home, monkeypatch):
    dialog = offer_gpu(parent)
    qtbot.waitUntil(dialog.download.isVisible)
    assert dialog.heading.text() == "Test Card" and not home.exists()
    dialog.add(home.parents[1])
    assert dialog.bar.isVisible() and not dialog.download.isVisible()
    qtbot.waitUntil(dialog.problem.isVisible, timeout=PATIENCE)
    assert "cupy-cuda13x" in dialog.problem.text() and not list(home.iterdir())

    monkeypatch.setenv("PIP_FIND_LINKS", str(package_folder(home.parents[1] / "wheels")))
    dialog.download.click()
    qtbot.waitUntil(dialog.bar.isHidden, timeout=PATIENCE)
    assert dialog.detail.text() == "Large maps and clouds use this GPU."
    assert list(home.iterdir()) == [addon_prefix()]
    assert "emulated" in require_engine("cupy").describe()
    dialog.leave.click()


def test_cancelling_leaves_nothing(parent, qtbot, home):
    dialog = offer_gpu(parent)
    qtbot.waitUntil(dialog.download.isVisible)
    dialog.add(package_folder(home.parents[1] / "wheels", "import time; time.sleep(600)"))
    qtbot.waitUntil(lambda: dialog.detail.text() == "Trying the GPU…", timeout=PATIENCE)
    dialog.leave.click()
    qtbot.waitUntil(lambda: not list(home.iterdir()), timeout=PATIENCE)


def test_a_start_from_the_desktop_shows_its_error_in_a_box(cli):
    shown = []

    def read():
        if box := QApplication.activeModalWidget():
            shown.append(box.text())
            box.accept()

    timer = QTimer(interval=10, timeout=read)
    timer.start()
    assert cli("--from-desktop gone.descent")[0] == 2
    timer.stop()
    assert len(shown) == 1 and "gone.descent" in shown[0]
