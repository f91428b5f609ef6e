"""First-order rules that choose each step's length by a line search. They loop on the host."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from core.arrays import Array
from core.errors import translatable
from core.optimizers.host import HostOracle
from core.optimizers.line_search import Line, backtrack, minimise
from core.optimizers.rule import STEP_SIZE, Rule, Term
from core.optimizers.second_order import on_host

SHORTEST = 2.0**-60  # of the longest t so far; beside a kink, each search would outlast the last


def _backtracking(w: Array, h: Mapping[str, float], oracle: HostOracle) -> Iterator[Array]:
    value, g = oracle.evaluate(w)
    longest = 0.0
    while np.isfinite(g).all():
        line = Line(oracle, w, -g, value, g, abs(g).max())
        found = backtrack(line, h["lr"], SHORTEST * longest)
        if not found.length:
            return
        value, g, longest = found.value, found.gradient, max(longest, found.length)
        yield (w := line.point(found.length))
    yield w * math.nan


def _exact(
    w: Array, h: Mapping[str, float], oracle: HostOracle, *, conjugate: bool
) -> Iterator[Array]:
    value, g = oracle.evaluate(w)
    direction, beta, longest = -g, 0.0, 0.0
    while np.isfinite(g).all():
        direction = beta * direction - g if beta else -g
        line = Line(oracle, w, direction, value, g, abs(direction).max())
        found = minimise(line, h["lr"], SHORTEST * longest)
        if found.length:
            beta = _polak_ribiere(found.gradient, g) if conjugate else 0.0
            value, g, longest = found.value, found.gradient, max(longest, found.length)
            yield (w := line.point(found.length))
        elif beta:  # the gradient itself may still lead down
            beta = 0
        else:
            return
    yield w * math.nan


def _polak_ribiere(g: Array, previous: Array) -> float:
    """0, which restarts the method, where the coefficient is negative."""
    size = abs(previous).max()  # g·g itself may overflow
    g, previous = g / size, previous / size
    beta = float(g @ (g - previous) / (previous @ previous))
    return beta if 0 < beta < math.inf else 0


BACKTRACKING = Rule(
    "backtracking",
    translatable("Backtracking"),
    on_host(
        r"w \leftarrow w - t\,g, \quad t = γ,\ γ/2,\ γ/4,\ \ldots"
        "\n"
        r"f(w - t\,g) \leq f(w) - 10^{-4}\,t\,\|g\|^2",
        Term(-1, (), r"t\,g"),
    ),
    (replace(STEP_SIZE, meaning=translatable("first trial"), default=1.0),),
    optional=(),
    on_host=_backtracking,
    searches_lines=True,
)
EXACT_SEARCH = replace(
    BACKTRACKING,
    name="exact-search",
    title=translatable("Exact line search"),
    define=on_host(
        r"t = \mathrm{argmin}_t\, f(w - t\,g), \quad t_0 = γ" "\n" r"w \leftarrow w - t\,g",
        Term(-1, (), r"t\,g"),
    ),
    on_host=partial(_exact, conjugate=False),
)
CG = replace(
    BACKTRACKING,
    name="cg",
    title=translatable("Conjugate gradients"),
    define=on_host(
        r"b = \max(0,\ g \cdot (g - g_{k-1}) / \|g_{k-1}\|^2)"
        "\n"
        r"p \leftarrow b\,p + g, \quad w \leftarrow w - t\,p"
        "\n"
        r"t = \mathrm{argmin}_t\, f(w - t\,p), \quad t_0 = γ",
        Term(-1, (), r"t\,p"),
    ),
    on_host=partial(_exact, conjugate=True),
)
