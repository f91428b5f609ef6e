"""Finds minima."""

import numpy as np

from core.analysis.terrain.kinds import kinds_of, lowest_on_circles
from core.analysis.terrain.kinks import follow_kinks
from core.analysis.terrain.sample import Sampler, compass, grid, points_in
from core.arrays import Array
from core.objectives.landscape import SURVEY_ROWS
from core.scene.region import Region, extent

SEARCH_ROUNDS = 70
KINK_ROUNDS = 24
POLISHING_ROUNDS = 12
MOST_FOLLOWED = 3  # of the searches that stall in a kink
MOST_LEVEL = 8  # points of one level valley floor that are examined
SCATTERED_SEEDS = 32  # with more than two weights
NEWTON_SHARES = np.array([[1], [1 / 2], [1 / 8]])  # of Newton's step, that are tried
PRECISION = 1e-7  # of the region's extent


@np.errstate(all="ignore")
def descend(sampler: Sampler, seeds: Array, reach: Array) -> Array:
    """The minima that Newton steps reach from the seeds, with a compass search for kinks."""
    points: Array = seeds.astype(float)
    radius = reach.astype(float)
    heights = np.nan_to_num(sampler.value_without_offset(points), nan=np.inf)
    active = np.isfinite(heights)
    arrived = np.zeros_like(active)
    directions = compass(sampler.dimension, 8)
    for _ in range(SEARCH_ROUNDS):
        if not active.any():
            break
        here, size = points[active], radius[active, None, None]
        values, vectors = sampler.curvatures(here)
        along = np.einsum("nij,ni->nj", vectors, sampler.gradient(here))
        along = np.clip(np.nan_to_num(along / abs(values)), -4 * size[:, 0], 4 * size[:, 0])
        newton = -np.einsum("nij,nj->ni", vectors, along)[:, None] * NEWTON_SHARES
        moves = np.concatenate([newton, size * directions], axis=1)
        tried = _tried(sampler, here[:, None] + moves, heights[active])
        move, lowest = moves[np.arange(len(here)), tried.argmin(1)], tried.min(1)
        better = lowest < heights[active]
        points[active] = np.where(better[:, None], here + move, here)
        heights[active] = np.minimum(lowest, heights[active])
        length = np.minimum(1.5 * abs(move).sum(-1), np.maximum(reach[active], abs(here).sum(-1)))
        radius[active] = np.where(better, length, radius[active] / 8)
        arrived |= active & (radius < PRECISION * reach + 1e-14 * abs(points).sum(-1))
        active &= ~arrived
    if sampler.dimension > 2 and not sampler.landscape.loss.is_smooth:
        lowest = np.argsort(heights, kind="stable")[:MOST_FOLLOWED]
        points, reach = points[lowest], reach[lowest]
        points, arrived = follow_kinks(sampler, points, reach)
    points, reach = np.compress(arrived, points, axis=0), reach[arrived]
    if not len(points):
        return np.empty((0, sampler.dimension))
    grain = 1e-4 * reach + 1e-11 * abs(points).sum(-1)
    around = sampler.value(points[:, None] + grain[:, None, None] * directions)
    kept = _distinct(points, 100 * grain) & np.isfinite(around).all(-1)
    kept[kept] = _worth_examining(sampler, points[kept])
    points, grain, reach = points[kept], grain[kept], reach[kept]
    if not len(points):
        return points
    if sampler.dimension == 2 and not sampler.landscape.loss.is_smooth:
        lowest = np.argsort(sampler.value_without_offset(points), kind="stable")[:MOST_FOLLOWED]
        stuck = lowest[kinds_of(sampler, points[lowest], grain[lowest]) == "saddle"]
        points[stuck] = _along_kinks(sampler, points[stuck], reach[stuck], PRECISION)
    found = _distinct(points, 100 * grain) & (kinds_of(sampler, points, grain) == "minimum")
    return _ranked(sampler, points[found])


def _tried(sampler: Sampler, points: Array, heights: Array) -> Array:
    """The heights at Newton's points and the compass's, or infinity where there is none.

    With many weights the compass is most of the work, so on a smooth loss it waits until Newton's
    points are no lower than `heights`.
    """

    def at(some: Array) -> Array:
        return np.nan_to_num(sampler.value_without_offset(some), nan=np.inf, neginf=np.inf)

    if sampler.dimension <= 2 or not sampler.landscape.loss.is_smooth:
        return at(points)
    tried, first = np.full(points.shape[:2], np.inf), len(NEWTON_SHARES)
    tried[:, :first] = at(points[:, :first])
    if (stuck := tried.min(1) >= heights).any():
        tried[stuck, first:] = at(points[stuck, first:])
    return tried


def _distinct(points: Array, grain: Array) -> Array:
    near = abs(points[:, None] - points).sum(-1) <= np.minimum(grain[:, None], grain)
    return np.asarray(~np.tril(near, -1).any(1))


def _worth_examining(sampler: Sampler, points: Array) -> Array:
    """Of a level floor only the point nearest the origin is kept, so the far ones can go."""
    if len(points) <= MOST_LEVEL:
        return np.ones(len(points), bool)
    level = _is_level(sampler.curvatures(points)[0])
    heights, distances = sampler.value_without_offset(points), abs(points).sum(-1)
    nearer = level & (heights == heights[:, None]) & (distances < distances[:, None])
    return np.asarray(~level | (nearer.sum(1) < MOST_LEVEL))


def _is_level(curvatures: Array) -> Array:
    sharpest = curvatures[:, -1]
    return np.asarray((sharpest > 0) & (abs(curvatures[:, 0]) < 1e-7 * sharpest))


