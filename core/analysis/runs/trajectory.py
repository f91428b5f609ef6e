"""One run, step by step, with its verdict."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from core.analysis.runs.job_builder import JobBuilder
from core.arrays import Array
from core.verdict import Verdict


@dataclass(frozen=True, eq=False)
class Trajectory:
    """The iterates from step 0 to step K, or to the last one that float64 can hold."""

    weights: Array  # [step, weight]
    losses: Array
    work: Array  # evaluations of the full gradient so far; with a table, epochs
    verdict: Verdict = Verdict.UNFINISHED
    reached: int = 0
    period: int = 0
    stationary: str = ""  # for a converged run: minimum, saddle, maximum, flat or undecided
    complete: bool = True  # whether it got to step K
    noisy: bool = False
    average: "Trajectory | None" = None
    # For the step from each iterate: `probe` and `gradient` as the oracle saw them, then its terms.
    details: Mapping[str, Array] = field(default_factory=dict)
    unjudged: JobBuilder | None = None  # what judging takes; until then the verdict means nothing

    @property
    def last(self) -> int:
        return len(self.weights) - 1

    @property
    def evaluations(self) -> int:
        """Up to the step at which the verdict was reached."""
        return int(self.work[min(self.reached, self.last)])

    @property
    def is_lost(self) -> bool:
        return self.verdict in (Verdict.DIVERGED, Verdict.UNDEFINED)

    @property
    def is_still(self) -> bool:
        """Whether it has all but stopped, wherever that is."""
        return bool(
            np.ptp(self.weights[-10:], axis=0).sum() <= 1e-4 * np.ptp(self.weights, axis=0).sum()
        )

    @property
    def late_loss(self) -> float:
        """The highest of the last tenth, since an oscillating run passes through its minimum."""
        return float(self.losses[-1 - self.last // 10 :].max())

    @property
    def is_wandering(self) -> bool:
        """Unfinished, and not for want of steps: it goes to and fro, and no less widely."""
        quarter = self.last // 4
        if self.verdict != Verdict.UNFINISHED or self.noisy or quarter < 8:
            return False
        half = self.weights[-2 * quarter :]
        with np.errstate(all="ignore"):
            moves = abs(np.diff(half, axis=0)).sum(-1)
            widest = np.array([part.max() for part in np.array_split(moves, 5)])
            narrowing = (np.diff(widest) < 0).all() and widest[-1] < 0.995 * widest[0]
            steady = moves[quarter:].mean() > 0.9 * moves[:quarter].mean() and not narrowing
            return bool(steady and moves.sum() > 2 * np.ptp(half, axis=0).sum())


def while_finite(points: Array) -> Array:
    """Those before the first that is not finite. A path always keeps its start."""
    return points[: 1 + np.isfinite(points[1:]).all(-1).cumprod().sum()]
