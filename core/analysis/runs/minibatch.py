"""One step's minibatch: its rows, their gradients, and its own loss."""

from dataclasses import dataclass

import numpy as np

from core.analysis.runs.job_builder import Batch
from core.analysis.runs.trajectory import Path
from core.analysis.terrain.sample import Sampler
from core.arrays import Array
from core.cancel import Control
from core.data.source import scattered_rows
from core.engines.choice import Engines
from core.kernels.advance import minibatch_program
from core.objectives.landscape import Landscape
from core.scene.model import Run, Scene

MOST_ARROWS = 120


def rows_at(scene: Scene, run: Run, step: int, control: Control) -> Array:
    """The rows that the step from iterate `step` reads."""
    batch = Batch(scene, run)
    slots = np.arange(run.values("batch", scene.steps)[min(step, scene.steps - 1)])
    job = batch.job(minibatch_program(batch.recipe), 1, control, first=step, slot=slots)
    return Engines("numpy").run(job)["row"]


@dataclass(frozen=True, eq=False)
class Fan:
    point: Array
    landscape: Landscape  # of the minibatch alone
    of_table: Array  # gradients of single rows, at most MOST_ARROWS of each kind
    of_batch: Array
    batch_mean: Array
    full: Array


def fan_at(scene: Scene, run: Run, path: Path, step: int, control: Control) -> Fan:
    landscape, rows = scene.landscape, rows_at(scene, run, step, control)
    sampler, point = Sampler(landscape, control=control), path.details["probe"][step]
    own = landscape.on_rows(rows)

    def of_rows(chosen: Array) -> Array:
        return sampler.example_gradients(point, [column[chosen] for column in landscape.columns])

    some = scattered_rows(landscape.rows, MOST_ARROWS)
    return Fan(
        point,
        own,
        of_rows(some),
        of_rows(rows[:MOST_ARROWS]),
        sampler.on(own).gradient(point),
        sampler.gradient(point),
    )
