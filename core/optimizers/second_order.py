"""Newton's method and L-BFGS. They loop on the host, so they run only as single paths.

L-BFGS and its strong Wolfe line search follow Nocedal and Wright, Numerical Optimization (2006).
"""

import math
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from core.arrays import Array
from core.errors import translatable
from core.expr.graph import Node, load
from core.expr.vector import Vector
from core.optimizers.rule import (
    STEP_SIZE,
    Definition,
    HostOracle,
    Memory,
    Oracle,
    Rule,
    Settings,
    Step,
    Term,
)

HISTORY = 10
SUFFICIENT_DECREASE, CURVATURE = 1e-4, 0.9
MOST_TRIALS = 25


def _newton(w: Array, h: Mapping[str, float], oracle: HostOracle) -> Iterator[Array]:
    """Undamped and unguarded: it goes to the nearest stationary point, saddle or not."""
    while True:
        _, g = oracle.evaluate(w)
        values, vectors = oracle.curvatures(w)
        curved = abs(values) > 1e-15 * abs(values).max()
        following = w - h["lr"] * vectors @ np.where(curved, (g @ vectors) / values, 0 * g)
        if (following == w).all():
            return
        yield (w := following)


class _Trial(NamedTuple):
    length: float
    value: float
    slope: float
    gradient: Array


def _lbfgs(w: Array, h: Mapping[str, float], oracle: HostOracle) -> Iterator[Array]:
    pairs: deque[tuple[Array, Array]] = deque(maxlen=HISTORY)
    stride = 1.0
    value, g = oracle.evaluate(w)
    if not np.isfinite(g).all():
        yield w * math.nan
    while True:
        # With no curvature to go by, the step is as long as the last one, or 1.
        direction = -_inverse_hessian_times(g, pairs) if pairs else -g / abs(g).sum() * stride
        here = _Trial(0, value, (g * direction).sum(), g)
        found = _line_search(oracle, w, direction, here, h["lr"]) if here.slope < 0 else here
        move = found.length * direction
        if not found.length or (w + move == w).all():
            return
        if move @ (found.gradient - g) > 0:
            pairs.append((move, found.gradient - g))
        w, value, g, stride = w + move, found.value, found.gradient, abs(move).sum()
        yield w


def _inverse_hessian_times(g: Array, pairs: deque[tuple[Array, Array]]) -> Array:
    """The two-loop recursion."""
    shares = []
    for s, y in reversed(pairs):
        shares.append(s @ g / (s @ y))
        g = g - shares[-1] * y
    s, y = pairs[-1]
    size = abs(y).sum()  # y·y itself may overflow
    result = g / size * (s @ (y / size)) / ((y / size) @ (y / size))
    for (s, y), share in zip(pairs, reversed(shares), strict=True):
        result = result + (share - y @ result / (s @ y)) * s
    return np.asarray(result)


def _line_search(
    oracle: HostOracle, w: Array, direction: Array, here: _Trial, length: float
) -> _Trial:
    """Widens until an acceptable step is bracketed between `low` and `high`, then narrows."""
    low, high = here, None
    for _ in range(MOST_TRIALS):
        value, g = oracle.evaluate(w + length * direction)
        trial = _Trial(length, value, (g * direction).sum(), g)
        lower = (
            value <= here.value + SUFFICIENT_DECREASE * length * here.slope and value <= low.value
        )
        if not (lower and math.isfinite(trial.slope)):
            high = trial
        elif abs(trial.slope) <= -CURVATURE * here.slope:
            return trial
        else:
            if trial.slope * ((high.length if high else math.inf) - low.length) >= 0:
                high = low
            low = trial
        length = _between(low, high) if high else 4 * length
    return low


def _between(a: _Trial, b: _Trial) -> float:
    """The minimum of the cubic through two trials, if it is well inside; else their middle."""
    span = b.length - a.length
    unit = np.float64(abs(a.slope) + abs(b.slope))
    first, second = a.slope / unit, b.slope / unit
    bend = first + second - 3 * (b.value - a.value) / unit / span
    root = np.copysign(np.sqrt(bend * bend - first * second), span)
    share = 1 - (second + root - bend) / (second - first + 2 * root)
    return float(a.length + span * (np.clip(share, 0.05, 0.95) if np.isfinite(share) else 0.5))


def _replay(w: Vector, memory: Memory, h: Settings, k: Node, oracle: Oracle) -> Step:
    """Reads back the host's path, so that the one detector judges these rules too."""
    following = Vector(load(f"path{axis}", k + 1) for axis in range(len(w)))
    return Step(following, {}, {"step": following - w})


def on_host(latex: str, term: Term) -> Callable[[frozenset[str]], Definition]:
    return lambda _: Definition(latex, _replay, {"step": term})


NEWTON = Rule(
    "newton",
    translatable("Newton"),
    on_host(r"w \leftarrow w - γ\,H^{-1} {∇}f(w)", Term(-1, ("lr",), "H^{-1}g")),
    (replace(STEP_SIZE, default=1.0),),
    optional=(),
    on_host=_newton,
    inverts_hessian=True,
)
LBFGS = replace(
    NEWTON,
    name="lbfgs",
    title=translatable("L-BFGS"),
    define=on_host(
        r"w \leftarrow w - t\,B^{-1} {∇}f(w), \quad t_0 = γ", Term(-1, (), r"t\,B^{-1}g")
    ),
    on_host=_lbfgs,
    searches_lines=True,
    inverts_hessian=False,
)
