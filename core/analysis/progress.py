"""What the loss view can plot besides the losses, for all the paths that it draws."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from core.analysis.outcome import Outcome
from core.analysis.runs.convergence import (
    Prediction,
    distances,
    gradient_norms,
    predicted,
    predicted_loss,
)
from core.analysis.runs.diagnosis import Diagnosis
from core.analysis.runs.target import Target, target_of
from core.analysis.runs.trajectory import Trajectory
from core.analysis.terrain.loss_axis import LogAxis, LossAxis
from core.analysis.terrain.sample import Sampler
from core.arrays import Array
from core.cancel import CancelToken


class Progress(NamedTuple):
    values: Array | None  # for each step; None for the distance, if no minimum is known
    prediction: Prediction | None


def progress_of(
    outcome: Outcome,
    paths: Sequence[Trajectory],
    quantity: str,
    loss_axis: LossAxis | None,
    token: CancelToken,
    known: Mapping[Trajectory, Progress] = {},
) -> dict[Trajectory, Progress]:
    """`quantity` is loss, distance or gradient. Only the loss needs its axis."""
    sampler = Sampler(outcome.scene.landscape, token=token)
    runs_of_averages = {path.average: path for path in outcome.paths if path.average}
    targets: dict[Trajectory, Target | None] = {}

    def measure(path: Trajectory) -> Progress:
        run = runs_of_averages.get(path, path)
        of_run, own = (outcome.diagnoses.get(each, Diagnosis()) for each in (run, path))
        if quantity == "loss":
            if not isinstance(loss_axis, LogAxis):
                return Progress(path.losses, None)
            return Progress(path.losses, predicted_loss(sampler, path, own, loss_axis))
        if quantity == "gradient":
            values = gradient_norms(sampler, path, of_run.quadratic)
        else:
            if run not in targets:
                targets[run] = target_of(sampler, run, of_run)
            if (target := targets[run]) is None:
                return Progress(None, None)
            values = distances(path, target)
        return Progress(values, predicted(path, own, values))

    return {path: known.get(path) or measure(path) for path in paths}
