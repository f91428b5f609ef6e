"""Gradient flow, dw/dt = −∇f, at the times t = kγ.

The integrator is the exponential Rosenbrock method exprb43 (Hochbruck, Ostermann and Schweitzer,
2009). It solves the local quadratic exactly, so a stiff valley does not shorten its steps. Nor
does a small γ: the step's own formula gives the points on its way.
"""

import math
from collections import deque
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from core.arrays import Array
from core.errors import translatable
from core.expr.rounding import EPSILON
from core.messages import Message
from core.optimizers.host import HostOracle
from core.optimizers.rule import STEP_SIZE, Rule, Term
from core.optimizers.second_order import on_host

TOLERANCE = 1e-8  # for the third-order estimate; the step itself is of fourth order
FIRST_ATTEMPTS, ATTEMPTS_A_POINT = 5000, 10  # the integrator's allowance
WATCHED = 100  # attempts over which progress is judged
STUCK = 1e4  # tolerances; smooth ground is crossed in far longer strides
OVERFLOWING = 1e150
MOST_POINTS = 512  # in one step


class _Attempt(NamedTuple):
    w: Array
    span: float
    elapsed: float


class _Integrator:
    def __init__(self, w: Array, oracle: HostOracle) -> None:
        self._oracle = oracle
        self.escapes = False  # whether it stopped on its way to infinity
        self._travelled, self._allowance = 0.0, FIRST_ATTEMPTS
        self._move_to(w, oracle.gradient(w))
        # It feels its way at first, since a long step could pass over a dip without seeing it.
        pace = max(abs(self._curvatures).max(), abs(self.gradient).sum() / (1 + abs(w).sum()))
        self._span = float(0.01 / pace)

    def _move_to(self, w: Array, gradient: Array) -> None:
        self.w, self.gradient = w, gradient
        self._curvatures, self._axes = self._oracle.curvatures(w)

    def several_points(self, interval: float) -> Array | None:
        """The next points, if one step can pass more than one."""
        if not self._span >= 2 * interval > 0:
            return None
        count = int(min(self._span / interval, MOST_POINTS))
        if (points := self._attempt(count * interval, count)) is not None:
            self._allowance += ATTEMPTS_A_POINT * count - 1
        return points

    def advance(self, duration: float) -> bool:
        """False if it had to stop on the way."""
        self._allowance += ATTEMPTS_A_POINT
        recent: deque[_Attempt] = deque(maxlen=WATCHED)
        elapsed = 0.0
        while elapsed < duration and self.gradient.any():
            is_last = self._span >= duration - elapsed
            span = duration - elapsed if is_last else self._span
            if self._attempt(span) is not None:
                elapsed = duration if is_last else elapsed + span
            recent.append(_Attempt(self.w, self._span, elapsed))
            if len(recent) == WATCHED and self._has_ended(recent):
                return False
            self._allowance -= 1
            if self._allowance < 0:
                self._oracle.give_up(
                    Message(
                        "The flow was stopped here, since computing more of it takes too much work."
                    )
                )
                return False
        return True

    def _has_ended(self, recent: deque[_Attempt]) -> bool:
        first, middle, last = recent[0], recent[WATCHED // 2], recent[-1]
        earlier, later = abs(middle.w - first.w).sum(), abs(last.w - middle.w).sum()
        is_stuck = earlier + later <= STUCK * self._tolerance(0)
        is_instant = last.elapsed - first.elapsed <= 1e-14 * last.elapsed
        if last.span > 1000 * first.span or not (is_stuck or is_instant):
            return False
        # On the way into a pole its strides shrink, and on the way to infinity they do not.
        if abs(self.w).sum() > OVERFLOWING or (not is_stuck and later > 0.9 * earlier):
            self.escapes = True
        else:
            self._oracle.give_up(
                Message(
                    "The flow cannot be followed any further, because the slope changes abruptly "
                    "here. This happens at a kink, at a pole and at the edge of the domain."
                )
            )
        return True

    def _tolerance(self, move: float) -> float:
        travelled, size = self._travelled + move, abs(self.w).sum()
        return float(TOLERANCE * min(travelled, size + 1e-3 * travelled) + 16 * EPSILON * size)

    def _attempt(self, span: float, count: int = 1) -> Array | None:
        """Takes a step of this span of time if it is accurate enough, and sets the next span.

        Returns so many points, evenly spaced in time, of which the last ends the step.
        """
        moves, error = self._step(span, count)
        points, length = self.w + moves, abs(moves[-1]).sum()
        excess = error and error / self._tolerance(length)
        if excess <= 1 and np.isfinite(gradient := self._oracle.gradient(points[-1])).all():
            # A step that was cut short to land on t = kγ says little about longer ones.
            allowed = span * min(2, 0.9 / max(excess, 1e-4) ** 0.25)
            self._span = allowed if span > self._span / 2 else max(allowed, self._span)
            self._travelled += length
            self._move_to(points[-1], gradient)
            return points
        self._span = span * (max(0.1, 0.8 / excess**0.25) if excess > 1 else 0.25)
        return None

    def _step(self, span: float, count: int) -> tuple[Array, float]:
        """The moves and their error. It works along the Hessian's eigenvectors."""
        axes, curvatures = self._axes, self._curvatures
        slope, shares = self.gradient @ axes, np.arange(1, count + 1)[:, None] / count
        half = span / 2 * np.array([_phi(z)[0] for z in (-span / 2 * curvatures).tolist()])
        phis = [list(map(_phi, row)) for row in (-span * shares * curvatures).tolist()]
        first, third, fourth = span * np.array(phis).transpose(2, 0, 1)

        def misfit(move: Array) -> Array:
            """The part of the velocity there that the local quadratic does not explain."""
            change = self.gradient - self._oracle.gradient(self.w + move @ axes.T)
            return np.asarray(change @ axes + curvatures * move)

        midway = misfit(_times(half, -slope))
        beyond = misfit(_times(first[-1], midway - slope))
        # Over the step, the misfit is taken to be square·share²/2 + cube·share³/6.
        square, cube = 16 * midway - 2 * beyond, 12 * beyond - 48 * midway
        errors = _times(shares**4 * fourth, cube)
        moves = _times(shares * first, -slope) + _times(shares**3 * third, square) + errors
        error = abs(errors[-1])
        if count > 1:  # so that no dip is passed over which a step to each point would have met
            missed = misfit(moves) - shares**2 * (square / 2 + shares * cube / 6)
            error = np.maximum(error, _times(first[-1], abs(missed).mean(0)))
        return moves @ axes.T, error.sum() if np.isfinite(self.w + moves).all() else math.inf


def _times(factors: Array, vector: Array) -> Array:
    """On a ridge, a factor may overflow along a direction in which nothing moves."""
    return np.where(vector == 0, 0, factors * vector)


def _phi(z: float) -> tuple[float, float, float]:
    """φ₁, φ₃ and φ₄, where φₙ(z) is the sum of zʲ/(j + n)!."""
    if abs(z) < 0.5:  # the closed forms would cancel
        fourth = 1.0
        for n in range(17, 4, -1):
            fourth = 1 + fourth * z / n
        third = 1 / 6 + z * fourth / 24
        return 1 + z * (0.5 + z * third), third, fourth / 24
    first = float(np.expm1(z)) / z
    third = ((first - 1) / z - 0.5) / z
    return first, third, (third - 1 / 6) / z


def _flow(w: Array, h: Mapping[str, float], oracle: HostOracle) -> Iterator[Array]:
    integrator, goes_on = _Integrator(w, oracle), True
    if not np.isfinite(integrator.gradient).all():
        yield w * math.nan
    while goes_on:
        if (points := integrator.several_points(h["lr"])) is None:
            goes_on = integrator.advance(h["lr"])
            points = integrator.w[None]
        yield from points
        goes_on, w = goes_on and bool((integrator.w != w).any()), integrator.w
    if integrator.escapes:
        yield np.full_like(w, math.inf)


FLOW = Rule(
    "flow",
    translatable("Gradient flow"),
    on_host(r"dw/dt = -{∇}f(w), \quad t = kγ", Term(-1, (), r"{\textstyle\int} g\,dt")),
    (replace(STEP_SIZE, meaning=translatable("time between points")),),
    optional=(),
    on_host=_flow,
    is_continuous=True,
)
