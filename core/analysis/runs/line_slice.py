"""The loss along one step's search direction, with the points that the search tried."""

from typing import NamedTuple

import numpy as np

from core.analysis.runs.trajectory import Trajectory
from core.analysis.terrain.sample import Sampler
from core.arrays import Array
from core.scene.region import Region

SAMPLES = 121
REACH = 4.5  # times the accepted t; a longer trial would squeeze the dip out of sight
RISE = 2.5  # times the depth of the dip, for the same reason
SMALL = 1e-3  # of the loss; ticks for a smaller change would need too many digits


class LineSlice(NamedTuple):
    """Points on the slice are rows of t and height."""

    step: int
    curve: Array
    trials: Array
    accepted: int | None  # a row of `trials`
    bound: Array | None  # the two ends of the line of sufficient decrease
    window: Region
    is_relative: bool  # whether a height is the change in the loss, and not the loss
    origin: Array  # the weights at t = 0
    weights: Array  # of each trial
    losses: Array  # of each trial


@np.errstate(all="ignore")
def slice_of(sampler: Sampler, path: Trajectory, step: int) -> LineSlice | None:
    """None if no search starts from this step, or if float64 cannot hold its picture."""
    search = path.searches.get(step)
    if search is None or step > path.last:
        return None
    origin, tried = path.weights[step], np.array(search.tried)
    longest = min(tried.max(), REACH * search.accepted or np.inf)
    end = max(1.08 * longest, 1.6 * search.accepted)
    lengths = np.union1d(np.linspace(0, end, SAMPLES), tried[tried < end])
    points = origin + np.r_[lengths, tried][:, None] * search.direction
    values = sampler.value_without_offset(points)
    along, at_trials = np.split(values - values[0], [len(lengths)])
    low, high = _heights_to_show(along, at_trials[tried < end])
    loss = float(path.losses[step])
    if not (1e-300 < end < 1e300 and 1e-300 < high - low < 1e300 and np.isfinite(loss)):
        return None
    is_relative = high - low < SMALL * abs(loss)
    base, bound = 0 if is_relative else loss, None
    if search.demanded is not None:
        fall = search.demanded * sampler.gradient(origin) @ (end * search.direction)
        bound = np.array([[0, base], [end, base + fall]])
    matches = np.flatnonzero(tried == search.accepted)
    return LineSlice(
        step,
        np.column_stack([lengths, base + along]),
        np.column_stack([tried, base + at_trials]),
        int(matches[-1]) if len(matches) else None,
        bound,
        ((0, float(end)), (base + low, base + high)),
        is_relative,
        origin,
        points[len(lengths) :],
        loss + at_trials,
    )


def _heights_to_show(along: Array, at_trials: Array) -> tuple[float, float]:
    """As changes in the loss. A pole between two trials does not set the scale."""
    finite = np.r_[0, along[np.isfinite(along)]]
    tried = np.min(at_trials, where=np.isfinite(at_trials), initial=0)
    low = max(finite.min(), 3 * tried) if tried else finite.min()
    high = min(finite.max(), -RISE * low) if low else finite.max()
    if high == low:  # level, as far as rounding can tell
        return -1.0, 1.0
    return float(low - 0.14 * (high - low)), float(high + 0.14 * (high - low))
