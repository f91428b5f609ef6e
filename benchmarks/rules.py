"""From a keystroke in a rule to its new path; and a typed rule's map beside ours and JAX's."""

import gc
import time

import numpy as np
from msgspec.structs import replace

from benchmarks import screen
from benchmarks.cases import case_of
from benchmarks.peers.with_jax import UNROLLS, jax_sweep
from benchmarks.sliders import Watch
from benchmarks.timing import quickest, report
from core.analysis.maps.sweep import sweep
from core.engines.choice import Engines
from core.scene.edits import with_view
from core.scene.gallery import OPENING, gallery_scene

MOMENTUM = "p = beta*p + g; w = w - lr*p"
# Each is a rule that the process has not met, once its last character is typed.
ENDINGS = ["/2", "/(1 + k/50)", "*c", " - lr*g", "/(1 + norm(p))", " + lr*tanh(g)", "*min(1, k/9)"]


def keystrokes():
    scene = gallery_scene(OPENING)
    window = screen.opened(with_view(scene, panels=(*scene.view.panels, "map")))
    gc.freeze()  # as the app does
    window.sidebar.edit_rule(window.session.scene.runs[2])
    watch, field, times = Watch(window), window.sidebar.rule_editor.field, []
    for ending in ENDINGS:
        screen.play(window.session, capped=True)
        field.setPlainText(f"{MOMENTUM}{ending}(")
        screen.wait(1)
        began, before = time.perf_counter(), window.session.scene
        field.moveCursor(field.textCursor().MoveOperation.End)
        field.textCursor().deletePreviousChar()
        screen.wait_until(lambda before=before: window.session.scene is not before)
        watch.arrived = None
        screen.wait_until(lambda: watch.arrived)
        times.append(1e3 * (watch.arrived - began))
    print(
        f"a keystroke to the new path: median {np.median(times):.0f} ms, at most {max(times):.0f}"
    )
    screen.close(window)


def maps(loss):
    case = case_of(loss, "momentum", 512)
    ours, typed = (
        quickest(lambda run=run: sweep(case.scene, run, case.axes, Engines("native")))[0]
        for run in (case.run, replace(case.run, optimizer="mine", text=MOMENTUM))
    )
    peer = min(quickest(jax_sweep(case, unroll))[0] for unroll in UNROLLS)
    report(f"{loss}, typed momentum", typed, "built-in", ours, 0.9)
    report(f"{loss}, typed momentum", typed, "JAX", peer, 2)


if __name__ == "__main__":
    application = screen.start()
    keystrokes()
    for loss in ("rosenbrock", "rastrigin"):
        maps(loss)
