"""Networks in the window: γ dragged, an architecture edited, and the largest network trained."""

import resource
import time

import numpy as np
from msgspec.structs import replace

from benchmarks.screen import Paints, close, frame_time, opened, play, start, wait, wait_until
from benchmarks.timing import report
from core.scene.edits import with_network
from core.scene.training_gallery import TRAINING_GALLERY
from gui.state.task_slot import busy_slots

MOVES = 100


class Watch:
    """When the loss view first showed curves of the present scene."""

    def __init__(self, window):
        self.session, self.painted, self.arrived = window.session, None, None
        self.paints = Paints(window.views.panels["loss"].view.viewport(), self.paint)
        self.paints.shown.connect(self.show)

    def paint(self):
        assert not self.session.results.failure
        self.painted = self.session.results.paths.scene

    def show(self):
        if self.arrived is None and self.painted is self.session.scene:
            self.arrived = time.perf_counter()

    def delay(self, action, *arguments):
        began, self.arrived = time.perf_counter(), None
        action(*arguments)
        wait_until(lambda: self.arrived)
        return 1e3 * (self.arrived - began)


def drags(window, watch):
    slider, times = window.sidebar.cards[2].sliders["lr"], []
    middle = slider.scale.share(slider.value)
    slider.track.sliderPressed.emit()
    for move in range(MOVES):
        wait(0.01 + move % 7 / 400)  # so that moves fall anywhere in a frame
        times.append(watch.delay(slider.track.dragged.emit, middle - 0.005 * (1 + move % 11)))
    slider.track.sliderReleased.emit()
    report("γ dragged, 95th percentile", np.percentile(times, 95), "a frame", 1e3 / 60, 1 / 3)
    print(f"  median {np.median(times):.1f} ms")


def edited(scene, **changes):
    return with_network(scene, replace(scene.network, **changes), scene.data)


def largest(window, watch):
    session, scene = window.session, TRAINING_GALLERY["digits"].scene
    scene = replace(edited(scene, hidden=(280, 280)), steps=10_000)
    began, lengths = time.perf_counter(), set()
    first = watch.delay(session.document.edit, scene, "")
    while busy_slots(window):
        lengths.add(session.results.paths.paths[0].last)
        wait(0.05)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(
        f"three runs of {scene.objective.size:,} weights, 10,000 steps: the first curves in "
        f"{first:.0f} ms, {len(lengths)} lengths shown, all views done in "
        f"{time.perf_counter() - began:.0f} s, at most {peak:.0f} MB"
    )


if __name__ == "__main__":
    application = start()
    window = opened(TRAINING_GALLERY["spiral"].scene)
    watch, session = Watch(window), window.session
    play(session, capped=True)
    print(f"a frame while playing: {frame_time(watch.paints.shown):.1f} ms")
    session.playback.set_speed(0.1)
    drags(window, watch)
    for changes in ({"hidden": (9, 5)}, {"hidden": (6, 6, 6)}, {"activation": "relu"}):
        wait(1.5)
        delay = watch.delay(session.document.edit, edited(session.scene, **changes), "")
        print(f"{changes}, to all three curves: {delay:.0f} ms")
    session.planes.look(kind="playhead")
    wait(1.5)
    play(session, capped=True)
    print(f"the plane at the playhead, a picture: {frame_time(session.planes.changed):.1f} ms")
    session.planes.look(kind="journey")
    session.playback.set_playing(False)
    largest(window, watch)
    close(window)
