"""The upward axis of a plot of losses."""

from dataclasses import dataclass

import numpy as np

from core.engines.job import Array
from core.terrain.warp import SMALLEST


@dataclass(frozen=True)
class LossAxis:
    """Decades of the loss above `base`. It is linear within `unit` of it, and mirrored below."""

    base: float
    unit: float
    bottom: float
    top: float

    @np.errstate(all="ignore")
    def __call__(self, losses: Array) -> Array:
        return _decades(losses - self.base, self.unit)

    def holds(self, other: "LossAxis") -> bool:
        """Whether it shows all that the other does."""
        shift = np.log10(other.unit) - np.log10(self.unit)
        within = 0 <= self.bottom <= other.bottom + shift and other.top + shift <= self.top
        return bool(within and other.bottom >= 0 and self.base == other.base)

    def ticks(self, most: int) -> list[tuple[float, float]]:
        """Positions, and the powers of ten (or 0) that stand there."""
        first = round(np.log10(self.unit))
        every = max(1, int(np.ceil((self.top - self.bottom) / most)))
        powers = np.array([10.0**n for n in range(first, 309) if n % every == 0])
        gaps = np.concatenate([-powers, [0], powers])
        places = _decades(gaps, self.unit)
        shown = (places >= self.bottom - 1e-9) & (places <= self.top + 1e-9)
        if self.bottom <= 0:
            shown &= (abs(places) >= 0.7 * every) | (gaps == 0)
        return list(
            zip(
                places[shown].clip(self.bottom, self.top).tolist(),
                gaps[shown].tolist(),
                strict=True,
            )
        )


@np.errstate(all="ignore")
def _decades(gaps: Array, unit: float) -> Array:
    half = unit / 2  # against overflow
    return np.asarray(np.sign(gaps) * (np.log10(abs(gaps) / 2 + half) - np.log10(half)))


@np.errstate(all="ignore")
def fit_loss_axis(settled: list[Array], diverging: list[Array], lowest: float | None) -> LossAxis:
    """Diverging runs get three decades to fly out of, so that the others stay readable."""
    values = np.concatenate([[], *settled, *(losses[:1] for losses in diverging)])
    values = values[np.isfinite(values)]
    if not values.size:
        return LossAxis(0, 0.1, 0, 2)
    base = lowest if lowest is not None and abs(lowest) > 1e-7 * abs(values).max() else 0.0
    gaps = values - base
    largest = float(abs(gaps).max()) or abs(base) or 1.0
    smallest = float(np.min(abs(gaps), initial=largest, where=gaps != 0))
    floor = max(smallest / 100, largest * 1e-14, abs(base) * 1e-13, SMALLEST)
    unit = 10.0 ** np.floor(np.log10(floor))
    wild = np.concatenate([[], *diverging]) - base
    gaps = np.concatenate([gaps, np.clip(wild[~np.isnan(wild)], -1e3 * largest, 1e3 * largest)])
    places = _decades(gaps[np.isfinite(gaps)], unit)
    bottom = np.floor(places.min())
    ends = np.array([bottom, max(np.ceil(places.max()), bottom + 1)])
    # A power of ten stands just beyond its whole place, and each end should bear a label.
    ends += np.log10(1 + 0.1 ** abs(ends)) * np.sign(ends) * (ends * [-1, 1] > 0)
    return LossAxis(base, float(unit), *ends.tolist())
