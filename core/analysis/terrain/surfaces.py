"""A landscape sampled for drawing: as a surface, as contours, or as a curve.

Each comes in stages. A large table is first summed at few points, and then at more. Any other
landscape can begin with a draft, which is quick enough to follow a slider.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from core.analysis.terrain.height_scale import HeightScale, fit_height_scale
from core.analysis.terrain.poles import poles_in
from core.analysis.terrain.sample import Sampler, grid
from core.arrays import Array
from core.expr.vocabulary import with_subscript
from core.objectives.landscape import Landscape
from core.objectives.objective import Objective
from core.scene.region import Region

BANDS = 16  # contour intervals between the lowest and the highest loss in the region
SURFACE_POINTS = 257
DRAFT = 4  # times fewer points along a side
# Points × rows.
QUICK_STAGE = 2e7
LARGEST_STAGE = 5e9


class Resolution(NamedTuple):
    points: int  # along a side, if fewer were summed than are drawn; else 0
    final: bool


def _stages(
    sampler: Sampler, window: Region, counts: tuple[int, ...], draft: bool = False
) -> Iterator[tuple[Array, Resolution]]:
    """Of the loss less its constant terms, whose size could round its shape away."""
    rows = sampler.landscape.rows
    whole = np.prod(counts, dtype=float) * rows
    sides = [n for n in (9, 17, 33, 65, 129) if n < min(counts)] if whole > QUICK_STAGE else []
    costs = {side: side ** len(counts) * rows for side in sides}
    sides = [n for n in sides if QUICK_STAGE / 4 <= costs[n] <= LARGEST_STAGE]
    if draft and not sides:
        fewer = tuple(max((count - 1) // DRAFT, 8) + 1 for count in counts)
        yield sampler.value_without_offset(grid(window, fewer)), Resolution(0, final=False)
    summed = None
    for side in sides:
        values = summed = _refined(sampler, grid(window, side), summed)
        for axis, count in enumerate(counts):
            values = stretched(values, axis, count)
        yield values, Resolution(side, final=side == sides[-1] and whole > LARGEST_STAGE)
    if whole <= LARGEST_STAGE or not sides:
        yield _refined(sampler, grid(window, counts), summed), Resolution(0, final=True)


def _refined(sampler: Sampler, points: Array, coarser: Array | None) -> Array:
    """The values on a grid. Those of a grid of every other point are not summed again."""
    shape = points.shape[:-1]
    if coarser is None or shape != tuple(2 * side - 1 for side in coarser.shape):
        return sampler.value_without_offset(points)
    values, is_new = np.empty(shape), np.ones(shape, bool)
    known = (slice(None, None, 2),) * len(shape)
    values[known], is_new[known] = coarser, False
    values[is_new] = sampler.value_without_offset(points[is_new])
    return values


@np.errstate(all="ignore")
def stretched(values: Array, axis: int, count: int) -> Array:
    """Cubic interpolation, which is exact for a least-squares loss."""
    places = np.linspace(0, values.shape[axis] - 1, count)
    first = (places.astype(int) - 1).clip(0, values.shape[axis] - 4)
    along = np.moveaxis(values, axis, -1)
    total = np.zeros((*along.shape[:-1], count))
    for node in range(4):
        others = [other for other in range(4) if other != node]
        total += along[..., first + node] * np.prod(
            [(places - first - o) / (node - o) for o in others], axis=0
        )
    return np.moveaxis(total, -1, axis)


class _Shading(NamedTuple):
    height_scale: HeightScale
    poles: tuple[bool, bool]


@lru_cache(maxsize=8)
def _shading(landscape: Landscape, region: Region) -> _Shading:
    """Shared by the contour view and the surface, so that both show the same contours."""
    sampler = Sampler(landscape)
    offset_free, _ = next(_stages(sampler, region, (65, 65)))
    poles = poles_in(sampler, region, offset_free)
    return _Shading(fit_height_scale(offset_free, 0.62, poles), poles)


@np.errstate(all="ignore")
def _losses(sampler: Sampler, window: Region, offset_free: Array) -> Array:
    """Puts the constant terms back, as read where rounding hides the least of them."""
    where = np.unravel_index(
        np.nan_to_num(abs(offset_free), nan=np.inf).argmin(), offset_free.shape
    )
    point = grid(window, offset_free.shape)[where]
    return np.asarray(offset_free + (sampler.value(point) - sampler.value_without_offset(point)))


@dataclass(frozen=True, eq=False)
class Surface:
    objective: Objective
    region: Region
    heights: Array  # [x, y], from 0 to 1; NaN outside the domain
    shades: Array
    height_scale: HeightScale  # from loss to height
    names: tuple[str, ...]  # of its axes

    @property
    def losses(self) -> Array:
        return self.height_scale.inverse(self.heights)


def surfaces_of(sampler: Sampler, region: Region, *, draft: bool = False) -> Iterator[Surface]:
    for offset_free, _ in _stages(sampler, region, (SURFACE_POINTS, SURFACE_POINTS), draft):
        shading, values = (
            _shading(sampler.landscape, region),
            _losses(sampler, region, offset_free),
        )
        height_scale = fit_height_scale(values[::2, ::2], 0.16, shading.poles)
        yield Surface(
            sampler.landscape,
            region,
            height_scale(values),
            shading.height_scale(offset_free),
            height_scale,
            tuple(map(with_subscript, sampler.landscape.weights)),
        )


@dataclass(frozen=True, eq=False)
class Contours:
    landscape: Landscape
    window: Region
    shades: Array  # [x, y]
    lines: list[Array]  # in shares of the window, from 0 to 1
    resolution: Resolution
    losses: Array | None = None  # [x, y], if they were asked for


def contours_of(
    sampler: Sampler,
    region: Region,
    window: Region,
    counts: tuple[int, int],
    *,
    draft: bool = False,
    with_losses: bool = False,
) -> Iterator[Contours]:
    """`region` sets the levels, and `window` is what is sampled."""
    levels = (np.arange(-BANDS // 2, 3 * BANDS // 2) + 0.5) / BANDS
    for offset_free, resolution in _stages(sampler, window, counts, draft):
        shades = _shading(sampler.landscape, region).height_scale(offset_free)
        losses = _losses(sampler, window, offset_free) if with_losses else None
        lines = level_lines(shades, levels)
        yield Contours(sampler.landscape, window, shades, lines, resolution, losses)


def level_lines(values: Array, levels: Array) -> list[Array]:
    """Of values shaped [x, y], in shares of their grid."""
    import contourpy

    axes = (np.linspace(0, 1, count) for count in values.shape)
    tracer = contourpy.contour_generator(next(axes), next(axes), values.T, line_type="Separate")
    return [np.asarray(line) for level in levels for line in tracer.lines(level)]


@dataclass(frozen=True, eq=False)
class Curve:
    landscape: Landscape
    points: Array  # [point, (weight, loss)]
    low: float
    high: float
    resolution: Resolution


def curves_of(sampler: Sampler, window: Region, count: int) -> Iterator[Curve]:
    for offset_free, resolution in _stages(sampler, window, (count,)):
        values = _losses(sampler, window, offset_free)
        height_scale = fit_height_scale(values, 0, poles_in(sampler, window, offset_free))
        points = np.column_stack([grid(window, count), values])
        yield Curve(
            sampler.landscape,
            points,
            height_scale.low,
            height_scale.low + height_scale.span,
            resolution,
        )


@np.errstate(all="ignore")
def downhill_field(
    sampler: Sampler, window: Region, counts: tuple[int, int]
) -> tuple[Array, Array]:
    """Points, and the way down from each; the steeper, the nearer to length 1."""
    points = grid(window, (2 * counts[0] + 1, 2 * counts[1] + 1))[1::2, 1::2].reshape(-1, 2)
    gradients = sampler.gradient(points)
    slopes = np.hypot(*gradients.T)
    usable = (slopes > 0) & (slopes < np.inf)
    points, gradients, slopes = points[usable], gradients[usable], slopes[usable, None]
    lengths = np.sqrt(slopes / np.percentile(slopes, 85)).clip(0.25, 1) if usable.any() else 1
    return points, -gradients / slopes * lengths
