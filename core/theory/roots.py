"""The two roots that govern the error along a direction of curvature λ, and their landmarks.

A rule's b and c are linear in each of its hyperparameters, so every landmark is the zero of a
line or of a parabola. Settings and curvatures may be arrays that broadcast.
"""

import math
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from core.arrays import Array
from core.optimizers.rule import Rule, Settings

Regime: TypeAlias = Literal["overdamped", "critical", "underdamped", "zigzagging", "unstable"]
CRITICAL_GAP = 0.03  # between the roots, as a share of their distance from 1


def margins(b: Any, c: Any) -> tuple[Any, Any, Any]:
    """Jury's test: both roots are inside the unit circle when all three are positive."""
    return 1 - c, 1 + c - b, 1 + c + b


def coefficients(rule: Rule, settings: Settings, curvatures: Array | float) -> tuple[Array, Array]:
    assert rule.characteristic is not None
    b, c = np.broadcast_arrays(*rule.characteristic(settings, curvatures))
    return b.astype(float), c.astype(float)


def discriminant(rule: Rule, settings: Settings, curvatures: Array | float) -> Array:
    """Zero at critical damping, and negative where the error ripples."""
    b, c = coefficients(rule, settings, curvatures)
    return np.asarray(b * b - 4 * c)


@np.errstate(all="ignore")
def roots(rule: Rule, settings: Settings, curvatures: Array | float) -> Array:
    """Along a new last axis, the larger first."""
    b, c = coefficients(rule, settings, curvatures)
    gap = np.sqrt(b * b - 4 * c + 0j) * np.where(b < 0, -1, 1)
    return np.stack([(b + gap) / 2, (b - gap) / 2], -1)


@np.errstate(all="ignore")
def rate(rule: Rule, settings: Settings, curvatures: Array) -> Array:
    """The factor by which the error shrinks each step, in the slowest direction."""
    assert rule.characteristic is not None
    slowest = np.float64(0)
    for curvature in curvatures:
        b, c = rule.characteristic(settings, curvature)
        square = b * b - 4 * c
        modulus = np.where(square < 0, np.sqrt(c), (abs(b) + np.sqrt(square)) / 2)
        slowest = np.maximum(slowest, modulus)
    return np.asarray(slowest)


def regime_of(pair: Array) -> Regime:
    larger, smaller = pair
    if larger == 1 and abs(smaller) < 1:  # 1 − γλ, for a γλ too small to show in it
        return "overdamped"
    if not abs(larger) < 1:
        return "unstable"
    if abs(larger - smaller) <= CRITICAL_GAP * abs(1 - abs(larger)) and larger.real >= 0:
        return "critical"
    if larger.imag:
        return "underdamped"
    return "overdamped" if larger.real > 0 else "zigzagging"


class StabilityMarks(NamedTuple):
    """Along one hyperparameter, with the others as they are."""

    stable: tuple[float, float] | None
    critical: list[float]
    best: float | None


@np.errstate(all="ignore")
def stability_marks(
    rule: Rule, settings: Mapping[str, float], key: str, curvatures: Array
) -> StabilityMarks:
    assert rule.characteristic is not None
    unit = 1 / curvatures.max() if key == rule.step_key else 1.0  # so that nothing overflows
    if not rule.characteristic.is_affine_in(key):
        return _scanned_marks(rule, settings, key, curvatures, unit)
    (b0, c0), (b1, c1) = (
        coefficients(rule, {**settings, key: at}, curvatures) for at in (0.0, unit)
    )
    level = np.ravel(margins(b0, c0))
    slope = np.ravel(margins(b1, c1)) - level
    level, slope = (np.where(abs(part) < 1e-14, 0, part) for part in (level, slope))
    low = np.max(-level / slope, where=slope > 0, initial=-math.inf) * unit
    high = np.min(-level / slope, where=slope < 0, initial=math.inf) * unit
    is_stable = max(low, 0) < high < math.inf and bool((level[slope == 0] > 0).all())

    critical: list[float] = []
    for b, c, db, dc in zip(b0, c0, b1 - b0, c1 - c0, strict=True):
        parabola = [db * db, 2 * b * db - 4 * dc, b * b - 4 * c]
        if (c or dc) and np.isfinite(parabola).all():
            critical += [
                float(zero.real * unit)
                for zero in np.roots(parabola)
                if not zero.imag and zero.real > 0
            ]
    if not is_stable:
        return StabilityMarks(None, [], None)
    return StabilityMarks(
        (float(low), float(high)),
        sorted(value for value in critical if low < value < high),
        _fastest(rule, settings, key, curvatures, max(low, 0), high),
    )


def _scanned_marks(
    rule: Rule, settings: Settings, key: str, curvatures: Array, unit: float
) -> StabilityMarks:
    """Without a closed form: the stable stretch that holds the present value, or the first."""
    values = np.unique(np.r_[unit * np.geomspace(1e-9, 1e3, 1201), max(settings[key], 0)])

    def stable(at: Array) -> Array:
        return rate(rule, {**settings, key: at}, curvatures) < 1

    def changes(test: Callable[[Array], Array]) -> list[float]:
        before = np.flatnonzero(np.diff(test(values)))
        low, high = values[before], values[before + 1]
        for _ in range(50):
            is_before = test(middle := (low + high) / 2) == test(low)
            low, high = np.where(is_before, middle, low), np.where(is_before, high, middle)
        return list(map(float, high))

    edges = [0.0] * bool(stable(values[:1])[0]) + changes(stable)
    stretches = list(zip(edges[::2], edges[1::2], strict=False))
    if not stretches:
        return StabilityMarks(None, [], None)
    low, high = min(stretches, key=lambda ends: not ends[0] <= settings[key] < ends[1])
    critical = [
        value
        for each in curvatures
        for value in changes(partial(_rings, rule, settings, key, each))
        if low < value < high
    ]
    best = _fastest(rule, settings, key, curvatures, low, high)
    return StabilityMarks((low, high), sorted(critical), best)


def _rings(rule: Rule, settings: Settings, key: str, curvature: float, at: Array) -> Array:
    return discriminant(rule, {**settings, key: at}, curvature) < 0


def _fastest(
    rule: Rule, settings: Settings, key: str, curvatures: Array, low: float, high: float
) -> float | None:
    """The smallest value with the best rate over all directions, by narrowing grids."""
    for _ in range(4):
        values = np.linspace(low, high, 201)
        rates = rate(rule, {**settings, key: values}, curvatures)
        if (gain := 1 - rates.min()) < 1e-12:  # rounding hides which is best
            return None
        best = int(np.argmax(rates <= rates.min() + min(1e-12, 1e-3 * gain)))
        low, high = values[max(best - 1, 0)], values[min(best + 1, 200)]
    return float(values[best])


@np.errstate(all="ignore")
def sharpest_stable(rule: Rule, settings: Settings) -> Array:
    """The curvature beyond which these settings diverge; 0 if none is stable."""
    step_size = np.asarray(settings[rule.step_key] if rule.step_key else 1.0)
    level, unit = (
        np.array(margins(*coefficients(rule, settings, at))) for at in (0.0, 1 / step_size)
    )
    slope = unit - level
    limits = np.where(slope < 0, -level / slope, np.where((slope == 0) & (level <= 0), 0, np.inf))
    return np.asarray(limits.min(0).clip(0) / step_size)
