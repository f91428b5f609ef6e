"""f*: the loss at the lowest minimum known, to the last digit that rounding allows."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from core.analysis.defaults import default_minima, default_region
from core.analysis.runs.trajectory import Trajectory
from core.analysis.terrain.minima import deepens_outwards, minimum_below, polished
from core.analysis.terrain.sample import Sampler, compass
from core.expr.rounding import EPSILON
from core.kernels.rest import STALL
from core.objectives.landscape import Landscape
from core.scene.region import extent


class Lowest(NamedTuple):
    value: float
    rounding: float  # losses closer to it than this cannot be told from it


@np.errstate(all="ignore")
def lowest_known(landscape: Landscape, paths: Sequence[Trajectory]) -> Lowest | None:
    """Of the minima in the usual view, those that runs reached, and one below the lowest run."""
    known = [_at(landscape, tuple(point)) for point in default_minima(landscape)[:1]]
    for path in sorted((p for p in paths if not p.is_lost), key=lambda path: path.losses.min()):
        lowest, point = min(known, default=None), tuple(path.weights[path.losses.argmin()])
        if lowest and not path.losses.min() < lowest.value - lowest.rounding:
            break
        if path.stationary in ("minimum", "flat"):
            known.append(_at(landscape, tuple(path.weights[-1])))
        elif len(known) < 2 and (below := _below(landscape, point)):
            known.append(below)
    return min(known, default=None)


@lru_cache(maxsize=32)
def _at(landscape: Landscape, point: tuple[float, ...]) -> Lowest:
    sampler = Sampler(landscape)
    size = extent(default_region(landscape))
    minimum = polished(sampler, np.array(point), size)
    # Rounding stalls a run a little way off, and a kink is located only so closely.
    stall = STALL * abs(minimum) + (0 if landscape.loss.is_smooth else EPSILON * size)
    heights = sampler.value_without_offset(minimum + stall * compass(sampler.dimension, 4))
    stalled = np.nan_to_num(abs(heights - sampler.value_without_offset(minimum))).max()
    value = float(sampler.value(minimum))
    rounding = float(2 * (sampler.rounding(minimum) + EPSILON * abs(value)) + stalled)
    return Lowest(value if abs(value) > rounding else 0.0, rounding)


@lru_cache(maxsize=32)
def _below(landscape: Landscape, point: tuple[float, ...]) -> Lowest | None:
    """One of a series of ever deeper wells is no bottom to measure from."""
    sampler = Sampler(landscape.thinned())
    found = minimum_below(sampler, np.array(point), extent(default_region(landscape)))
    if found is None or deepens_outwards(sampler, found):
        return None
    return _at(landscape, tuple(found))
