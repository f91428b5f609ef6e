"""Tells what kind of stationary point a point is, where that can be established."""

import numpy as np

from core.analysis.terrain.kinks import attracts
from core.analysis.terrain.sample import Sampler, compass
from core.analysis.terrain.spheres import lowest_on_spheres
from core.arrays import Array

GROWTH = 8  # from one circle to the next
CIRCLES = 4
ZOOMS = 17  # each by a factor of 8, down to the last digit of an angle
HIDDEN_DEPTH = 4  # below an arc's lowest sample, in spreads of its samples; a kink needs only 1
MOST_SPHERES = 6  # points that are searched around at once, with more than two weights
_KINDS = ("undecided", "minimum", "maximum", "saddle")  # by whether the loss rises, and falls


@np.errstate(all="ignore")
def kinds_of(sampler: Sampler, points: Array, radius: Array | float) -> Array:
    """Minimum, maximum, saddle, flat or undecided. `radius` is far above the points' error."""
    radii = np.broadcast_to(radius, len(points))
    kinds = _by_curvature(sampler, points, radii)
    doubtful = np.flatnonzero(kinds == "undecided")[
        : MOST_SPHERES if sampler.dimension > 2 else None
    ]
    if len(doubtful):
        kinds[doubtful] = _by_heights(sampler, points[doubtful], radii[doubtful])
    return kinds


def _by_curvature(sampler: Sampler, points: Array, radii: Array) -> Array:
    """The Hessian decides only if it predicts the slopes around, well beyond Newton's step.

    It does not at a kink, nor where it is singular or nearly so.
    """
    values, vectors = sampler.curvatures(points)
    here = np.einsum("nij,ni->nj", vectors, sampler.gradient(points)) / values
    reach = np.maximum(30 * abs(here).sum(-1), 1e-4 * radii + 1e-14 * abs(points).sum(-1))
    moves = reach[:, None, None] * compass(sampler.dimension, 8)
    slopes = sampler.gradient(points[:, None] + np.einsum("nij,nkj->nki", vectors, moves))
    found = np.einsum("nij,nki->nkj", vectors, slopes) / values[:, None] - here[:, None]
    holds = (abs(found - moves).sum(-1).max(-1) < 0.3 * reach) & (abs(here).sum(-1) < radii)
    return np.asarray(np.take(_KINDS, holds * ((values > 0).any(-1) + 2 * (values < 0).any(-1))))


def _by_heights(sampler: Sampler, points: Array, radii: Array) -> Array:
    """From how the lowest and the highest loss on a circle change as the circle grows."""
    circles = radii[:, None] * GROWTH ** np.arange(CIRCLES)
    around = points[:, None] + radii[:, None, None] * compass(sampler.dimension, 16)
    is_flat = (sampler.gradient(around) == 0).all((1, 2))
    drops, loss = _changes(sampler, points, circles, 1), sampler.landscape.loss
    # Around a smooth stationary point the loss falls faster than along a plain slope.
    slopes = (drops[:, 0] < 0) & (abs(drops[:, 1]) < 2 * GROWTH * abs(drops[:, 0]))
    # A slope that fades away, like that of exp(−x), passes for a level valley floor.
    hidden = (drops[:, 0] == 0) & (_first(drops) <= 0) & loss.may_underflow
    if sampler.dimension <= 2 and (level := hidden & (_first(drops) == 0)).any():
        hidden[level] = ~_is_valley_floor(sampler, points[level])
    kinds = np.full(len(points), "undecided")
    if (clear := ~(is_flat | hidden | (slopes & loss.is_smooth))).any():
        rises = _changes(sampler, points[clear], circles[clear], -1)
        kinds[clear] = np.take(_KINDS, (_first(rises) < 0) + 2 * (_first(drops[clear]) < 0))
    if sampler.dimension > 2 and not loss.is_smooth:  # a kink may hide from the search of a sphere
        if (lowest := kinds == "minimum").any():
            lowest[lowest] = attracts(sampler, points[lowest], radii[lowest])
        kinds[~lowest & (kinds != "saddle")] = "undecided"
    return np.where(is_flat, "flat", kinds)


