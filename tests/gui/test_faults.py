"""What is missing or breaks is said in the window, and the rest carries on."""

import gc
import os
import subprocess
import sys
import threading
from types import SimpleNamespace

import pytest
from msgspec.structs import replace
from PySide6.QtCore import QTimer
from PySide6.QtGui import QGuiApplication, QOpenGLContext
from PySide6.QtWidgets import QDialog, QLabel

from core.analysis import outcome as outcomes
from core.engines import choice, speeds
from core.engines.job import Job
from core.errors import UserError
from core.lessons.library import lesson_named
from core.scene.edits import with_setting, with_view
from core.scene.gallery import GALLERY, OPENING, gallery_scene
from core.scene.styles import with_styles
from core.scene.training_gallery import TRAINING_GALLERY
from gui.panels import view_area
from gui.views.surface import host
from gui.window.unexpected_errors import UnexpectedErrors
from tests.core.engines.host_cuda import HostCupy, forget_engines
from tests.gui.staleness import stale_results
from tests.support import ROOT

WITH_MAP = with_view(gallery_scene(OPENING), panels=("contour", "map"))
NO_DISPLAY = {
    name: value
    for name, value in os.environ.items()
    if name not in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
}
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="the others always have a display")


def started(*words, **display):
    line = [sys.executable, ROOT / "main.py", *words]
    return subprocess.run(
        line, env=NO_DISPLAY | display, capture_output=True, text=True, timeout=99
    )


@pytest.fixture
def dead_display(tmp_path):
    """A display's name may be the path of its socket, and nothing listens at this one."""
    return {"DISPLAY": str(tmp_path / "gone:0")}


@pytest.fixture
def engines():
    forget_engines()
    yield
    forget_engines()


@on_linux
def test_without_a_display_there_is_a_message_and_no_abort(dead_display):
    for display, cause in (({}, "there is no display"), (dead_display, "gone:0")):
        done = started(**display)
        assert (done.returncode, done.stderr.count("\n"), cause in done.stderr) == (2, 1, True)


@on_linux
def test_render_needs_no_living_display_and_keeps_nothing(dead_display, tmp_path):
    picture, home = tmp_path / "out.png", tmp_path / "home"
    done = started(
        "render", "--size", "320x200", "-o", picture, DESCENT_LAB_HOME=home, **dead_display
    )
    assert (done.returncode, done.stderr, picture.exists(), home.exists()) == (0, "", True, False)


def test_without_opengl_the_panel_says_so_and_slides_show_contours(launch, monkeypatch):
    def refuse():
        raise UserError("this display offers no OpenGL")

    for module in (host, view_area):
        monkeypatch.setattr(module, "describe_opengl", refuse)
    app = launch()
    assert "offers no OpenGL" in app.view("surface").apology.text()
    assert len(app.ink(app.plane, 0)) > 20
    app.session.lesson_state.follow(lesson_named("momentum"), "momentum")
    panels = app.window.views.panels
    assert (panels["surface"].isVisible(), "OpenGL" in panels["contour"].title.text()) == (
        False,
        True,
    )


def test_a_lost_context_is_replaced_unless_that_is_lost_too(app, monkeypatch):
    panel = app.view("surface")
    before, first = app.picture(panel), app.surface
    first.context().create()  # which destroys the driver's context, and all that was in it
    app.settle()
    assert app.surface is not first
    assert (abs(app.picture(panel) - before).sum(-1) > 30).mean() < 0.001

    monkeypatch.setattr(host, "SHORTEST_LIFE", 1e9)
    monkeypatch.setattr(QOpenGLContext, "isValid", lambda _: False)  # as after a driver's reset
    app.playback.set_playing(True)
    app.qtbot.waitUntil(panel.apology.isVisible)
    assert "keeps losing" in panel.apology.text()
    app.qtbot.waitUntil(lambda: app.playback.position > 3)


def test_without_llvmlite_numpy_computes_and_the_status_bar_says_so(engines, launch, monkeypatch):
    for name in [name for name in sys.modules if name.startswith("core.engines.native.")]:
        monkeypatch.delitem(sys.modules, name)
    for name in [name for name in sys.modules if name.startswith("llvmlite")] or ["llvmlite"]:
        monkeypatch.setitem(sys.modules, name, None)
    app = launch()
    status = app.window.status
    assert (status.engine.text(), "llvmlite" in status.trouble.text()) == ("Engine: numpy", True)
    assert app.cards[0].verdict.text().startswith("✓ converged")


def test_cupy_without_a_driver_hands_over_and_says_why(engines, launch, monkeypatch, tmp_path):
    def no_driver(_):
        raise RuntimeError("cudaErrorInsufficientDriver: CUDA driver version is insufficient")

    monkeypatch.setitem(sys.modules, "cupy", HostCupy(tmp_path))
    monkeypatch.setattr(HostCupy.cuda.runtime, "getDeviceProperties", no_driver)
    monkeypatch.setitem(speeds.COMPILE_SECONDS, Job, 0)  # so that this small map is worth a GPU
    app = launch(WITH_MAP)
    assert "cudaErrorInsufficientDriver" in app.window.status.trouble.text()
    assert app.view("map").painted.sweep_map.engine == "native"


