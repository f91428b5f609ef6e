"""One run, step by step, with its verdict."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import islice

import numpy as np

from core.analysis.runs.job_builder import JobBuilder
from core.analysis.terrain.kinds import kinds_of
from core.analysis.terrain.sample import Sampler
from core.arrays import Array
from core.cancel import CancelToken
from core.engines.choice import Engines
from core.kernels.orbit import NEAR_RETURN
from core.kernels.rest import LONGEST_TRAVEL
from core.limits import check_budget
from core.scene.model import Run, Scene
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


@np.errstate(all="ignore")
def trace_path(
    scene: Scene, run: Run, engines: Engines, token: CancelToken | None = None
) -> Trajectory:
    landscape, builder = scene.landscape, JobBuilder(scene, run)
    check_budget(1, scene.steps * landscape.rows)
    sampler = Sampler(landscape, engines if landscape.data else None, token)
    if run.rule.on_host:
        iterates, work = _run_on_host(
            scene, run, sampler, int(builder.inputs["longest_period"]) + 2
        )
        builder.tables |= {f"path{axis}": values for axis, values in enumerate(iterates.T)}
    else:
        shares = (
            run.values("batch", scene.steps) / landscape.rows
            if "batch" in run.settings
            else np.ones(scene.steps)
        )
        work = np.r_[0, shares.cumsum()]
    results = engines.run(builder.judged(sampler.token, detail="path"))

    verdict, reached = Verdict(int(results["verdict"])), int(results["steps"])
    names = [name.removesuffix(".0") for name in results if name.endswith(".0")]
    recorded = {
        name: np.stack([results[f"{name}.{i}"] for i in range(len(scene.start))], -1)
        for name in names
    }
    weights = recorded.pop("weights")[: reached + 1 if verdict == Verdict.UNDEFINED else None]
    weights = while_finite(weights)
    period, stationary = int(results["period"]), ""
    if verdict == Verdict.CYCLING:
        reached = max(reached, _repeating_from(weights, period))
    if verdict == Verdict.CONVERGED:
        travel = min(abs(weights[-1] - weights[0]).sum(), LONGEST_TRAVEL) or 1
        radius = 1e-4 * travel + 1e-11 * abs(weights[-1]).sum()
        stationary = str(kinds_of(sampler, weights[-1:], radius)[0])
        if stationary == "undecided" and run.rule.on_host:  # it stops where rounding blinds it
            verdict, reached, stationary = Verdict.UNFINISHED, scene.steps, ""
    path = Trajectory(
        weights,
        sampler.value(weights),
        work[: len(weights)],
        verdict,
        reached,
        period,
        stationary,
        complete=len(weights) > scene.steps,
        noisy=run.is_noisy,
        details=recorded,
    )
    return replace(path, average=_averaged(path, run.average, sampler)) if run.average else path


@np.errstate(all="ignore")
def _repeating_from(weights: Array, period: int) -> int:
    """A rule with a long memory can pass through its cycle well before it stays there."""
    gaps = abs(weights[period:] - weights[:-period]).sum(-1)
    size = np.ptp(weights[-period:], axis=0).sum()
    return int(np.flatnonzero(gaps > NEAR_RETURN * size).max(initial=-1)) + 1


def while_finite(points: Array) -> Array:
    """Those before the first that is not finite. A path always keeps its start."""
    return points[: 1 + np.isfinite(points[1:]).all(-1).cumprod().sum()]


def _averaged(path: Trajectory, first: int, sampler: Sampler) -> Trajectory:
    """The mean of the iterates from step `first` on; before that, the iterates themselves."""
    later = path.weights[first:]
    means = later[:1] + (later - later[:1]).cumsum(0) / np.arange(1, len(later) + 1)[:, None]
    weights = np.vstack([path.weights[:first], means])
    weights = while_finite(weights)
    return replace(
        path,
        weights=weights,
        losses=sampler.value(weights),
        work=path.work[: len(weights)],
        details={},
    )


class _CountingOracle:
    """A value with its gradient counts 1, and a Hessian as one gradient for each weight."""

    def __init__(self, sampler: Sampler) -> None:
        self._sampler = sampler
        self.evaluations = 0

    def evaluate(self, w: Array) -> tuple[float, Array]:
        self.evaluations += 1
        return np.float64(self._sampler.value_without_offset(w)), self._sampler.gradient(w)

    def curvatures(self, w: Array) -> tuple[Array, Array]:
        self.evaluations += len(w)
        return self._sampler.curvatures(w)


def _run_on_host(scene: Scene, run: Run, sampler: Sampler, beyond: int) -> tuple[Array, Array]:
    """Runs some steps beyond K, where the detector looks for a cycle."""
    assert run.rule.on_host is not None
    oracle, length = _CountingOracle(sampler), scene.steps + beyond
    iterates, work = [np.array(scene.start)], [0]
    for w in islice(run.rule.on_host(iterates[0], run.settings, oracle), length):
        iterates.append(w)
        work.append(oracle.evaluations)
        if not np.isfinite(w).all():
            break
    # A rule that has stopped stays where it is, having paid for finding that out.
    resting = length + 1 - len(iterates)
    return np.array(iterates + iterates[-1:] * resting), np.array(
        work + [oracle.evaluations] * resting, float
    )
