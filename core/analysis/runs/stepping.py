"""Computes a run's iterates, without judging them."""

from dataclasses import replace
from itertools import islice

import numpy as np

from core.analysis.runs.job_builder import JobBuilder
from core.analysis.runs.trajectory import Trajectory, while_finite
from core.analysis.terrain.sample import Sampler
from core.arrays import Array
from core.cancel import CancelToken
from core.engines.choice import Engines
from core.limits import check_budget
from core.scene.model import Run, Scene


@np.errstate(all="ignore")
def step_path(
    scene: Scene, run: Run, engines: Engines, token: CancelToken | None = None
) -> Trajectory:
    landscape, builder = scene.landscape, JobBuilder(scene, run)
    check_budget(1, scene.steps * landscape.rows)
    sampler = Sampler(landscape, engines if landscape.data else None, token)
    if run.rule.on_host:
        beyond = int(builder.inputs["longest_period"]) + 2
        iterates, work = _run_on_host(scene, run, sampler, beyond)
        builder.tables |= {f"path{axis}": values for axis, values in enumerate(iterates.T)}
    else:
        sampled = "batch" in run.settings
        shares = (
            run.values("batch", scene.steps) / landscape.rows if sampled else np.ones(scene.steps)
        )
        work = np.r_[0, shares.cumsum()] * run.rule.definition.evaluations
    results = engines.run(builder.recorded(sampler.token))
    names = [name.removesuffix(".0") for name in results if name.endswith(".0")]
    recorded = {
        name: np.stack([results[f"{name}.{i}"] for i in range(len(scene.start))], -1)
        for name in names
    }
    weights = while_finite(recorded.pop("weights"))
    path = Trajectory(
        weights,
        sampler.value(weights),
        work[: len(weights)],
        complete=len(weights) > scene.steps,
        noisy=run.is_noisy,
        details=recorded,
        unjudged=builder,
    )
    return replace(path, average=_averaged(path, run.average, sampler)) if run.average else path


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
        unjudged=None,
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
    iterates, work = [np.array(scene.start_of(run))], [0]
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
