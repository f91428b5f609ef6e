import http.server
import json
import os
import subprocess
import sys
import threading
from contextlib import closing

import pytest

from core.addon import driver
from core.addon.adding import add_gpu
from core.addon.place import addon_prefix, packages_in
from core.errors import UserError
from tests.core.addon.stand_ins import build_driver, isolate, package_folder
from tests.core.engines.host_cuda import forget_engines
from tests.support import ROOT

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the stand-in driver is Linux's")
GPU = driver.Gpu("Test Card", 13)


@pytest.fixture
def home(tmp_path, monkeypatch):
    return isolate(monkeypatch, tmp_path)


@pytest.fixture
def earlier(home):
    """Whatever happens in the test, the add-on that was there before is all that is left."""
    addon_prefix().mkdir(parents=True)
    (addon_prefix() / "earlier").touch()
    yield
    assert sorted(home.rglob("*")) == [addon_prefix(), addon_prefix() / "earlier"]


@pytest.mark.parametrize(
    ("version", "capability", "cuda"),
    [(13000, 75, 13), (14010, 120, 13), (13000, 70, 12), (13000, 61, 12), (12040, 90, 12)],
)
def test_cuda_suits_both_the_driver_and_the_card(version, capability, cuda, tmp_path, monkeypatch):
    monkeypatch.setattr(driver, "_LIBRARY", build_driver(tmp_path, version, capability))
    assert driver.find_gpu() == ("Test Card", cuda)


@pytest.mark.parametrize(
    ("traits", "cause"),
    [(None, "no NVIDIA driver"), ({"version": 11080}, "CUDA 11"), ({"status": 100}, "no GPU")],
)
def test_nothing_is_offered_without_a_usable_driver(traits, cause, cli, home, monkeypatch):
    folder = home.parents[1]
    library = build_driver(folder, **traits) if traits else str(folder / "absent")
    monkeypatch.setattr(driver, "_LIBRARY", library)
    status, _, said = cli("doctor --add-gpu")
    assert status == 2 and cause in said
    assert not home.exists()


def test_doctor_offers_and_adds_only_when_asked(cli, home, tmp_path, monkeypatch):
    monkeypatch.setattr(driver, "_LIBRARY", build_driver(tmp_path))
    monkeypatch.setitem(sys.modules, "cupy", None)
    forget_engines()
    package_folder(tmp_path / "my wheels")
    report = cli("doctor")[1]
    forget_engines()
    assert "Test Card, for CUDA 13" in report and "doctor --add-gpu" in report
    assert not home.exists()
    assert "now uses the Test Card" in cli("doctor --add-gpu --packages 'my wheels'")[1]
    assert list(home.iterdir()) == [addon_prefix()]
    assert not list(packages_in(addon_prefix()).glob("numpy*"))
    scene = "--loss", "x^2", "--start", "1", "--optimizer", "gd:lr=0.25", "--steps", "3"
    command = [sys.executable, ROOT / "main.py", "run", *scene, "--engine", "cupy", "--json"]
    result = json.loads(subprocess.check_output(command))
    assert (result["engine"], result["runs"][0]["final"]) == ("cupy", [0.125])


@pytest.mark.parametrize(
    ("fault", "cause"),
    [("absent", "no folder"), ("incomplete", "cuda-toolkit"), ("damaged", "invalid"), ("unusable", "no kernel image")],
)  # fmt: skip
def test_a_failure_changes_nothing(fault, cause, earlier, tmp_path):
    if fault == "unusable":  # and an attempt that was killed long ago is cleared away
        (abandoned := addon_prefix().with_name("gpu-draft-old")).mkdir()
        os.utime(abandoned, (0, 0))
    folder = package_folder(tmp_path / "wheels", "raise RuntimeError('no kernel image')")
    (toolkit,) = folder.glob("cuda_toolkit*")
    if fault == "incomplete":
        toolkit.unlink()
    if fault == "damaged":
        toolkit.write_bytes(toolkit.read_bytes()[:100])
    with pytest.raises(UserError, match=cause):
        list(add_gpu(GPU, folder / "absent" if fault == "absent" else folder))


def test_a_download_shows_progress_and_can_be_cancelled(earlier, tmp_path, monkeypatch):
    folder, over = package_folder(tmp_path / "wheels", ballast=8_000_000), threading.Event()

    class Stalling(http.server.SimpleHTTPRequestHandler):
        def copyfile(self, source, output):
            output.write(source.read(4_000_000))
            if source.read(1):
                over.wait(60)

    with http.server.ThreadingHTTPServer(
        ("127.0.0.1", 0), lambda *request: Stalling(*request, directory=folder)
    ) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("PIP_FIND_LINKS", f"http://127.0.0.1:{server.server_port}/")
        with closing(add_gpu(GPU)) as steps:
            step = next(step for step in steps if (step.fraction or 0) > 0.4)
        over.set()
        server.shutdown()
    assert step.package == "cupy_cuda13x" and step.fraction <= 0.5
