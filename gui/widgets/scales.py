"""How a slider's travel, from 0 to 1, maps to values."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np

from core.expr.numbers import rounded


class Scale(Protocol):
    def value(self, share: float) -> float: ...

    def share(self, value: float) -> float: ...

    def nudged(self, value: float, notches: int) -> float: ...

    def ticks(self) -> list[float]: ...


@dataclass(frozen=True)
class LogScale:
    low: float
    high: float

    @classmethod
    def around(cls, value: float, below: int, above: int) -> "LogScale":
        decade = min(max(round(math.log10(value)), below - 307), 308 - above)
        return cls(10.0 ** (decade - below), 10.0 ** (decade + above))

    def value(self, share: float) -> float:
        return rounded(self.low * (self.high / self.low) ** share, 3)

    def share(self, value: float) -> float:
        return (
            (math.log(value) - math.log(self.low)) / math.log(self.high / self.low)
            if value > 0
            else 0
        )

    def nudged(self, value: float, notches: int) -> float:
        return (
            rounded(min(value * 1.02**notches, 1e308), 3) if value > 0 else self.low * (notches > 0)
        )

    def ticks(self) -> list[float]:
        first, last = math.ceil(math.log10(self.low)), math.floor(math.log10(self.high))
        return [10.0**n for n in range(first, last + 1)]


@dataclass(frozen=True)
class CountScale:
    """Whole numbers from 1, spaced as their logarithms."""

    highest: int

    def value(self, share: float) -> float:
        return float(round(self.highest**share))

    def share(self, value: float) -> float:
        return math.log(value, self.highest) if self.highest > 1 else 1

    def nudged(self, value: float, notches: int) -> float:
        return min(max(value + notches, 1), max(self.highest, value))

    def ticks(self) -> list[float]:
        return LogScale(1, self.highest).ticks()


@dataclass(frozen=True)
class LinearScale:
    low: float
    high: float

    @property
    def _digits(self) -> int:
        return 2 - math.floor(math.log10(self.high - self.low))

    def value(self, share: float) -> float:
        return round(self.low + share * (self.high - self.low), self._digits) + 0.0

    def share(self, value: float) -> float:
        return (value - self.low) / (self.high - self.low)

    def nudged(self, value: float, notches: int) -> float:
        return round(value + notches * 10.0**-self._digits, self._digits) + 0.0

    def ticks(self) -> list[float]:
        return [0.0] if self.low < 0 < self.high else []


@dataclass(frozen=True)
class MomentumScale:
    """Even up to 0.9, then a stretch for each further 9, a notch at 1, and on to `highest`."""

    highest: float = 1.1

    @cached_property
    def _knots(self) -> tuple[list[float], list[float]]:
        nines = np.linspace(1, 3, 21)
        shares = [0, *(0.44 + 0.2 * (nines - 1)), 0.87, 0.89, 1]
        values = [0, *(1 - 10**-nines), 1, 1 + 1e-9, self.highest]
        if self.highest < 1:
            return [*shares[:-3], 1], [*values[:-3], self.highest]
        return shares, values

    def value(self, share: float) -> float:
        value = float(np.interp(share, *self._knots))
        return round(value, 2 if value < 0.9 else 4 if 0.99 < value < 1 else 3)

    def share(self, value: float) -> float:
        shares, values = self._knots
        return float(np.interp(value, values, shares))

    def nudged(self, value: float, notches: int) -> float:
        for _ in range(abs(notches)):
            ahead = value + math.copysign(1e-9, notches)
            notch = 0.01 if ahead < 0.9 else 0.0001 if 0.99 < ahead < 1 else 0.001
            value = round(value + math.copysign(notch, notches), 4)
        return min(max(value, 0.0), self.highest)

    def ticks(self) -> list[float]:
        return [value for value in (0, 0.5, 0.9, 0.99, 0.999, 1) if value <= self.highest]
