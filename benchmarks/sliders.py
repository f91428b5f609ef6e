"""From a slider's move to the new paths on screen, with six runs playing and the map refining."""

import time

import numpy as np

from benchmarks.screen import (
    Paints,
    close,
    opened,
    play,
    six_runs,
    start,
    wait,
    wait_until,
    window_frame_time,
)
from benchmarks.timing import report
from core.scene.edits import with_view
from gui.views.map.spec import look_at_map

MOVES = 100


class Watch:
    """Which scene's paths the 2D and the 3D view last put on the screen."""

    def __init__(self, window):
        self.session, panels = window.session, window.views.panels
        self.painted = self.flat = self.raised = self.arrived = None
        Paints(panels["contour"].view.contour.viewport(), self.paint).shown.connect(self.show)
        panels["surface"].view.view.frameSwapped.connect(self.swap)

    def paint(self):
        self.painted = self.session.results.paths.scene

    def show(self):
        self.flat = self.painted
        self.stamp()

    def swap(self):
        self.raised = self.session.results.paths.scene
        self.stamp()

    def stamp(self):
        if self.arrived is None and self.flat is self.raised is self.session.scene:
            self.arrived = time.perf_counter()


def delays(window, slider, watch, before_each=lambda: None):
    times, middle = [], slider.scale.share(slider.value)
    slider.track.sliderPressed.emit()
    for move in range(MOVES):
        before_each()
        wait(0.01 + move % 7 / 400)  # so that moves fall anywhere in a frame
        began, watch.arrived = time.perf_counter(), None
        slider.track.dragged.emit(middle - 0.005 * (1 + move % 11))
        wait_until(lambda: watch.arrived)
        times.append(1e3 * (watch.arrived - began))
    slider.track.sliderReleased.emit()
    return times


def keep_refining(window):
    view = window.views.panels["map"].view
    if not view.sweeping.busy:
        (low, high), upward = view.map_spec.window
        look_at_map(window.session, axes=view.map_spec.names, window=((low, high + 1e-3), upward))


if __name__ == "__main__":
    application = start()
    scene = six_runs()
    window = opened(with_view(scene, panels=(*scene.view.panels, "map")))
    watch, beta = Watch(window), window.sidebar.cards[2].sliders["beta"]
    print(f"a playback frame without the 60 Hz cap: {window_frame_time(window):.1f} ms")
    frame = window_frame_time(window, capped=True)
    window.session.playback.set_speed(0.1)
    for work, slider, before_each in (
        ("β, map refining", beta, lambda: keep_refining(window)),
        ("β, map finished", beta, lambda: None),
        ("κ: all runs, landscape and map", window.sidebar.landscape.sliders["κ"], lambda: None),
    ):
        play(window.session, capped=True)
        times = delays(window, slider, watch, before_each)
        report(f"{work}, 95th percentile", np.percentile(times, 95), "a frame", frame, 1 / 2)
        print(f"  median {np.median(times):.1f} ms")
        wait(1.5)
    close(window)
