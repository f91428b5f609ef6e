"""Opens the window or one view, and counts the frames that reach the screen."""

import sys
import time

import numpy as np
from msgspec.structs import replace
from PySide6.QtCore import QEvent, QEventLoop, QObject, QTimer, Signal
from PySide6.QtWidgets import QApplication

from core.scene.gallery import OPENING, gallery_scene
from core.scene.spec import read_spec
from core.scene.styles import with_styles
from gui.app import configure
from gui.platform.opengl import describe_opengl
from gui.state.session import Session
from gui.views.catalogue import VIEWS
from gui.window.main_window import Window

SIZE = 1920, 1080
SECONDS = 3
SIX_RUNS = (
    "gd:lr=0.0795",
    "sgd:lr=0.025,noise=2",
    "momentum:lr=0.002,beta=0.98",
    "nesterov:lr=0.0005,beta=0.99",
    "heavy-ball:lr=0.001,beta=0.9,noise=3",
    "adam:lr=0.01,beta1=0.9,beta2=0.999,eps=1e-8",
)


def start():
    application = QApplication(sys.argv)
    configure(application)
    application.setQuitOnLastWindowClosed(False)
    print("OpenGL", describe_opengl())
    return application


def six_runs(steps=1000):
    runs = tuple(map(read_spec, SIX_RUNS))
    return with_styles(replace(gallery_scene(OPENING), steps=steps, runs=runs))


def wait(seconds):
    loop = QEventLoop()
    QTimer.singleShot(int(1000 * seconds), loop.quit)
    loop.exec()


def wait_until(condition):
    while not condition():
        QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)


class Paints(QObject):
    """Tells when a widget has been painted and handed to the display."""

    shown = Signal()

    def __init__(self, widget, on_paint=lambda: None):
        super().__init__(widget)
        self._on_paint = on_paint
        widget.installEventFilter(self)

    def eventFilter(self, watched, event):
        if event.type() == QEvent.Type.Paint:
            self._on_paint()
            QTimer.singleShot(0, self, self.shown.emit)
        return False


def frame_time(shown, each_frame=lambda: None):
    """The mean, in milliseconds."""
    stamps = []

    def count():
        stamps.append(time.perf_counter())
        each_frame()

    shown.connect(count)
    each_frame()
    wait(SECONDS)
    shown.disconnect(count)
    return 1e3 * np.diff(stamps).mean()


def play(session, capped=False):
    """From half way: at 60 frames a second, or as fast as they can be drawn."""
    session.playback.shortest_period = capped / 60
    session.playback.seek(session.scene.steps / 2)
    session.playback.set_playing(True)


def opened(scene):
    window = Window(scene)
    window.setGeometry(0, 0, *SIZE)
    window.show()
    wait(2.5)
    return window


def close(window):
    window.session.document.history.setClean()
    window.close()


def alone(name, scene):
    """One view that fills the screen, and its session."""
    session = Session(scene, None, "auto", QApplication.instance())
    view = VIEWS[name].build(session)
    view.setGeometry(0, 0, *SIZE)
    view.show()
    wait(2.5)
    return view, session


def window_frame_time(window, capped=False):
    """Playing, in the slowest of the three views that the window opens with."""
    views, times = {name: panel.view for name, panel in window.views.panels.items()}, []
    plots = views["contour"].contour, views["loss"]
    for shown in (views["surface"].view.frameSwapped, *(Paints(p.viewport()).shown for p in plots)):
        play(window.session, capped)
        times.append(frame_time(shown))
    return max(times)
