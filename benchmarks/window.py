"""Frame times through the real event loop, counted in buffer swaps, beside stock pyqtgraph."""

import sys
import time

import numpy as np
from msgspec.structs import replace
from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication

from core.gallery import OPENING
from core.scene.defaults import gallery_scene
from core.scene.edits import with_setting
from gui.app import configure
from gui.opengl import describe_opengl
from gui.window import Window

SECONDS = 3


def wait(seconds):
    loop = QEventLoop()
    QTimer.singleShot(int(1000 * seconds), loop.quit)
    loop.exec()


def frame_times(swapped, each_frame=lambda: None):
    stamps = []

    def count():
        stamps.append(time.perf_counter())
        each_frame()

    swapped.connect(count)
    each_frame()
    wait(SECONDS)
    swapped.disconnect(count)
    times = 1e3 * np.diff(stamps)
    return f"{times.mean():5.1f} ms a frame, 95% under {np.percentile(times, 95):.1f}"


def opened(scene, size):
    window = Window(scene)
    window.setGeometry(0, 0, *size)
    window.show()
    window.session.playback.set_playing(True)
    wait(2.5)
    return window, window.views.panels["surface"].view.view


def close(window):
    window.session.document.history.setClean()
    window.close()


def ours(size, steps):
    window, view = opened(replace(gallery_scene(OPENING), steps=steps), size)
    session = window.session
    print(f"{size[0]}x{size[1]}, {steps:,} steps")
    print("  playing               ", frame_times(view.frameSwapped))
    session.playback.seek(0)
    session.playback.shortest_period = 0
    print("  playing, no 60 Hz cap ", frame_times(view.frameSwapped))

    def drag():
        beta = 0.8 + 0.1 * np.sin(time.perf_counter())
        session.document.edit(with_setting(session.scene, 2, "beta", float(beta)), "drag", "drag")

    def orbit():
        camera = session.scene.view.camera
        session.document.look(camera=replace(camera, azimuth=(camera.azimuth + 1) % 360))

    print("  dragging β            ", frame_times(view.frameSwapped, drag))
    print("  turning the surface   ", frame_times(view.frameSwapped, orbit))
    session.playback.set_playing(False)
    wait(1)
    began = time.process_time()
    wait(1)
    print(f"  paused                 {100 * (time.process_time() - began):5.1f}% of a core")
    close(window)


def stock():
    import pyqtgraph.opengl as gl

    view, axis = gl.GLViewWidget(), np.linspace(-2, 2, 256)
    view.addItem(
        gl.GLSurfacePlotItem(x=axis, y=axis, z=np.add.outer(axis**2, axis**2) / 4, shader="shaded")
    )
    for seed in range(3):
        view.addItem(
            gl.GLLinePlotItem(
                pos=np.random.default_rng(seed).normal(0, 0.05, (200, 3)).cumsum(0), width=3
            )
        )
    view.setCameraPosition(distance=8)
    view.setGeometry(0, 0, 1920, 1080)
    view.show()
    wait(1)
    print("stock GLViewWidget alone, 1920x1080, 256x256 surface, three trails")
    print("  playing               ", frame_times(view.frameSwapped, view.update))


if __name__ == "__main__":
    application = QApplication(sys.argv)
    configure(application)
    print("OpenGL", describe_opengl())
    for size, steps in (((1280, 720), 200), ((1920, 1080), 200), ((1920, 1080), 100_000)):
        ours(size, steps)
    stock()
