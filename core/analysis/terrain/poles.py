"""Tells a pole, whose tip must not set a picture's range, from a narrow well, whose depth must."""

import numpy as np

from core.analysis.terrain.sample import Sampler, grid
from core.arrays import Array
from core.scene.region import Region

ZOOMS = 8  # each by a factor of 4


def poles_in(sampler: Sampler, region: Region, values: Array) -> tuple[bool, bool]:
    """Whether the loss is unbounded at the lowest of a grid's values, and at the highest."""
    if sampler.landscape.data or not sampler.landscape.loss.may_have_poles:
        return False, False
    return _is_pole(sampler, region, values, 1), _is_pole(sampler, region, values, -1)


@np.errstate(all="ignore")
def _is_pole(sampler: Sampler, region: Region, values: Array, sign: int) -> bool:
    """Closer and closer looks at a well's floor agree. At a pole, each finds a lower point."""
    points, tips = grid(region, values.shape), []
    usual = sign * np.median(values[np.isfinite(values)]) if np.isfinite(values).any() else 0
    for _ in range(ZOOMS):
        heights = np.where(np.isfinite(values), sign * values, np.inf)
        tips.append(heights.min())
        centre = points[np.unravel_index(heights.argmin(), heights.shape)]
        cell = np.ptp(points.reshape(-1, len(region)), axis=0) / (np.array(values.shape) - 1)
        points = grid(tuple(zip(centre - cell, centre + cell, strict=True)), 9)
        values = sampler.value_without_offset(points)
    # A sample that lands on the pole, give or take rounding, is already beyond all later ones.
    around = np.median(np.where(np.isfinite(values), sign * values, usual))
    depth = usual - tips[ZOOMS // 2]
    return bool(max(tips[ZOOMS // 2] - tips[-1], around - tips[-1]) > 0.1 * depth > 0)


@np.errstate(all="ignore")
def first_poles(sampler: Sampler, origin: Array, ends: Array) -> Array:
    """The share of the way to each end at which a pole or a gap in the domain lies; else ∞."""
    shares = np.full(len(ends), np.inf)
    if sampler.landscape.data or not sampler.landscape.loss.may_have_poles or not len(ends):
        return shares
    rows = np.arange(len(ends))
    for _ in range(3):  # the sharpest bend on a line need not be its first pole
        low, high, peaks = np.zeros(len(ends)), np.minimum(0.97 * shares, 1), []
        for count in (129, *[16] * 5):
            places = low[:, None] + (high - low)[:, None] * np.linspace(0, 1, count)
            heights = sampler.value_without_offset(
                origin + places[..., None] * (ends - origin)[:, None]
            )
            bends = np.nan_to_num(abs(np.diff(heights, 2)), nan=np.inf, posinf=np.inf)
            sharpest = bends.argmax(-1)
            peaks.append(bends[rows, sharpest])
            low, high = places[rows, sharpest], places[rows, sharpest + 2]
        # Closer and closer looks at a smooth bend, a kink or a cusp find less and less of one.
        is_pole = peaks[-1] > 3 * np.min(peaks[:3], axis=0) + 1e-9 * abs(heights).max(-1)
        shares = np.where(np.isinf(peaks[-1]) | is_pole, low, shares)
    return shares
