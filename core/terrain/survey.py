"""Chooses a view, a start, a step size and a noise level for a landscape nobody has tuned."""

from functools import lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np

from core.engines.job import Array
from core.expr.graph import ordered
from core.landscape import Landscape
from core.numbers import rounded
from core.region import LARGEST, Region, extent
from core.terrain.sample import Sampler, compass, grid
from core.terrain.stationary import descend

PLAIN_REACH = 2.5  # half the view, for a landscape with no length scale of its own
FEW_MINIMA = 6


class Pace(NamedTuple):
    step_size: float
    noise: float


@lru_cache(maxsize=32)
@np.errstate(all="ignore")
def home_region(landscape: Landscape) -> Region:
    sampler = Sampler(landscape.thinned())
    minima = _minima_anywhere(sampler)
    if len(minima) and landscape.data:  # a fit starts from 0, so both belong in the view
        ends = np.array([0 * minima[0], minima[0]])
        return _around(sampler, ends, 0.7 * abs(minima[0]).max() or PLAIN_REACH)
    if len(minima):
        centre = minima[0]
        distances = abs(minima - centre).max(-1)
        nearest = np.sort(distances)[1:]
        if len(minima) > FEW_MINIMA:  # a lattice: show a few of its cells
            return _around(sampler, centre[None], 2.6 * nearest[0])
        reach = _well_size(sampler, centre)
        shown = minima[distances <= 20 * reach]
        if len(shown) > 1:
            return _around(sampler, shown, 0.45 * np.ptp(shown, axis=0).max())
        return _around(sampler, shown, reach)
    points = _seeds(sampler.dimension)[0]
    defined = points[np.isfinite(sampler.value(points))]
    centre = defined[abs(defined).sum(-1).argmin()] if len(defined) else points[0] * 0
    return _around(sampler, centre[None], max(PLAIN_REACH, abs(centre).max()))


def _seeds(dimension: int) -> tuple[Array, Array]:
    """Points at several scales, off the axes and diagonals, and the scale of each."""
    unit = grid(((-0.93, 1.0),) * dimension, 5 if dimension == 2 else 13).reshape(-1, dimension)
    unit = unit + np.array([0, 0.013])[:dimension]
    scales = np.array([0.03, 0.5, 2, 5, 30, 1000])
    return (scales[:, None, None] * unit).reshape(-1, dimension), np.repeat(scales / 4, len(unit))


def _minima_anywhere(sampler: Sampler) -> Array:
    found = descend(sampler, *_seeds(sampler.dimension))
    return found if len(found) else descend(sampler, *_named_seeds(sampler.landscape))


def _named_seeds(landscape: Landscape) -> tuple[Array, Array]:
    """Where the formula's own numbers point: a well as far off as exp(−(x − 500)²) has no slope
    that could be followed from the origin.
    """
    numbers = {node.value for node in ordered([landscape.loss.formula.graph]) if node.is_constant}
    sizes = sorted({abs(n) for n in (*numbers, *landscape.constants) if 1 < abs(n) < LARGEST})[-4:]
    along = [0.0, *sizes, *(-size for size in sizes)]
    points = np.array(list(product(along, repeat=landscape.loss.dimension)))
    return points, 0.1 + 1e-9 * abs(points).sum(-1)


def _well_size(sampler: Sampler, centre: Array) -> float:
    """For a well that levels off, a few times the distance to its steepest point."""
    radii = np.geomspace(1e-4, 1e4, 81)
    outwards = compass(sampler.dimension, 8)
    slopes = (sampler.gradient(centre + radii[:, None, None] * outwards) * outwards).sum(-1)
    slope = np.nan_to_num(slopes).mean(-1)
    for peak in np.flatnonzero(slope < 0.5 * np.maximum.accumulate(slope))[:1]:
        steepest = slope[:peak].argmax()
        if steepest > 0:
            return float(3.5 * radii[steepest])
    return PLAIN_REACH


def _around(sampler: Sampler, points: Array, margin: float) -> Region:
    """A box around the points, less most of what lies outside the domain."""
    margin = max(margin, 1e-9 * abs(points).max())
    low, high = points.min(0) - margin, points.max(0) + margin
    probes = grid(tuple(zip(low, high, strict=True)), 41)
    defined = probes[np.isfinite(sampler.value(probes))]
    if len(defined) > 1:
        border = 0.1 * np.ptp(defined, axis=0) + 0.025 * (high - low)
        low, high = (
            np.maximum(low, defined.min(0) - border),
            np.minimum(high, defined.max(0) + border),
        )
    return tuple(zip(low.tolist(), high.tolist(), strict=True))


@np.errstate(all="ignore")
def home_start(landscape: Landscape, region: Region) -> tuple[float, ...]:
    """High on the left, if the loss is defined there and has a slope worth following."""
    sampler = Sampler(landscape.thinned())
    origin = np.zeros(len(region))
    if landscape.data and 0 < abs(sampler.gradient(origin)).sum() < np.inf:
        return tuple(origin.tolist())
    low, high = np.transpose(region)
    shares = grid(((0.13, 0.88),) * len(region), 11).reshape(-1, len(region))
    points = (low + shares * (high - low)).round(2 - int(np.floor(np.log10(extent(region)))))
    slope = abs(sampler.gradient(points)).sum(-1)
    slope = np.where(np.isfinite(slope + sampler.value(points)), slope, -1)
    worthwhile = slope >= 0.05 * min(np.percentile(slope, 90), 3 * np.percentile(slope, 75)).clip(0)
    distance = abs(shares - np.array([0.13, 0.73])[: len(region)]).sum(-1)
    return tuple(points[np.where(worthwhile, distance, np.inf).argmin()].tolist())


@lru_cache(maxsize=32)
@np.errstate(all="ignore")
def pace_for(landscape: Landscape, region: Region, start: tuple[float, ...]) -> Pace:
    """γ just under 1/L, where L is the sharpest curvature below the start; and noise that shows."""
    sampler = Sampler(landscape.thinned())
    size = extent(region)
    points = np.vstack(
        [start, grid(region, 33 if len(region) == 2 else 257).reshape(-1, len(region))]
    )
    heights = sampler.relief(points)
    below = points[~(heights > heights[0]) & np.isfinite(heights)]
    step_size = 0.1
    if len(below):
        sharpness = abs(sampler.curvatures(below)[0]).max(-1)
        slope = np.nan_to_num(abs(sampler.gradient(below)).max(-1), posinf=0)
        # Percentiles, since a pole or a cusp is sharp without bound.
        curvature = max(sharpness[0], min(sharpness.max(), 3 * np.percentile(sharpness, 90)))
        steepness = max(slope[0], np.percentile(slope, 90))
        share = 0.5 if curvature * size > steepness else 0.02  # of the view, in one step
        step_size = min(0.9 / curvature, share * size / steepness)
    if not 0 < step_size < np.inf:
        step_size = 0.1
    return Pace(rounded(step_size, 2), rounded(min(0.012 * size / step_size, 1e308), 2))
