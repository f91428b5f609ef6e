"""Turns a run of a scene into a job, with any of its inputs varied."""

from collections.abc import Mapping

import numpy as np

from core.engines.job import Array, Control, Job
from core.kernels.stepping import Recipe
from core.kernels.trajectory import pacing, trajectory_program
from core.limits import check_budget
from core.scene.model import Run, Scene


def trajectory_job(
    scene: Scene,
    run: Run,
    varied: Mapping[str, Array],
    control: Control,
    *,
    record: bool = False,
    stop_early: bool = True,
) -> Job:
    """`varied` holds arrays that broadcast together, by hyperparameter's key or weight's name."""
    landscape = scene.landscape
    starts = {name: f"start{axis}" for axis, name in enumerate(landscape.weights)}
    columns = {starts.get(name, name): np.asarray(values) for name, values in varied.items()}
    keys = frozenset({*run.settings, *varied} - starts.keys())
    recipe = Recipe(landscape.loss, run.rule, keys, frozenset(columns))
    inputs: dict[str, Array | float] = {
        **landscape.inputs,
        **dict(zip(starts.values(), scene.start, strict=True)),
        **run.settings,
        **pacing(recipe, scene.steps),
        "seed": scene.seed,
        "particle": 0,
        "stop_early": float(stop_early),
        **columns,
    }
    job = Job(trajectory_program(recipe, record), inputs, scene.steps, scene.steps, control)
    check_budget(job.cells, job.cost)
    return job
