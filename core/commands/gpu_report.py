"""descent-lab doctor --gpu-report: each kind of kernel, checked against numpy and timed."""

import time
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from core.analysis.cloud import final_particles
from core.analysis.maps.sweep import SweepAxis, sweep
from core.analysis.runs.judging import trace_path
from core.analysis.terrain.evaluator import Evaluator
from core.analysis.terrain.sample import Sampler, grid
from core.arrays import Array
from core.cancel import CancelToken
from core.engines.catalogue import ENGINES, ON_GPU, UNCOMPILED
from core.engines.choice import Engines, require_engine
from core.errors import UserError
from core.scene.gallery import GALLERY, gallery_scene
from core.scene.model import Scene
from core.scene.training_gallery import TRAINING_GALLERY

AGREEMENT = 1e-9
ON_PROCESSOR = next(k.name for k in ENGINES.values() if k.compiles and not k.needs_gpu)


class Check(NamedTuple):
    title: str
    work: Callable[[Engines, int], Array]  # given the number of cells along a side
    side: int  # at which it is timed


def _scene(name: str, steps: int = 100) -> Scene:
    """Short, so that chaos does not magnify rounding."""
    scene = gallery_scene(GALLERY[name]) if name in GALLERY else TRAINING_GALLERY[name].scene
    return replace(scene, steps=steps)


def _path(engines: Engines, side: int) -> Array:
    scene = _scene("valley")
    return trace_path(scene, scene.runs[-1], engines).weights


def _map(name: str, index: int, engines: Engines, side: int, steps: int = 100) -> Array:
    scene = _scene(name, steps)
    run = scene.runs[index]
    step_size = run.settings["lr"]
    second = (
        SweepAxis("beta", 0, 0.5, side)
        if "beta" in run.settings
        else SweepAxis("noise", 0, 0.1, side)
    )
    cells = sweep(
        scene, run, [SweepAxis("lr", step_size / 100, step_size / 2, side, True), second], engines
    )
    return np.array([cells["final_loss"], cells["verdict"], cells["steps"]])


def _cloud(engines: Engines, side: int) -> Array:
    scene = _scene("bowl")
    return final_particles(scene, scene.runs[1], side * side, engines, CancelToken())


def _landscape(engines: Engines, side: int) -> Array:
    scene = _scene("logistic")
    return Sampler(scene.landscape, engines).value(grid(scene.view.region, side))


def _curvature(engines: Engines, side: int) -> Array:
    network = _scene("digits").array_objective
    points = np.array([network.initial(seed) for seed in range(side * side)])
    return Evaluator(network, engines, CancelToken()).hessian_times(points, points[::-1])


CHECKS = (
    Check("a path and its verdict", _path, 1),
    Check("a map of a polynomial", partial(_map, "rosenbrock", -1), 1024),
    Check("a map with exp and cos", partial(_map, "ackley", -1), 1024),
    Check("a map with minibatches", partial(_map, "neuron", -1), 256),
    Check("a cloud", _cloud, 1000),
    Check("a landscape on a table", _landscape, 1024),
    Check("a map of networks", partial(_map, "spiral", -1), 48),
    Check("the same with minibatches", partial(_map, "digits", 1), 48),
    Check("a map of a large quadratic", partial(_map, "chain", 1), 128),
    Check("long runs, which pause", partial(_map, "logistic", 1, steps=8000), 48),
    Check("long training, which pauses", partial(_map, "digits", 0, steps=800), 8),
    Check("Hessian-vector products", _curvature, 16),
)


def _milliseconds(check: Check, engine: str) -> float:
    """The quickest of three calls, since one may compile and another optimise."""
    times = []
    for _ in range(3):
        began = time.perf_counter()
        check.work(Engines(engine), check.side)
        times.append(1e3 * (time.perf_counter() - began))
    return min(times)


def print_gpu_report() -> None:
    for name in (ON_GPU, ON_PROCESSOR):
        print(f"{name}: {require_engine(name).describe()}")
    print(f"\n{'kernel':28}{'cells':>10}{'error':>10}{ON_GPU:>12}{ON_PROCESSOR:>12}{'gain':>8}")
    wrong = []
    for check in CHECKS:
        ours, reference = (check.work(Engines(name), 3) for name in (ON_GPU, UNCOMPILED))
        error = float(np.max(abs(ours - reference) / np.maximum(abs(reference), 1)))
        gpu, processor = (_milliseconds(check, name) for name in (ON_GPU, ON_PROCESSOR))
        wrong += [check.title] * (not error < AGREEMENT)
        print(
            f"{check.title:28}{check.side**2:10,}{error:10.0e}{gpu:9.1f} ms{processor:9.1f} ms"
            f"{processor / gpu:7.1f}x",
            flush=True,
        )
    if wrong:
        raise UserError("the GPU does not agree with numpy on: {kinds}", kinds="; ".join(wrong))
    print(f"\nEvery kernel agrees with {UNCOMPILED} to within {AGREEMENT:.0e}.")
