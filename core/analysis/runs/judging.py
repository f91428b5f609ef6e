"""Gives a run that has been stepped its verdict."""

from dataclasses import replace

import numpy as np

from core.analysis.runs.stepping import step_path
from core.analysis.runs.trajectory import Trajectory
from core.analysis.terrain.kinds import kinds_of
from core.analysis.terrain.sample import Sampler
from core.arrays import Array
from core.cancel import CancelToken
from core.engines.choice import Engines
from core.kernels.orbit import NEAR_RETURN
from core.kernels.rest import LONGEST_TRAVEL
from core.scene.model import Run, Scene
from core.verdict import Verdict


def trace_path(
    scene: Scene, run: Run, engines: Engines, token: CancelToken | None = None
) -> Trajectory:
    """Stepped, and then judged."""
    return judge_path(step_path(scene, run, engines, token), engines, token)


@np.errstate(all="ignore")
def judge_path(path: Trajectory, engines: Engines, token: CancelToken | None = None) -> Trajectory:
    """On the engine that stepped it: in chaos, another would judge another path."""
    if (builder := path.unjudged) is None:
        return path
    scene, weights = builder.scene, path.weights
    sampler = Sampler(scene.landscape, engines if scene.data else None, token)
    results = engines.run(builder.judged(sampler.token, detail="period"))
    verdict, reached = Verdict(int(results["verdict"])), int(results["steps"])
    period, stationary = int(results["period"]), ""
    if verdict == Verdict.CYCLING:
        reached = max(reached, _repeating_from(weights, period))
    if verdict == Verdict.CONVERGED:
        travel = min(abs(weights[-1] - weights[0]).sum(), LONGEST_TRAVEL) or 1
        radius = 1e-4 * travel + 1e-11 * abs(weights[-1]).sum()
        stationary = str(kinds_of(sampler, weights[-1:], radius)[0])
        # Such a rule stops where rounding blinds it.
        if stationary == "undecided" and builder.kernel_spec.rule.on_host:
            verdict, reached, stationary = Verdict.UNFINISHED, scene.steps, ""
    kept = slice(reached + 1 if verdict == Verdict.UNDEFINED else None)

    def judged(line: Trajectory, average: Trajectory | None) -> Trajectory:
        return replace(
            line,
            weights=line.weights[kept],
            losses=line.losses[kept],
            work=line.work[kept],
            verdict=verdict,
            reached=reached,
            period=period,
            stationary=stationary,
            complete=len(weights[kept]) > scene.steps,
            average=average,
            unjudged=None,
        )

    return judged(path, path.average and judged(path.average, None))


@np.errstate(all="ignore")
def _repeating_from(weights: Array, period: int) -> int:
    """A rule with a long memory can pass through its cycle well before it stays there."""
    gaps = abs(weights[period:] - weights[:-period]).sum(-1)
    size = np.ptp(weights[-period:], axis=0).sum()
    return int(np.flatnonzero(gaps > NEAR_RETURN * size).max(initial=-1)) + 1
