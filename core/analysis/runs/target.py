"""The minimum that a run heads for, located as closely as rounding allows."""

from typing import NamedTuple

import numpy as np

from core.analysis.defaults import default_region
from core.analysis.runs.diagnosis import Diagnosis, quadratic_at
from core.analysis.runs.trajectory import Trajectory
from core.analysis.terrain.kinds import lowest_on_circles
from core.analysis.terrain.minima import minimum_below, polished
from core.analysis.terrain.sample import Sampler
from core.arrays import Array
from core.expr.rounding import EPSILON
from core.scene.region import extent
from core.verdict import Verdict

NEWTON_STEPS = 3
WIDEST_DOUBT = 0.02  # of the view: a minimum that is no better located is no single point


class Target(NamedTuple):
    point: Array
    doubt: float  # how far the true minimum may be from it


@np.errstate(all="ignore")
def target_of(sampler: Sampler, path: Trajectory, diagnosis: Diagnosis) -> Target | None:
    """For a lost run, the minimum that it missed. None where none is established."""
    quadratic, has_arrived = diagnosis.quadratic, path.stationary == "minimum"
    is_near = has_arrived or diagnosis.measured_rate is not None
    if quadratic and (quadratic.exact or is_near or path.is_lost):
        return _by_newton(sampler, quadratic.minimum)
    if path.is_lost or (path.verdict == Verdict.CONVERGED and not has_arrived):
        return None
    # The nearest known minimum may lie beyond a ridge, so this looks downhill from the run.
    size, end = extent(default_region(sampler.landscape)), path.weights[-1]
    found = (
        end if has_arrived else minimum_below(sampler.on(sampler.landscape.thinned()), end, size)
    )
    if found is None:
        return None
    if path.is_still and abs(found - end).sum() > WIDEST_DOUBT * size:  # as on the way to a saddle
        return None
    point = polished(sampler, found, size)
    if quadratic_at(sampler, point, size):
        return _by_newton(sampler, point)
    if (radius := _enclosing_radius(sampler, point, size)) is not None:
        return Target(point, radius)
    # On a level valley floor, only a run that has stopped has chosen its minimum.
    return _by_newton(sampler, point) if has_arrived else None


def _by_newton(sampler: Sampler, point: Array) -> Target:
    """Losses place a minimum to half of the digits, and gradients to all of them."""
    for _ in range(NEWTON_STEPS):
        values, vectors = sampler.curvatures(point)
        curved = values > 1e-14 * values[-1]
        move = vectors @ np.where(curved, sampler.gradient(point) @ vectors / values, 0)
        point = point - move
    return Target(point, float(2 * abs(move).sum() + 4 * EPSILON * abs(point).sum()))


def _enclosing_radius(sampler: Sampler, point: Array, size: float) -> float | None:
    """Of the smallest circle on which the loss is surely higher: for a kink, or for x⁴."""
    radii = size * np.geomspace(EPSILON, WIDEST_DOUBT, 15)
    lowest, heights, doubt = lowest_on_circles(sampler, point[None], radii)
    rounding = sampler.rounding(lowest) + sampler.rounding(point)
    rises = heights - sampler.value_without_offset(point) > 4 * (doubt + rounding)
    return float(radii[rises.argmax()]) if rises.any() else None
