"""From Enter on a new formula to its paths and its first map, beside JAX's first call."""

import gc
import re
import time
from functools import partial

from msgspec.structs import replace

from benchmarks import screen
from benchmarks.cases import LONG_TERMS, STEPS, TYPED_LOSSES, case_of, long_formula
from benchmarks.peers.with_jax import jax_sweep
from benchmarks.timing import report, timed
from core.analysis.maps.sweep_map import dimensions_of, sweep_maps_of
from core.cancel import CancelToken
from core.engines.native.compiler import kernels
from core.scene.edits import with_view
from core.scene.gallery import GALLERY, gallery_scene
from core.scene.model import Run, Scene


def typed(window, formula):
    """Milliseconds from Enter to the paths, to the first map and to the full one; and its side."""
    field, session = window.sidebar.landscape.editor.field, window.session
    view, times = window.views.panels["map"].view, []
    field.setText(formula)
    began = time.perf_counter()
    field.returnPressed.emit()
    for reached in (
        lambda: session.results.paths.scene.loss == formula,
        lambda: view.is_fresh,
        lambda: view.painted.sweep_map.side == 512,
    ):
        screen.wait_until(reached)
        times.append((1e3 * (time.perf_counter() - began), view.painted.sweep_map.side))
    return *(milliseconds for milliseconds, _ in times), times[1][1]


def typed_at_length(window, formula):
    """Milliseconds from Enter to the paths, and to their verdicts."""
    field, results = window.sidebar.landscape.editor.field, window.session.results
    field.setText(formula)
    screen.wait(1)
    began = time.perf_counter()
    field.returnPressed.emit()
    for stage in ("paths", "outcome"):
        screen.wait_until(lambda stage=stage: getattr(results, stage).scene.loss == formula)
        yield 1e3 * (time.perf_counter() - began)
    screen.wait(3)


def map_alone(formula):
    """With no window and no paths. Its weights trade places, so that nothing is reused."""
    text = re.sub(r"\b(\d*)([xy])\b", lambda m: m[1] + "xy"[m[2] == "x"], formula)
    scene = Scene(text, start=(2, -1), steps=STEPS)
    run = Run("momentum", {"lr": 0.1, "beta": 0.9})
    return next(
        sweep_maps_of(
            scene, run, dimensions_of(scene, run), ((-3, 0), (0, 1.1)), "auto", CancelToken()
        )
    )


if __name__ == "__main__":
    application = screen.start()
    scene = replace(gallery_scene(GALLERY["bowl"]), steps=STEPS)
    window = screen.opened(with_view(scene, panels=(*scene.view.panels, "map")))
    jax_sweep(case_of("bowl", "momentum", 16), 1)()  # its own start-up is not counted
    gc.freeze()  # as the app does; and JAX's objects would slow every search for garbage
    for formula in TYPED_LOSSES:
        screen.play(window.session, capped=True)
        paths, first, full, side = typed(window, formula)
        window.session.playback.set_playing(False)
        screen.wait(1)
        small, large = (
            timed(jax_sweep(case_of(formula, "momentum", n), 1))[0] for n in (side, 512)
        )
        alone = timed(partial(map_alone, formula))[0]
        print(formula)
        peer = f"JAX's first {side}×{side}"
        report("  Enter to the paths", paths, peer, small, 1.5)
        report("  Enter to the first map", first, peer, small, 1)
        report("  that map alone", alone, peer, small, 1)
        report("  Enter to the 512×512 map", full, "JAX's first 512×512", large, 1)
        edited, compiled = re.sub(r"(?<![\^.\d])4", "5", formula), len(kernels)
        if edited != formula:
            paths, first, *_ = typed(window, edited)
            print(
                f"  a number edited: paths after {paths:.0f} ms, the first map after {first:.0f}; "
                f"{len(kernels) - compiled} kernels compiled"
            )
    screen.close(window)
    window = screen.opened(scene)
    for term in LONG_TERMS:
        paths, verdicts = typed_at_length(window, long_formula(term))
        print(f"2,000 characters of {term:40} paths {paths:5.0f} ms, verdicts {verdicts:5.0f}")
    screen.close(window)
