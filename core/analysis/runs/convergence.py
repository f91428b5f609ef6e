"""How far a run still has to go at each step, and the line that theory predicts for that."""

from typing import NamedTuple

import numpy as np

from core.analysis.runs.diagnosis import QUADRATIC, Diagnosis, LocalQuadratic
from core.analysis.runs.target import Target
from core.analysis.runs.trajectory import Trajectory
from core.analysis.terrain.loss_axis import LogAxis
from core.analysis.terrain.sample import Sampler
from core.arrays import Array
from core.expr.rounding import EPSILON
from core.kernels.rest import STALL
from core.verdict import Verdict

FEWEST_STEPS = 3  # that a predicted line is drawn over
LINE_POINTS = 100


class Prediction(NamedTuple):
    factor: float  # by which the plotted quantity changes in a step
    is_local: bool
    steps: Array
    heights: Array  # log10 of the quantity at those steps


@np.errstate(all="ignore")
def distances(path: Trajectory, target: Target) -> Array:
    """0 where rounding hides it."""
    return _above_rounding(
        path, np.hypot.reduce(abs(path.weights - target.point), -1), target.doubt
    )


@np.errstate(all="ignore")
def gradient_norms(sampler: Sampler, path: Trajectory, quadratic: LocalQuadratic | None) -> Array:
    """Of the full gradient at each iterate, without noise; 0 where rounding hides it."""
    count = path.last + 1
    is_recorded = (
        path.details
        and not path.noisy
        and np.array_equal(path.details["probe"][:count], path.weights)
    )
    gradients = path.details["gradient"][:count] if is_recorded else sampler.gradient(path.weights)
    grain = (
        4 * EPSILON * abs(quadratic.minimum).sum() * quadratic.curvatures[-1] if quadratic else 0
    )
    return _above_rounding(path, np.hypot.reduce(abs(gradients), -1), grain)


def _above_rounding(path: Trajectory, values: Array, rounding: float) -> Array:
    """A step too small to change a weight stalls a run, and that plateau is rounding too."""
    half = max(2, path.last // 40)
    if path.verdict == Verdict.CONVERGED and path.last > 2 * half:
        is_still = (
            np.ptp(path.weights[-2 * half :], axis=0).sum() <= STALL * abs(path.weights).max()
        )
        earlier, later = values[-2 * half : -half].max(), values[-half:].max()
        if is_still and 0.999 * earlier <= later < 1e-6 * values.max():
            rounding = max(rounding, 2 * later)
    start = np.nan_to_num(values[0], posinf=0)
    return np.where(values <= max(rounding, EPSILON * start), 0, values)


@np.errstate(all="ignore")
def predicted_loss(
    sampler: Sampler, path: Trajectory, diagnosis: Diagnosis, axis: LogAxis
) -> Prediction | None:
    """None unless the axis measures from this run's own minimum: above it, the curve levels off."""
    if diagnosis.motion is None or diagnosis.quadratic is None:
        return None
    if not abs(sampler.value(diagnosis.quadratic.minimum) - axis.base) <= 2 * axis.rounding:
        return None
    gaps = path.losses - axis.base
    return predicted(path, diagnosis, np.where(gaps <= 8 * axis.rounding, 0, gaps), power=2)


@np.errstate(all="ignore")
def predicted(
    path: Trajectory, diagnosis: Diagnosis, values: Array, power: int = 1
) -> Prediction | None:
    """For values that go as a power of the error. Noise holds a run up, so it has no such line.

    Theory gives the slope. The height is that of the curve's later peaks, when the faster
    directions have died away.
    """
    motion, quadratic = diagnosis.motion, diagnosis.quadratic
    if motion is None or quadratic is None or path.noisy or not 0 < motion.rate < np.inf:
        return None
    steps = np.flatnonzero((values > 0) & (values < np.inf))
    if not quadratic.exact:
        far = steps[~_is_quadratic_at(path, quadratic)[steps]]
        if len(far):
            steps = steps[steps < far[0]] if path.is_lost else steps[steps > far[-1]]
    if len(steps) < FEWEST_STEPS:
        return None
    slope, later = power * np.log10(motion.rate), steps[len(steps) // 2 :]
    height = (np.log10(values[later]) - slope * later).max()
    # Close enough together for a smooth curve on a log axis too.
    spread = [way(steps[0] + 1, steps[-1] + 1, LINE_POINTS) for way in (np.linspace, np.geomspace)]
    drawn = np.unique(np.rint(spread).astype(int)) - 1
    factor = float(np.float64(motion.rate) ** power)
    return Prediction(factor, not quadratic.exact, drawn, height + slope * drawn)


def _is_quadratic_at(path: Trajectory, quadratic: LocalQuadratic) -> Array:
    """For each step, whether the gradient was nearly the quadratic's."""
    errors = (path.details["probe"] - quadratic.minimum) @ quadratic.directions
    newton = path.details["gradient"] @ quadratic.directions / quadratic.curvatures
    grain = 1e-9 * (abs(quadratic.minimum).sum() + abs(errors[0]).sum())
    return np.asarray(abs(newton - errors).sum(-1) <= QUADRATIC * abs(errors).sum(-1) + grain)
