"""In the playing window: from moving the start to the first coarse map, and to the full one."""

import statistics
import time

from msgspec.structs import replace

from benchmarks.screen import close, opened, play, start, wait_until
from core.analysis.surveyed_edits import with_new_run
from core.scene.edits import with_view
from core.scene.gallery import GALLERY, gallery_scene


def time_map(name):
    scene = gallery_scene(GALLERY[name])
    scene = with_new_run(scene, "momentum") if scene.data else scene
    window = opened(with_view(scene, panels=(*scene.view.panels, "map")))
    play(window.session, capped=True)
    view, document = window.views.panels["map"].view, window.session.document

    def move(times):
        began = time.perf_counter()
        document.edit(
            replace(document.scene, start=(scene.start[0] + began % 0.1, scene.start[1])),
            "drag",
            "drag",
        )
        for reached, waited in zip(
            (lambda: view.is_fresh, lambda: view.painted.sweep_map.side == 512), times, strict=False
        ):
            wait_until(reached)
            waited.append(1e3 * (time.perf_counter() - began))

    move(([], []))
    coarse, full = [], []
    for _ in range(3):
        for _ in range(10):  # a drag, which then comes to rest
            move((coarse,))
        move(([], full))
    print(
        f"{name:11} {scene.steps:5} steps: coarse after {statistics.median(coarse):.0f} ms, "
        f"512x512 after {statistics.median(full):.0f} ms"
    )
    close(window)


if __name__ == "__main__":
    application = start()
    for name in ("rosenbrock", "two-wells", "line"):
        time_map(name)
