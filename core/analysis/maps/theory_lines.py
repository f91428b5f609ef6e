"""Theory's curves on a map: the edge of stability, critical damping, and the optimum."""

from typing import NamedTuple

import numpy as np

from core.analysis.maps.sweep_map import Dimension
from core.analysis.runs.diagnosis import LocalQuadratic
from core.analysis.terrain.sample import grid
from core.analysis.terrain.surfaces import level_lines
from core.arrays import Array
from core.optimizers.rule import Rule, Settings
from core.scene.model import Run
from core.scene.region import Region
from core.theory.roots import coefficients, discriminant, margins, rate


class MapLines(NamedTuple):
    """The curves are in shares of the window."""

    window: Region
    edge: list[Array]
    critical: list[Array]
    optimum: tuple[float, ...] | None  # in places
    exact: bool


@np.errstate(all="ignore")
def map_lines(
    run: Run, quadratic: LocalQuadratic, dimensions: tuple[Dimension, ...], window: Region
) -> MapLines | None:
    names = {dimension.name for dimension in dimensions}
    rule, places = run.rule.with_options([*run.settings, *names]), grid(window, 257)
    if rule.characteristic is None:  # as when an axis adds weight decay
        return None
    settings = {
        **run.settings,
        **{d.name: d.value(places[..., i]) for i, d in enumerate(dimensions)},
    }
    flat, zero = np.zeros(places.shape[:-1]), np.zeros(1)
    found = np.array([margins(*coefficients(rule, settings, c)) for c in quadratic.curvatures])
    found[:, 1][found[:, 1] >= 0] = np.inf  # it is tiny for a small γ, which is no edge
    margin = flat + found.min(axis=(0, 1))
    has_two_roots = rule.characteristic.has_two_roots
    critical = [
        line
        for each in quadratic.curvatures[: len(quadratic.curvatures) * has_two_roots]
        for line in level_lines(
            np.where(margin > 0, discriminant(rule, settings, each), np.nan), zero
        )
    ]
    low, high = quadratic.curvatures[[0, -1]]
    best = rule.optimum(low, high) if rule.optimum and not rule.options else {}
    optimum = tuple(d.place(best[d.name]) for d in dimensions) if names == best.keys() else None
    if optimum is None and names == set(rule.main_keys):
        optimum = _fastest_place(rule, run.settings, quadratic, dimensions, window)
    return MapLines(window, level_lines(margin, zero), critical, optimum, quadratic.exact)


def _fastest_place(
    rule: Rule,
    settings: Settings,
    quadratic: LocalQuadratic,
    dimensions: tuple[Dimension, ...],
    window: Region,
) -> tuple[float, ...] | None:
    """Without a closed form, by narrowing grids. None if it may lie outside the window."""
    low, high = np.transpose(box := window)
    for _ in range(5):
        places = grid(box, 129)
        varied = {d.name: d.value(places[..., i]) for i, d in enumerate(dimensions)}
        rates = np.nan_to_num(rate(rule, {**settings, **varied}, quadratic.curvatures), nan=np.inf)
        best = places[np.unravel_index(rates.argmin(), rates.shape)]
        reach = np.ptp(box, axis=1) / 8
        box = tuple(zip(np.maximum(best - reach, low), np.minimum(best + reach, high), strict=True))
    is_inside = rates.min() < 1 and (low < best).all() and (best < high).all()
    return tuple(best.tolist()) if is_inside else None
