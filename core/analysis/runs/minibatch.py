"""One step's minibatch: its rows, their gradients, and its own loss."""

from dataclasses import dataclass

import numpy as np

from core.analysis.runs.job_builder import JobBuilder
from core.analysis.runs.trajectory import Trajectory
from core.analysis.terrain.sample import Sampler
from core.arrays import Array
from core.cancel import CancelToken
from core.data.source import scattered_rows
from core.engines.choice import Engines
from core.kernels.advance import minibatch_program
from core.objectives.landscape import Landscape
from core.scene.model import Run, Scene

MOST_ARROWS = 120


def rows_at(scene: Scene, run: Run, step: int, token: CancelToken) -> Array:
    """The rows that the step from iterate `step` reads."""
    builder = JobBuilder(scene, run)
    slots = np.arange(run.values("batch", scene.steps)[min(step, scene.steps - 1)])
    job = builder.job(minibatch_program(builder.kernel_spec), 1, token, first=step, slot=slots)
    return Engines.for_small_jobs().run(job)["row"]


@dataclass(frozen=True, eq=False)
class RowGradients:
    point: Array
    landscape: Landscape  # of the minibatch alone
    of_table: Array  # gradients of single rows, at most MOST_ARROWS of each kind
    of_batch: Array
    batch_mean: Array
    full: Array


def row_gradients_at(
    scene: Scene, run: Run, path: Trajectory, step: int, token: CancelToken
) -> RowGradients:
    landscape, rows = scene.landscape, rows_at(scene, run, step, token)
    sampler, point = Sampler(landscape, token=token), path.details["probe"][step]
    own = landscape.on_rows(rows)

    def of_rows(chosen: Array) -> Array:
        return sampler.example_gradients(point, [column[chosen] for column in landscape.columns])

    some = scattered_rows(landscape.rows, MOST_ARROWS)
    return RowGradients(
        point,
        own,
        of_rows(some),
        of_rows(rows[:MOST_ARROWS]),
        sampler.on(own).gradient(point),
        sampler.gradient(point),
    )