def _is_valley_floor(sampler: Sampler, points: Array) -> Array:
    """Whether level ground leaves a wide circle both ways, or neither. A slope leaves one way."""
    radii = 1 + 2 * np.hypot.reduce(abs(points), -1)  # clear of a ring around the origin
    found, heights = _search_quarters(sampler, points, radii, 1, only_lowest=False)
    exits = np.take_along_axis(found, heights.argmin(-1)[..., None, None], -2)[..., 0, :]
    rises = heights.min(-1) - sampler.value_without_offset(points)[:, None]
    doubt = sampler.rounding(exits) + sampler.rounding(points)[:, None] + _doubt(sampler, heights)
    ways = np.einsum("nki,ni->nk", exits - points[:, None], sampler.curvatures(points)[1][..., 0])
    ahead, behind = (((rises <= 4 * doubt) & side).any(-1) for side in (ways > 0, ways < 0))
    return np.asarray(ahead == behind)


def _changes(sampler: Sampler, points: Array, circles: Array, sign: int) -> Array:
    """Of the least of sign × loss from each circle to the next; 0 where rounding hides it."""
    lowest, heights, doubt = lowest_on_circles(sampler, points[:, None], circles, sign)
    doubt = 4 * (doubt + sampler.rounding(lowest))
    changes = np.diff(heights)
    return np.where(abs(changes) > doubt[:, 1:] + doubt[:, :-1], changes, 0)


def _first(changes: Array) -> Array:
    return np.asarray(changes[np.arange(len(changes)), (changes != 0).argmax(-1)])


@np.errstate(all="ignore")
def lowest_on_circles(
    sampler: Sampler, centres: Array, radii: Array, sign: int = 1
) -> tuple[Array, Array, Array]:
    """The point, its height, and how much lower the true least height may be."""
    if sampler.dimension > 2:
        return lowest_on_spheres(sampler, centres, radii, sign)
    points, heights = _search_quarters(sampler, centres, radii, sign, only_lowest=True)
    quarter = heights.min(-1).argmin(-1)[..., None, None]
    heights = np.take_along_axis(heights, quarter, -2)[..., 0, :]
    points = np.take_along_axis(points, quarter[..., None], -3)[..., 0, :, :]
    lowest = np.take_along_axis(points, heights.argmin(-1)[..., None, None], -2)[..., 0, :]
    return lowest, heights.min(-1), _doubt(sampler, heights)


def _doubt(sampler: Sampler, heights: Array) -> Array:
    return np.asarray(np.nan_to_num(np.ptp(heights, axis=-1), posinf=0) * (sampler.dimension - 1))


def _search_quarters(
    sampler: Sampler, centres: Array, radii: Array, sign: int, *, only_lowest: bool
) -> tuple[Array, Array]:
    """The last points tried in each quarter of a circle, and their heights.

    Each quarter is searched by itself, since a valley leaves a circle in two places. A search ends
    when rounding hides its differences or, with `only_lowest`, when it lies far above another.
    """
    shape, size = (*radii.shape, 4), sampler.dimension
    centres = np.broadcast_to(centres[..., None, None, :], (*shape, 1, size))
    radii = np.broadcast_to(radii[..., None, None, None], (*shape, 1, 1))
    angles, turns = np.zeros(shape) + np.pi / 2 * np.arange(4), np.pi / 4 * np.linspace(-1, 1, 17)
    points, heights = np.empty((*shape, len(turns), size)), np.empty((*shape, len(turns)))
    active = np.ones(shape, bool)
    for zoom in range(ZOOMS if size == 2 else 1):
        tried = angles[active][:, None] + turns
        ways = np.stack([np.cos(tried), np.sin(tried)], -1)
        on_arcs = centres[active] + radii[active] * (ways if size == 2 else np.sign(ways[..., :1]))
        found = sign * sampler.value_without_offset(on_arcs)
        points[active] = on_arcs
        heights[active] = found = np.nan_to_num(found, nan=np.inf, posinf=np.inf)
        angles[active] = tried[np.arange(len(tried)), found.argmin(-1)]
        least, spread = heights.min(-1), np.ptp(heights, axis=-1)
        if not zoom:  # the least of three, since one may lie on a cusp
            noise = sampler.rounding(points[..., ::8, :]).min(-1) / 4
        active &= ~(spread <= noise)
        if only_lowest:
            active &= ~(least - HIDDEN_DEPTH * spread > least.min(-1, keepdims=True))
        if not active.any():
            break
        turns /= 8
    return points, heights