def _along_kinks(sampler: Sampler, points: Array, reach: Array, precision: float) -> Array:
    """A compass search stalls in a sharp valley that runs between its directions."""
    radius, heights = reach.copy(), sampler.value_without_offset(points) if len(points) else reach
    for _ in range(KINK_ROUNDS):
        if (radius < precision * reach).all():
            break
        radii = radius[:, None] * [4, 1, 1 / 4, 1 / 16, 1 / 64]
        tried, lowest, _ = lowest_on_circles(sampler, points[:, None], radii)
        best = np.arange(len(points)), lowest.argmin(1)
        better = lowest[best] < heights
        points = np.where(better[:, None], tried[best], points)
        heights, radius = (
            np.fmin(lowest[best], heights),
            np.where(better, radii[best], radius / 256),
        )
    return points


def _ranked(sampler: Sampler, points: Array) -> Array:
    """Lowest first, and only one for a whole level valley floor."""
    if not len(points):
        return points
    points = points[np.argsort(abs(points).sum(-1), kind="stable")]
    values, _ = sampler.curvatures(points)
    level = _is_level(values)
    if level.sum() > 4:
        points = points[~level | (level.cumsum() == 1)]
    heights = sampler.value_without_offset(points)
    ties = 1e-9 * max(abs(heights).max(), np.ptp(heights)) + 1e-12 * values.max()
    ranks = np.where(heights <= heights.min() + ties, -np.inf, heights)
    return np.take(points, np.argsort(ranks, kind="stable"), axis=0)


@np.errstate(all="ignore")
def polished(sampler: Sampler, point: Array, size: float) -> Array:
    """Takes a point close to a minimum onto it. `size` is that of the view."""
    height = sampler.value_without_offset(point)
    for _ in range(POLISHING_ROUNDS):
        values, vectors = sampler.curvatures(point)
        curved = abs(values) > 1e-14 * abs(values).max()
        moved = point - vectors @ np.where(curved, sampler.gradient(point) @ vectors / values, 0)
        if not (lower := sampler.value_without_offset(moved)) < height:
            break
        point, height = moved, lower
    if sampler.landscape.loss.is_smooth or sampler.landscape.rows > SURVEY_ROWS:
        return point
    if sampler.dimension > 2:
        return follow_kinks(sampler, point[None], np.array([1e-3 * size]))[0][0, :]
    return _along_kinks(sampler, point[None], np.array([1e-6 * size]), 1e-11)[0, :]


def minimum_below(sampler: Sampler, point: Array, size: float) -> Array | None:
    return next(iter(descend(sampler, point[None], np.array([size / 64]))), None)


@np.errstate(all="ignore")
def deepens_outwards(sampler: Sampler, minimum: Array) -> bool:
    """Whether the loss is lower somewhere further from the origin than this minimum is."""
    radii = max(abs(minimum).max(), 1) * np.geomspace(1.3, 3000, 300)
    turns = np.arange(len(radii))[:, None] * 2.4 + np.arange(8) * np.pi / 4
    ways = np.stack([np.cos(turns), np.sin(turns)], -1)[..., : sampler.dimension]
    if sampler.dimension > 2:
        ways = compass(sampler.dimension, 8)
    height = sampler.value_without_offset(minimum)
    further = sampler.value_without_offset(radii[:, None, None] * ways)
    drop = height - 1e-6 * abs(height) - np.fmin.reduce(further, axis=None)
    return bool(drop > 0 and drop > 4 * sampler.rounding(minimum))


def minima_in(sampler: Sampler, region: Region) -> Array:
    """The minima inside a region, sought from the lowest of some points all over it."""
    if (thinned := sampler.landscape.thinned()) is not sampler.landscape:
        rough = minima_in(sampler.on(thinned), region)[:4]
        return np.reshape([polished(sampler, each, extent(region)) for each in rough], rough.shape)
    seeds = _dips(sampler, region) if sampler.dimension <= 2 else _low_points(sampler, region)
    if not len(seeds):
        return seeds
    found = descend(sampler, seeds, np.full(len(seeds), extent(region) / 64))
    low, high = np.transpose(region)
    return np.compress(((found >= low) & (found <= high)).all(-1), found, axis=0)


def _dips(sampler: Sampler, region: Region) -> Array:
    """Of a grid, lowest first."""
    points = grid(region, 512 if sampler.dimension == 1 else 64)
    heights = np.nan_to_num(sampler.value_without_offset(points), nan=np.inf)
    padded = np.pad(heights, 1, constant_values=np.inf)
    windows = np.lib.stride_tricks.sliding_window_view(padded, (3,) * sampler.dimension)
    windows = windows.reshape(*heights.shape, -1)
    dips = (heights <= windows.min(-1)) & (heights < np.sort(windows)[..., -1])
    return np.asarray(points[dips][np.argsort(heights[dips])][:400])


def _low_points(sampler: Sampler, region: Region) -> Array:
    """The region's middle, and the lowest of many scattered points."""
    points = points_in(region, 32)
    lowest = np.argsort(sampler.value_without_offset(points))[:SCATTERED_SEEDS]
    return np.vstack([np.mean(region, axis=1), points[lowest]])


@np.errstate(all="ignore")
def nearest(points: Array, minima: Array) -> tuple[Array, Array]:
    """For points shaped [weight, point]: the index of the nearest minimum, and how far it is."""
    indices, distances = np.zeros(points.shape[1], int), np.full(points.shape[1], np.inf)
    for index, minimum in enumerate(minima):
        gaps = ((points - minimum[:, None]) ** 2).sum(0)
        indices[gaps < distances], distances = index, np.fmin(gaps, distances)
    return indices, np.sqrt(distances)
