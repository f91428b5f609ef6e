"""What theory says of one run, near the minimum that it heads for, beside what it did."""

from dataclasses import dataclass
from decimal import ROUND_DOWN, ROUND_UP, Context
from typing import NamedTuple

import numpy as np

from core.engines.job import Array
from core.experiments.paths import Path
from core.scene.model import Run
from core.terrain.sample import Sampler, compass
from core.theory.roots import Landmarks, Regime, landmarks, rate, regime_of, roots
from core.verdict import Verdict

WORTHWHILE = 1.05  # advice must bring at least this much more speed


class Well(NamedTuple):
    """A minimum as a quadratic."""

    minimum: Array
    curvatures: Array  # rising
    directions: Array  # as columns
    exact: bool  # whether the loss is that quadratic everywhere


@dataclass(frozen=True, eq=False)
class Theory:
    roots: Array  # [direction, root]
    rate: float
    regime: Regime  # of the slowest direction
    landmarks: dict[str, Landmarks]
    advice: tuple[str, float] | None  # a key, and its best value with the others as they are
    refuted: bool = False  # there was such a value, but it did no better from the real start


class Diagnosis(NamedTuple):
    well: Well | None = None
    theory: Theory | None = None
    measured_rate: float | None = None


@np.errstate(all="ignore")
def well_at(sampler: Sampler, point: Array, reach: float) -> Well | None:
    """None unless the loss is smooth there, and curves upwards in every direction."""
    curvatures, directions = sampler.curvatures(point)
    newton = directions @ (sampler.gradient(point) @ directions / curvatures)
    if not (curvatures[0] > 1e-13 * curvatures[-1] > 0 and abs(newton).sum() < 1e-4 * reach):
        return None
    well = Well(point - newton, curvatures, directions, sampler.landscape.loss.is_quadratic)
    return well if well.exact or not _is_kink(sampler, well, reach) else None


def _is_kink(sampler: Sampler, well: Well, reach: float) -> bool:
    """Whether the slope close by is far more than the curvature explains, as in Ackley's cone."""
    radius = 1e-6 * reach + 1e-13 * abs(well.minimum).sum()
    around = well.minimum + radius * compass(sampler.dimension, 4)
    return not abs(sampler.gradient(around)).max() < 10 * radius * well.curvatures[-1]


@np.errstate(all="ignore")
def heading(path: Path, minima: Array) -> Array | None:
    """Where a run came to rest, or else the known minimum nearest to where it got."""
    if path.verdict == Verdict.CONVERGED:
        return path.weights[-1] if path.stationary == "minimum" else None
    lost = path.is_lost
    point = path.weights[np.nan_to_num(path.losses, nan=np.inf).argmin() if lost else -1]
    return minima[abs(minima - point).sum(-1).argmin()] if len(minima) else None


@np.errstate(all="ignore")
def diagnose(run: Run, path: Path, well: Well | None) -> Diagnosis:
    if well is None:
        return Diagnosis()
    holds = run.rule.characteristic is not None and not run.changing
    return Diagnosis(well, _theory(run, well) if holds else None, measured_rate(path, well))


def _theory(run: Run, well: Well) -> Theory:
    rule, settings, curvatures = run.rule, run.settings, well.curvatures
    pairs = roots(rule, settings, curvatures)
    slowest = pairs[np.nan_to_num(abs(pairs[:, 0]), nan=np.inf).round(9).argmax()]
    marks: dict[str, Landmarks] = {
        key: landmarks(rule, settings, key, curvatures) for key in ("beta", "lr") if key in settings
    }
    present, advice = float(abs(slowest[0])), None
    # An unstable run is told of γ first, since that is the usual cause.
    for key, each in sorted(marks.items(), reverse=not present < 1):
        if advice is None and each.best is not None:
            better, value = min(
                (float(rate(rule, settings | {key: value}, curvatures)), value)
                for value in _short_neighbours(key, each.best)
            )
            if not present < 1 or better < present**WORTHWHILE - 1e-6 * (present < 1e-3):
                advice = key, value
    return Theory(pairs, present, regime_of(slowest), marks, advice)


def _short_neighbours(key: str, value: float) -> list[float]:
    """Advice is typed back in, and the nearest short number may lie beyond the edge."""
    digits = 3 if key == "lr" or value > 0.97 else 2
    return [float(Context(digits, way).create_decimal(value)) for way in (ROUND_DOWN, ROUND_UP)]


def measured_rate(path: Path, well: Well) -> float | None:
    """The slope of the log error over the later half of the steps before rounding or noise."""
    errors = np.hypot.reduce(abs(path.weights - well.minimum), -1)
    if path.verdict == Verdict.NOISE_FLOOR:
        errors = errors[: path.reached + 1]
    errors = errors[1:] + errors[:-1]  # a ripple passes through 0, but never twice in a row
    grain = max(1e-11 * errors[:1].sum(), 1e-12 * abs(well.minimum).sum())
    usable = int(((errors > grain) & (errors < 1e300)).cumprod().sum())
    if usable < 4:
        return None
    steps = np.arange(usable // 2, usable)
    centred = steps - steps.mean()
    slope = centred @ np.log(errors[steps]) / (centred @ centred)
    is_only_noise = path.noisy and not path.is_lost and slope * len(steps) > -0.5
    return None if is_only_noise else float(np.exp(slope))
