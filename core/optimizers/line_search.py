"""Three ways to choose how far to go along a line: backtracking, strong Wolfe, and exact.

The first two follow Nocedal and Wright, Numerical Optimization (2006).
"""

import math
from typing import NamedTuple

import numpy as np

from core.arrays import Array
from core.expr.rounding import EPSILON
from core.optimizers.host import HostOracle, LineSearch

SUFFICIENT_DECREASE, CURVATURE = 1e-4, 0.9
MOST_WOLFE_TRIALS, MOST_EXACT_TRIALS = 25, 150
EXACT = 1e-14  # of the slope at t = 0, or of t itself
LONGEST = 1e308


class Trial(NamedTuple):
    length: float
    value: float
    slope: float
    gradient: Array


class Line:
    """The loss at w + t·direction. Slopes are divided by `unit`, where they might overflow."""

    def __init__(
        self,
        oracle: HostOracle,
        w: Array,
        direction: Array,
        value: float,
        gradient: Array,
        unit: float = 1,
    ) -> None:
        self._oracle, self._w, self._direction, self._unit = oracle, w, direction, unit
        self._tried: list[float] = []
        self.here = self._trial(0, value, gradient)

    def _trial(self, length: float, value: float, gradient: Array) -> Trial:
        return Trial(length, value, (gradient * (self._direction / self._unit)).sum(), gradient)

    def point(self, length: float) -> Array:
        return self._w + length * self._direction

    def moves(self, length: float) -> bool:
        return bool(length and (self.point(length) != self._w).any())

    def grain(self, length: float) -> float:
        """The least change in t that rounding does not swallow."""
        return float(2 * EPSILON * np.fmin.reduce(abs(self.point(length) / self._direction)))

    def at(self, length: float) -> Trial:
        self._tried.append(length)
        return self._trial(length, *self._oracle.evaluate(self.point(length)))

    def decreases_enough(self, trial: Trial) -> bool:
        promised = SUFFICIENT_DECREASE * trial.length * self._unit * self.here.slope
        return trial.value <= self.here.value + promised

    def accept(self, trial: Trial, demanded: float | None = None) -> Trial:
        """Reports the search. A trial that would not move the weights counts as none."""
        trial = trial if self.moves(trial.length) else self.here
        if self._tried:
            search = LineSearch(self._direction, tuple(self._tried), trial.length, demanded)
            self._oracle.report(search)
        return trial


def backtrack(line: Line, length: float, shortest: float) -> Trial:
    """Halves t until the loss falls enough."""
    while length > shortest and line.moves(length):
        if line.decreases_enough(trial := line.at(length)):
            return line.accept(trial, SUFFICIENT_DECREASE)
        length /= 2
    return line.accept(line.here, SUFFICIENT_DECREASE)


def strong_wolfe(line: Line, length: float) -> Trial:
    """Widens until an acceptable step is bracketed between `low` and `high`, then narrows."""
    low, high = line.here, None
    for _ in range(MOST_WOLFE_TRIALS):
        trial = line.at(length)
        lower = line.decreases_enough(trial) and trial.value <= low.value
        if not (lower and math.isfinite(trial.slope)):
            high = trial
        elif abs(trial.slope) <= -CURVATURE * line.here.slope:
            return line.accept(trial, SUFFICIENT_DECREASE)
        else:
            if trial.slope * ((high.length if high else math.inf) - low.length) >= 0:
                high = low
            low = trial
        length = _between(low, high) if high else 4 * length
    # Where rounding hides every fall, each later search would fail in the same way.
    return line.accept(low if low.value < line.here.value else line.here, SUFFICIENT_DECREASE)


def _between(a: Trial, b: Trial) -> float:
    """The minimum of the cubic through two trials, if it is well inside; else their middle."""
    span = b.length - a.length
    unit = np.float64(abs(a.slope) + abs(b.slope))
    first, second = a.slope / unit, b.slope / unit
    bend = first + second - 3 * (b.value - a.value) / unit / span
    root = np.copysign(np.sqrt(bend * bend - first * second), span)
    share = 1 - (second + root - bend) / (second - first + 2 * root)
    return float(a.length + span * (np.clip(share, 0.05, 0.95) if np.isfinite(share) else 0.5))


def minimise(line: Line, length: float, shortest: float) -> Trial:
    """Brackets a minimum, then finds the root of the slope by the secant method or by bisection.

    Comparing values alone would place the minimum to only half of the digits.
    """
    here = low = previous = line.here
    high, factor, changes = None, 2.0, [math.inf] * 2
    for _ in range(MOST_EXACT_TRIALS if length and here.slope < 0 else 0):
        trial = line.at(length)
        if trial.value == -math.inf or (length == LONGEST and trial.value < low.value):
            return line.accept(trial)  # the loss falls without end
        # Once the slope has changed sign, only a rise above the start is more than rounding.
        is_lower = _is_no_higher(trial, here if high and high.slope > 0 else low)
        if is_lower and abs(trial.slope) <= -EXACT * here.slope:
            return line.accept(trial)
        low, high = (trial, high) if is_lower and trial.slope < 0 else (low, trial)
        root, previous = _secant_root(previous, trial), trial
        if high is None:
            factor *= 2
            length = min(root if root > length else math.inf, factor * length)
            length = min(max(length, low.length + _tolerance(line, low)), LONGEST)
            continue
        tolerance, width = _tolerance(line, low), high.length - low.length
        if width <= 2 * tolerance or high.length <= shortest:
            break
        # As in Brent's method, the secant's steps must shrink, and stay inside the bracket.
        if low.length <= root <= high.length and abs(root - length) < changes[-2] / 2:
            length = min(max(root, low.length + tolerance), high.length - tolerance)
        elif not low.length:  # the first trial may be too long by hundreds of decades
            length, factor = high.length / factor, 2 * factor
        elif high.length > 8 * low.length:
            length = math.sqrt(low.length) * math.sqrt(high.length)
        else:
            length = low.length + width / 2
        changes.append(abs(length - trial.length))
    is_closer = high and _is_no_higher(high, low) and abs(high.slope) < abs(low.slope)
    best = high if high and is_closer else low
    return line.accept(best if best.length > shortest else here)


def _tolerance(line: Line, trial: Trial) -> float:
    return max(EXACT * trial.length, line.grain(trial.length))


def _is_no_higher(trial: Trial, other: Trial) -> bool:
    is_sound = math.isfinite(trial.value) and math.isfinite(trial.slope)
    return is_sound and trial.value <= other.value + 16 * EPSILON * abs(other.value)


def _secant_root(a: Trial, b: Trial) -> float:
    """Measured from the gentler of the two, which is the nearer, so that no digits cancel."""
    near, far = (a, b) if abs(a.slope) < abs(b.slope) else (b, a)
    share = np.float64(near.slope) / (near.slope - far.slope)
    return float(near.length + share * (far.length - near.length)) if share else math.nan
