"""One run, step by step, with its verdict."""

from dataclasses import dataclass

import numpy as np

from core.engines.choice import Engines
from core.engines.job import Array, Control
from core.experiments.batch import trajectory_job
from core.scene.model import Run, Scene
from core.terrain.sample import Sampler
from core.terrain.stationary import kinds_of
from core.verdict import Verdict


@dataclass(frozen=True, eq=False)
class Path:
    """The iterates from step 0 to step K, or to the last one that float64 can hold."""

    weights: Array  # [step, weight]
    losses: Array
    verdict: Verdict
    reached: int
    period: int
    stationary: str  # for a converged run: minimum, saddle, maximum or flat
    complete: bool  # whether it got to step K
    noisy: bool

    @property
    def last(self) -> int:
        return len(self.weights) - 1

    @property
    def is_wandering(self) -> bool:
        """Unfinished, and not for want of steps: it goes to and fro, and no less widely."""
        quarter = self.last // 4
        if self.verdict != Verdict.UNFINISHED or self.noisy or quarter < 8:
            return False
        earlier, later = self.weights[-2 * quarter : -quarter], self.weights[-quarter:]
        with np.errstate(all="ignore"):
            moves = [abs(np.diff(part, axis=0)).sum() for part in (earlier, later)]
            spread = np.ptp(self.weights[-2 * quarter :], axis=0).sum()
            return bool(moves[1] > 0.9 * moves[0] and sum(moves) > 2 * spread)


def trace_path(scene: Scene, run: Run, engines: Engines, control: Control | None = None) -> Path:
    control = control or Control()
    results = engines.run(trajectory_job(scene, run, {}, control, record=True))
    weights = np.stack([results[f"weight{axis}"] for axis in range(len(scene.start))], axis=-1)
    verdict, reached = Verdict(int(results["verdict"])), int(results["steps"])
    weights = weights[: reached + 1 if verdict == Verdict.UNDEFINED else None]
    weights = weights[: np.isfinite(weights).all(-1).cumprod().sum()]
    sampler = Sampler(scene.landscape, control=control)
    stationary = ""
    if verdict == Verdict.CONVERGED:
        travel = abs(weights[-1] - weights[0]).sum() or 1
        radius = 1e-4 * travel + 1e-11 * abs(weights[-1]).sum()
        stationary = str(kinds_of(sampler, weights[-1:], radius)[0])
    complete = len(weights) > scene.steps
    return Path(
        weights,
        sampler.value(weights),
        verdict,
        reached,
        int(results["period"]),
        stationary,
        complete,
        run.settings.get("noise", 0) > 0,
    )
