"""The axes of a plot of losses."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from core.analysis.terrain.height_scale import SMALLEST
from core.analysis.ticks import round_ticks
from core.arrays import Array
from core.expr.rounding import EPSILON

BELOW = 1000  # decades: where a loss goes that cannot be told from the lowest
ZERO_GAP = 0.25  # decades between 0 and 1, on a log axis of counts


@dataclass(frozen=True)
class LogAxis:
    """The log of the loss above `base`. A curve leaves at the foot, where rounding takes over."""

    base: float
    rounding: float
    bottom: float
    top: float

    @np.errstate(all="ignore")
    def __call__(self, losses: Array) -> Array:
        gaps = losses - self.base
        return np.where(gaps <= self.rounding, self.bottom - BELOW, np.log10(gaps))

    def holds(self, other: "LossAxis") -> bool:
        """Whether it shows all that the other does."""
        is_alike = isinstance(other, LogAxis) and abs(self.base - other.base) <= self.rounding
        return is_alike and self.bottom <= other.bottom and other.top <= self.top

    def ticks(self, most: int) -> list[tuple[float, float]]:
        """Positions, and the powers of ten that stand there."""
        every = max(1, int(np.ceil((self.top - self.bottom) / most)))
        powers = range(int(self.bottom), min(int(self.top), 308) + 1)
        return [(n, 10.0**n) for n in powers if n % every == 0]


@dataclass(frozen=True)
class LinearAxis:
    """The loss itself, for one that falls below 0 with no lowest minimum to measure from."""

    unit: float  # against overflow
    bottom: float
    top: float
    base: float = 0

    def __call__(self, losses: Array) -> Array:
        return losses / self.unit

    def holds(self, other: "LossAxis") -> bool:
        is_alike = isinstance(other, LinearAxis) and self.unit == other.unit
        return is_alike and self.bottom <= other.bottom and other.top <= self.top

    def ticks(self, most: int) -> list[tuple[float, float]]:
        places, _ = round_ticks(self.bottom, self.top, most + 2)
        return [(place, place * self.unit) for place in places.tolist()]


LossAxis: TypeAlias = LogAxis | LinearAxis


@np.errstate(all="ignore")
def fit_loss_axis(
    settled: list[Array], diverging: list[Array], lowest: tuple[float, float] | None
) -> LossAxis:
    """`lowest` is f* and its rounding. Diverging runs get only some room to fly out of."""
    values = np.concatenate([[], *settled, *(losses[:1] for losses in diverging)])
    values, wild = values[np.isfinite(values)], np.concatenate([[], *diverging])
    if not values.size:
        return LogAxis(0, 0, -1, 1)
    base, rounding = lowest or (0.0, 0.0)
    everything = np.concatenate([values, wild[np.isfinite(wild)]])
    if everything.min() < base - rounding:
        base, rounding = 0.0, 0.0
    gaps = values - base
    if everything.min() < base - rounding or not np.isfinite(gaps).all():
        return _linear(values, everything)
    # Past this the weights, and not only the loss, have lost all their digits.
    rounding = max(rounding, EPSILON**2 * gaps.max(), SMALLEST)
    seen = gaps[gaps > rounding]
    low, high = (seen.min(), seen.max()) if seen.size else (rounding, rounding)
    low = max(low / 10 ** (seen.size < gaps.size), rounding)
    top = max(np.log10(high), min(np.log10(everything.max() - base), np.log10(high) + 3))
    bottom = np.floor(np.log10(low))
    return LogAxis(base, float(rounding), float(bottom), float(max(np.ceil(top), bottom + 1)))


def log_places(counts: Array) -> Array:
    """A true log from 1 on, so that a power law is straight. 0 stands a little before 1."""
    return np.asarray(np.log10(np.maximum(counts, 1)) + ZERO_GAP * np.minimum(counts, 1))


def count_at(place: float) -> float:
    """The inverse of `log_places`."""
    return place / ZERO_GAP if place < ZERO_GAP else 10 ** min(place - ZERO_GAP, 300)


def _linear(values: Array, everything: Array) -> LinearAxis:
    unit = 10.0 ** np.floor(np.log10(max(abs(values).max(), SMALLEST))) if values.any() else 1.0
    low, high = values.min() / unit, values.max() / unit
    room = 20 * (max(high - low, abs(low)) or 1) if low == high else high - low
    low, high = np.clip([everything.min() / unit, everything.max() / unit], low - room, high + room)
    margin = max(1e-12 * abs(low), 0.5 * (low == high))
    return LinearAxis(float(unit), float(low - margin), float(high + margin))
