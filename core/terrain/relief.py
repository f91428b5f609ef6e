"""A landscape sampled for drawing: as a surface, as contours, or as a curve."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from core.engines.job import Array
from core.landscape import Landscape
from core.scene.model import Region
from core.terrain.sample import Sampler, grid
from core.terrain.warp import Warp, fit_warp

BANDS = 16  # contour intervals between the lowest and the highest loss in the region
SURFACE_POINTS = 257


@lru_cache(maxsize=8)
def _shading(landscape: Landscape, region: Region) -> Warp:
    """Shared by the contour view and the surface, so that both show the same contours."""
    return fit_warp(Sampler(landscape).value(grid(region, 65)), 0.62)


@dataclass(frozen=True, eq=False)
class Surface:
    landscape: Landscape
    region: Region
    heights: Array  # [x, y], from 0 to 1; NaN outside the domain
    shades: Array
    warp: Warp  # from loss to height


def surface_of(sampler: Sampler, region: Region) -> Surface:
    values = sampler.value(grid(region, SURFACE_POINTS))
    warp = fit_warp(values[::2, ::2], 0.16)
    shades = _shading(sampler.landscape, region)(values)
    return Surface(sampler.landscape, region, warp(values), shades, warp)


@dataclass(frozen=True, eq=False)
class Contours:
    landscape: Landscape
    window: Region
    shades: Array  # [x, y]
    lines: list[Array]  # in shares of the window, from 0 to 1


def contours_of(
    sampler: Sampler, region: Region, window: Region, counts: tuple[int, int]
) -> Contours:
    """`region` sets the levels, and `window` is what is sampled."""
    import contourpy

    shades = _shading(sampler.landscape, region)(sampler.value(grid(window, counts)))
    tracer = contourpy.contour_generator(
        np.linspace(0, 1, counts[0]), np.linspace(0, 1, counts[1]), shades.T, line_type="Separate"
    )
    levels = (np.arange(-BANDS // 2, 3 * BANDS // 2) + 0.5) / BANDS
    lines = [np.asarray(line) for level in levels for line in tracer.lines(level)]
    return Contours(sampler.landscape, window, shades, lines)


@dataclass(frozen=True, eq=False)
class Curve:
    landscape: Landscape
    points: Array  # [point, (weight, loss)]
    low: float
    high: float


def curve_of(sampler: Sampler, window: Region, count: int) -> Curve:
    weights = grid(window, count)
    values = sampler.value(weights)
    warp = fit_warp(values, 0)
    return Curve(
        sampler.landscape, np.column_stack([weights, values]), warp.low, warp.low + warp.span
    )
