"""Where a run is between two iterates, and how the loss curves there."""

from typing import NamedTuple

import numpy as np

from core.analysis.runs.trajectory import Trajectory
from core.analysis.terrain.sample import Sampler
from core.arrays import Array


class Eigenpair(NamedTuple):
    curvature: float
    direction: Array  # of length 1


@np.errstate(all="ignore")
def point_at(path: Trajectory, position: float) -> Array:
    """On the straight line from one iterate to the next, as its marker moves."""
    step = min(int(position), path.last)
    behind, ahead = path.weights[step], path.weights[min(step + 1, path.last)]
    return np.asarray(behind + (position - step) * (ahead - behind) if position % 1 else behind)


@np.errstate(all="ignore")
def eigenpairs_at(sampler: Sampler, point: Array) -> list[Eigenpair]:
    """Of the Hessian, rising. None if it is 0 or undefined there."""
    values, vectors = sampler.curvatures(point)
    if not (values.any() and np.isfinite(values).all()):
        return []
    # Or rounding would pass for negative curvature along a level valley.
    values = np.where(abs(values) < 1e-14 * abs(values).max(), 0, values)
    return list(map(Eigenpair, values.tolist(), vectors.T))
