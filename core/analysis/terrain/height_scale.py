"""An increasing map of the loss, which gives colours and heights a usable range."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Array
from core.scene.region import LARGEST

POLE_TIP = 4  # per cent of the samples
SMALLEST = 1e-307  # a range that can still be divided by


@dataclass(frozen=True)
class HeightScale:
    """Takes `low` to 0 and `low + span` to 1; linearly for a small `bend`, else like a log."""

    low: float
    span: float
    bend: float

    @np.errstate(all="ignore")
    def __call__(self, values: Array) -> Array:
        share = (values / self.span - self.low / self.span) * self.bend
        return np.asarray(np.arcsinh(share) / np.arcsinh(self.bend))

    def inverse(self, shares: Array) -> Array:
        return np.asarray(
            self.low + self.span * np.sinh(shares * np.arcsinh(self.bend)) / self.bend
        )


@np.errstate(all="ignore")
def fit_height_scale(
    values: Array, median_at: float, poles: tuple[bool, bool] = (False, False)
) -> HeightScale:
    """The gentlest scale that lifts the median value at least to `median_at`.

    `poles` says whether the lowest values are the tip of a pole, and whether the highest are.
    """
    finite = values[np.isfinite(values)].clip(-LARGEST, LARGEST)
    if not finite.size:
        return HeightScale(0, 1, 1e-3)
    bottom, top = (POLE_TIP if pole else 0 for pole in poles)
    low, median, high, highest = np.percentile(
        finite, [bottom, 50, 99 - top, 100 - top], method="nearest"
    )
    high = highest if highest - high <= 3 * (high - low) or high == low else high
    span = float(high - low)
    if span < SMALLEST:  # level ground lies half-way up
        span = max(abs(float(low)), SMALLEST) if low else 1.0
        low -= span / 2
    bends = np.geomspace(1e-1, 1e30, 125)
    lifted = np.arcsinh((median / span - low / span) * bends) / np.arcsinh(bends)
    return HeightScale(float(low), span, float(bends[np.argmax(lifted >= median_at)]))
