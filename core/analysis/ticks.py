"""Round values for an axis, and the spacing that their labels must resolve."""

import math

import numpy as np

from core.arrays import Array


def round_ticks(low: float, high: float, most: float) -> tuple[Array, float]:
    rough = (high - low) / max(most, 1)
    unit = 10.0 ** math.floor(math.log10(rough))
    spacing = next(unit * m for m in (1, 2, 5, 10, 20) if unit * m >= rough)
    first = math.ceil(low / spacing)
    return (float(first) + np.arange(math.floor(high / spacing) - first + 1)) * spacing, spacing


def log_ticks(low: float, high: float, most: float) -> tuple[Array, float]:
    """The spacing is 0 where each value has a single digit."""
    decades = math.log10(high) - math.log10(low)
    if decades < 0.8:
        return round_ticks(low, high, most)
    every = math.ceil(decades / max(most, 1))
    digits = (1, 2, 5) if 3 * decades <= most else (1, 3) if 2 * decades <= most else (1,)
    powers = range(math.floor(math.log10(low)), math.floor(math.log10(high)) + 1)
    values = np.array([float(f"{digit}e{n}") for n in powers if n % every == 0 for digit in digits])
    return values[(values >= low) & (values <= high)], 0
