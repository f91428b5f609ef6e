"""Theory's curves on a map: the edge of stability, critical damping, and the optimum."""

from typing import NamedTuple

import numpy as np

from core.analysis.maps.sweep_map import Dimension
from core.analysis.runs.diagnosis import LocalQuadratic
from core.analysis.terrain.sample import grid
from core.analysis.terrain.surfaces import level_lines
from core.arrays import Array
from core.scene.model import Run
from core.scene.region import Region
from core.theory.roots import coefficients, discriminant, margins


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
) -> MapLines:
    rule, places = run.rule, grid(window, 257)
    settings = {
        **run.settings,
        **{d.name: d.value(places[..., i]) for i, d in enumerate(dimensions)},
    }
    flat, zero = np.zeros(places.shape[:-1]), np.zeros(1)
    # The middle margin is γλ times a constant, which never changes sign.
    margin = flat + np.min(
        [margins(*coefficients(rule, settings, each))[::2] for each in quadratic.curvatures],
        axis=(0, 1),
    )
    critical = [
        line
        for each in quadratic.curvatures[: len(quadratic.curvatures) * ("beta" in run.settings)]
        for line in level_lines(
            np.where(margin > 0, discriminant(rule, settings, each), np.nan), zero
        )
    ]
    best = rule.optimum(quadratic.curvatures[0], quadratic.curvatures[-1]) if rule.optimum else {}
    names = {dimension.name for dimension in dimensions}
    optimum = tuple(d.place(best[d.name]) for d in dimensions) if names == best.keys() else None
    return MapLines(window, level_lines(margin, zero), critical, optimum, quadratic.exact)