def test_a_gpu_that_runs_out_of_memory_mid_sweep_hands_over(launch, monkeypatch, tmp_path):
    launches = []

    def kernel(*_, **__):
        def launch_once(*_, **__):
            launches.append(True)
            if len(launches) > 1:
                raise MemoryError("Out of memory allocating 2,097,152 bytes")

        launch_once.kernel = SimpleNamespace(ptr=0)
        return launch_once

    gpu = HostCupy(tmp_path)
    monkeypatch.setattr(gpu, "RawKernel", kernel)
    with gpu.installed():
        choice.load_engine("cupy")
        monkeypatch.setattr(sys.modules["core.engines.cupy_kernel"], "FIRST_LAUNCH_COST", 1)
        app = launch(WITH_MAP)
        sweep_map = app.view("map").painted.sweep_map
        assert (len(launches), sweep_map.side, sweep_map.engine) == (2, 512, "native")
        assert "Out of memory" in app.window.status.trouble.text()


@pytest.mark.qt_no_exception_capture
def test_an_error_on_any_thread_gets_one_quiet_notice(app, monkeypatch):
    def fail(message):
        raise LookupError(message)

    for module, hook in ((sys, "excepthook"), (sys, "unraisablehook"), (threading, "excepthook")):
        monkeypatch.setattr(module, hook, getattr(module, hook))  # to be put back
    UnexpectedErrors(app.window.notices)
    QTimer.singleShot(0, lambda: fail("in a slot"))
    threading.Thread(target=fail, args=["on a thread"]).start()
    with monkeypatch.context() as patch:
        patch.setattr(outcomes, "judge_path", lambda *_: fail("in a worker"))
        app.type(app.cards[0].sliders["lr"].field, "0.01")
    assert len(app.window.notice_bar.findChildren(QLabel)) == 1
    assert QGuiApplication.modalWindow() is None
    app.click(app.notice_buttons()["Copy the details"])
    details = QGuiApplication.clipboard().text()
    for place in ("in a slot", "on a thread", "in a worker"):
        assert f"LookupError: {place}" in details
    app.click(app.notice_buttons()["Dismiss"])
    app.session.document.edit(with_setting(app.scene, 0, "lr", 0.02), "edit")
    app.settle()
    assert (app.notice_buttons(), app.outcome.scene.runs) == ({}, app.scene.runs)


def test_a_worker_never_collects_qt_objects(app):
    threads = []

    def litter():
        for _ in range(300_000):
            (cycle := []).append(cycle)

    gc.callbacks.append(note := lambda *_: threads.append(threading.current_thread()))
    (thread := threading.Thread(target=litter)).start()
    thread.join()
    app.settle()
    gc.callbacks.remove(note)
    assert set(threads) == {threading.main_thread()}


def test_closing_before_the_first_paths_ends_the_process():
    script = (
        "import gui.app, main; from PySide6.QtCore import QTimer; "
        "gui.app.make_lasting = lambda window: QTimer.singleShot(0, window.close); "
        "raise SystemExit(main.main([]))"
    )
    assert subprocess.run([sys.executable, "-c", script], cwd=ROOT, timeout=60).returncode == 0


def test_the_window_is_not_rebuilt_under_a_question(app):
    sidebar, question = app.window.sidebar, QDialog(app.window, modal=True)
    question.show()
    app.window.choose_language("en")
    app.qtbot.wait(150)
    assert app.window.sidebar is sidebar
    question.accept()
    app.qtbot.waitUntil(lambda: app.window.sidebar is not sidebar)
    app.settle()


def test_more_steps_than_the_views_hold_are_refused_and_the_scene_stays(launch):
    scene = gallery_scene(OPENING)
    app = launch(with_styles(replace(scene, steps=100_000, runs=scene.runs[:1] * 41)))
    assert "4,000,000" in app.window.status.trouble.text()
    app.type(app.window.playback_bar.steps, "100")
    assert len(app.outcome.paths) == 41


@pytest.mark.parametrize(("name", "view"), [("neuron", "map"), ("spiral", "fit")])
def test_what_a_missing_engine_could_not_draw_is_drawn_by_the_next(name, view, app, monkeypatch):
    loaded, absent = choice.load_engine, "No module named 'cupy'"
    monkeypatch.setattr(choice, "load_engine", lambda n: absent if n == "cupy" else loaded(n))
    scene = gallery_scene(GALLERY[name]) if name in GALLERY else TRAINING_GALLERY[name].scene
    panels = ("contour", "surface", view)
    app.session.results.choose_engine("cupy")
    app.session.document.load(with_view(replace(scene, steps=2), panels=panels), None)
    app.settle()
    assert absent in app.window.status.trouble.text()
    app.session.results.choose_engine("auto")
    app.settle()
    assert list(stale_results(app.window)) == []
    assert view != "map" or app.view("map").is_fresh
    assert not app.window.status.trouble.text()
