"""Milliseconds a frame at 1920×1080, without the 60 Hz cap, beside stock pyqtgraph."""

from functools import partial
from itertools import cycle

import numpy as np
from msgspec.structs import replace

from benchmarks.peers.with_pyqtgraph import stock_contours, stock_surface
from benchmarks.screen import (
    SIZE,
    Paints,
    alone,
    close,
    frame_time,
    opened,
    play,
    six_runs,
    start,
    wait,
    window_frame_time,
)
from benchmarks.timing import report
from core.scene.gallery import OPENING, gallery_scene


def turn(session):
    camera = session.scene.view.camera
    session.document.look(camera=replace(camera, azimuth=(camera.azimuth + 1) % 360))


def fill_screen(view):
    view.setGeometry(0, 0, *SIZE)
    view.show()
    wait(1)


def playing(show_until):
    steps = cycle(range(500, 1000))
    return lambda: show_until(next(steps))


def surface():
    """Returns the stock view's time while playing."""
    host, session = alone("surface", six_runs())
    play(session)
    ours = frame_time(host.view.frameSwapped)
    play(session)
    turning = frame_time(host.view.frameSwapped, partial(turn, session))
    session.playback.set_playing(False)
    stage = host.view.projection
    low, high = np.transpose(stage.surface.region)
    paths = session.results.outcome.paths
    trails = [stage.world((path.weights - low) / (high - low)) / stage.extent for path in paths]
    host.release()
    host.close()

    view, show_until = stock_surface(stage.surface.heights[:256, :256], trails)
    fill_screen(view)
    stock = frame_time(view.frameSwapped, playing(show_until))
    stock_turning = frame_time(view.frameSwapped, lambda: view.orbit(1, 0))
    view.close()
    report("3D view playing, six trails", ours, "GLViewWidget", stock, 4)
    report("3D view turning", turning, "GLViewWidget", stock_turning, 2)
    return stock


def whole_window(stock):
    window = opened(gallery_scene(OPENING))
    ours = window_frame_time(window)
    close(window)
    report("whole window playing", ours, "GLViewWidget", stock, 2)


def contour():
    times = []
    for steps in (100_000, 1000):
        stack, session = alone("contour", six_runs(steps))
        play(session)
        wait(1)
        times.append(frame_time(Paints(stack.contour.viewport()).shown))
        session.playback.set_playing(False)
        stack.close()
    contours, paths = stack.contour.contours, session.results.outcome.paths
    view, show_until = stock_contours(contours.shades, contours.window, [p.weights for p in paths])
    fill_screen(view)
    stock = frame_time(Paints(view.viewport()).shown, playing(show_until))
    report("contour view playing, six trails", times[1], "PlotWidget", stock, 4)
    report("the same at 100,000 steps", times[0], "1,000 steps", times[1], 1 / 1.5)


if __name__ == "__main__":
    application = start()
    whole_window(surface())
    contour()
