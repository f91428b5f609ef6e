"""The window's other features, from asking for each to its last result, on typed losses."""

import time
from functools import partial

from msgspec.structs import replace

from benchmarks import screen
from benchmarks.cases import TYPED_LOSSES
from core.analysis.defaults import completed, framed
from core.lessons.library import NAMES, lesson_named
from core.scene.gallery import DEFAULT_RUNS
from core.scene.model import Scene
from gui.state.task_slot import busy_slots


def until_idle(window, action):
    """Milliseconds until no worker is busy, nor becomes so."""
    began = time.perf_counter()
    action()
    ended, calm = time.perf_counter(), 0
    while calm < 10:
        screen.wait(0.005)
        calm += 1
        if busy_slots(window):
            ended, calm = time.perf_counter(), 0
    return 1e3 * (ended - began)


def times_of(formula, steps):
    window = screen.opened(framed(completed(Scene(formula, steps=steps, runs=DEFAULT_RUNS))))
    look, panels = window.session.document.look, window.session.scene.view.panels
    times = {
        "damping view": partial(look, panels=(*panels, "damping")),
        "map, to 512×512": partial(look, panels=(*panels, "map")),
        "cloud of 100,000": partial(look, panels=(*panels, "cloud"), particles=100_000),
        "basins": partial(look, panels=panels, overlays=("basins",)),
        "gradient field": partial(look, overlays=("gradient",)),
        "another seed": lambda: window.session.document.edit(
            replace(window.session.scene, seed=5), ""
        ),
        "tuning three runs": window.sidebar.tuner.tune_all,
    }
    times = {name: until_idle(window, action) for name, action in times.items()}
    screen.close(window)
    return times


if __name__ == "__main__":
    application = screen.start()
    small, large = map(times_of, TYPED_LOSSES, (300, 3000))
    for name in small:
        print(f"{name:20} 300 steps: {small[name]:6.0f} ms; 3,000: {large[name]:6.0f} ms")
    window = screen.opened(screen.six_runs())
    lesson_state, turns = window.session.lesson_state, []
    lesson_state.follow(lesson_named(NAMES[0]), NAMES[0])
    while lesson_state.next_slide:
        turns.append(
            until_idle(window, lambda: (lesson_state.turn(1), lesson_state.animator.stop()))
        )
    turns.sort()  # the slowest are busy for as long as they play, with each step's minibatch
    print(f"{len(turns)} slides: median {turns[len(turns) // 2]:.0f} ms")
    screen.close(window)
