"""Finds a run's best step size and momentum for the scene's number of steps, by sweeps."""

from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from core.analysis.defaults import usual_step_size
from core.analysis.paths import whole_path
from core.analysis.runs.job_builder import JobBuilder
from core.analysis.terrain.sample import Sampler
from core.analysis.training.jobs import TrainingJobs
from core.arrays import Array
from core.cancel import CancelToken
from core.engines.choice import Engines
from core.errors import UserError
from core.expr.numbers import rounded
from core.limits import BUDGET
from core.scene.model import Run, Scene
from core.verdict import Verdict

SEEDS, TRAINING_SEEDS = 16, 3
ROUNDS = 3
WIDEST_GRID = 48
DECADES = (-3.0, 2.5)  # of γ, around what the curvature suggests
NINES = (0.0, 3.0)  # β = 1 − 10⁻ⁿ
TAIL = 0.1  # of the steps
SAME_DEPTH = 1e-7  # of the drop from the start: losses this close count as equal
TINY = 1e-18  # a training loss that counts as 0


class Tuned(NamedTuple):
    run: Run
    loss: float  # at step K; for a noisy run the mean over seeds
    steps: int | None  # to converge, if it does
    engine: str


@np.errstate(all="ignore")
def tune(scene: Scene, run: Run, engines: Engines, token: CancelToken) -> Tuned:
    """The lowest loss at the end wins; among runs that converge equally deep, the fewest steps."""
    run = replace(run, steering=(), held=0.0)
    if run.rule.on_host or not run.rule.main_keys:  # it chooses its own steps, and races as it is
        path = whole_path(scene, run, engines, token)
        loss = float(path.losses[-1]) if path.complete else np.inf
        return Tuned(
            run, loss, path.reached if path.stationary == "minimum" else None, engines.used
        )
    momentum, step = run.rule.momentum_key, run.rule.step_key
    side, shrink = _grid_of(scene, run)
    spans: dict[str, tuple[float, float]] = {}
    if step:
        centre = np.log10(usual_step_size(scene, run))
        spans[step] = centre + DECADES[0], centre + DECADES[1]
    spans |= {momentum: NINES} if momentum else {}
    best = {key: run.settings[key] for key in spans}
    for _ in range(ROUNDS):
        places = {key: np.linspace(low, high, side) for key, (low, high) in spans.items()}
        # The values are rounded before they are tried, so that the winner replays exactly.
        axes = [[_value(key == step, place) for place in each] for key, each in places.items()]
        tried = {
            key: np.r_[best[key], grid.ravel()]
            for key, grid in zip(spans, np.meshgrid(*axes), strict=True)
        }
        best_of = _best_trained if scene.is_trained else _best_of
        winner, loss, steps = best_of(scene, run, tried, engines, token)
        best = {key: float(values[winner]) for key, values in tried.items()}
        for key, (low, high) in spans.items():
            at = (
                np.log10(max(best[key], 1e-300))
                if key == step
                else -np.log10(max(1 - best[key], 1e-4))
            )
            reach = shrink * (high - low) / side
            spans[key] = (at - reach if key == step else max(at - reach, 0), at + reach)
    return Tuned(replace(run, settings=run.settings | best), loss, steps, engines.used)


def _grid_of(scene: Scene, run: Run) -> tuple[int, float]:
    """The cells along each side, and how many of them to each side of the best are looked into."""
    axes = len(run.rule.main_keys)
    if scene.is_trained:
        cost = TrainingJobs(scene, run).judged_cost * (TRAINING_SEEDS if run.is_noisy else 1)
        return int(np.clip((BUDGET / 100 / cost) ** (1 / axes), 7, WIDEST_GRID)), 1.3
    cost = JobBuilder(scene, run).judged_cost * (SEEDS if run.is_noisy else 1)
    return int(np.clip((BUDGET / 30 / cost) ** (1 / axes), 7, WIDEST_GRID)), 3


def _best_trained(
    scene: Scene, run: Run, tried: dict[str, Array], engines: Engines, token: CancelToken
) -> tuple[int, float, int | None]:
    """By the mean loss of the last steps. The test rows have no say."""
    varied = {key: values[:, None] for key, values in tried.items()}
    if run.is_noisy:
        varied["particle"] = np.arange(1, TRAINING_SEEDS + 1)
    cells = TrainingJobs(scene, run, varied).judged_cells(engines, token)
    losses = np.nan_to_num(cells["late_loss"].mean(-1), nan=np.inf, posinf=np.inf)
    _require_a_survivor(run, losses)
    rests = (cells["verdict"] == Verdict.CONVERGED).all(-1) & (
        losses <= losses.min() * (1 + SAME_DEPTH) + TINY
    )
    return _winner(cells, losses, rests)


def _require_a_survivor(run: Run, losses: Array) -> None:
    if not np.isfinite(losses).any():
        raise UserError(
            "{name} diverges or leaves the domain with every setting tried", name=run.optimizer
        )


def _winner(cells: dict[str, Array], losses: Array, rests: Array) -> tuple[int, float, int | None]:
    """`rests` marks the settings that converge as deep as any."""
    steps = np.where(rests, cells["steps"].mean(-1), np.inf)
    winner = int(np.lexsort((losses, steps))[0])
    return (
        winner,
        float(cells["final_loss"][winner].mean()),
        int(steps[winner]) if steps[winner] < np.inf else None,
    )


def _value(is_step_size: bool, place: float) -> float:
    return rounded(10**place, 3) if is_step_size else min(round(1 - 10**-place, 3), 0.999)


def _best_of(
    scene: Scene, run: Run, tried: dict[str, Array], engines: Engines, token: CancelToken
) -> tuple[int, float, int | None]:
    def builder_of(chosen: Array | slice) -> JobBuilder:
        varied = {key: values[chosen, None] for key, values in tried.items()}
        if run.is_noisy:  # other noise than the scene's own, which it would otherwise be fitted to
            varied["particle"] = np.arange(1, SEEDS + 1)
        return JobBuilder(scene, run, varied)

    def is_deepest(losses: Array) -> Array:
        _require_a_survivor(run, losses)
        drop = np.nan_to_num(abs(at_start - losses.min()))
        return np.asarray(losses <= losses.min() + SAME_DEPTH * drop)

    sampler = Sampler(scene.landscape, token=token)
    at_start = sampler.value(np.array(scene.start_of(run)))
    # Several steps, unevenly spaced, or a run that happens to swing past at step K would win.
    stops = np.unique((scene.steps * (1 - TAIL * np.linspace(0, 1, 8) ** 2)).round().astype(int))
    tail = [
        sampler.value(np.moveaxis(points, 0, -1))
        for points in builder_of(slice(None)).iterates_at(stops, engines, token)
    ]
    losses = np.nan_to_num(np.mean(tail, axis=0).mean(-1), nan=np.inf, posinf=np.inf)
    # A verdict takes all of a run's steps again. Only the deepest need one, unless they are lost.
    for chosen in map(np.flatnonzero, (is_deepest(losses), losses < np.inf)):
        cells = engines.run(builder_of(chosen).judged(token))
        lost = np.isin(cells["verdict"], (Verdict.DIVERGED, Verdict.UNDEFINED)).any(-1)
        if not lost.any():
            break
    losses = np.where(lost, np.inf, losses[chosen])
    rests = is_deepest(losses) & (cells["verdict"] == Verdict.CONVERGED).all(-1)
    winner, loss, steps = _winner(cells, losses, rests)
    return int(chosen[winner]), loss, steps
