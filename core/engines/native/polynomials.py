"""Short polynomials that stand for long series."""

from collections.abc import Sequence

import numpy as np

from core.engines.native.assembly import Assembly, Value

SHORTEST_SPLIT = 7  # coefficients


def economised(series: Sequence[float], low: float, high: float, terms: int) -> list[float]:
    """Trades each highest power for a Chebyshev polynomial, which spreads the error evenly."""
    coefficients = np.array(series[::-1])
    for degree in range(len(series) - 1, terms - 1, -1):
        nodes = np.cos(np.pi * (np.arange(degree) + 0.5) / degree)
        chebyshev = np.poly((high + low) / 2 + (high - low) / 2 * nodes)
        coefficients = (coefficients - coefficients[0] * chebyshev)[1:]
    return [float(coefficient) for coefficient in coefficients[::-1]]


def evaluate(code: Assembly, x: Value, coefficients: Sequence[float]) -> Value:
    if len(coefficients) >= SHORTEST_SPLIT:
        # The odd and the even powers make two chains, which the processor sums side by side.
        square = code.binary("fmul", x, x)
        even, odd = (_horner(code, square, coefficients[first::2]) for first in (0, 1))
        return code.intrinsic("fma", x, odd, even)
    return _horner(code, x, coefficients)


def _horner(code: Assembly, x: Value, coefficients: Sequence[float]) -> Value:
    total = code.intrinsic("fma", x, coefficients[-1], coefficients[-2])
    for coefficient in reversed(coefficients[:-2]):
        total = code.intrinsic("fma", x, total, coefficient)
    return total
