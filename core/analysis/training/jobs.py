"""Turns a run on a network or a large quadratic into jobs."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from core.analysis.runs.job_builder import schedule_inputs
from core.analysis.training.verdicts import bin_length, verdicts_of
from core.arrays import Array
from core.cancel import CancelToken
from core.engines.arrays.job import ArrayJob
from core.engines.choice import Engines
from core.kernels.stepping import setting_input
from core.kernels.training import SCORES, TrainingSpec, due_steps, training_program
from core.limits import TRAINING_BUDGET, check_cells, check_training_budget
from core.scene.model import Run, Scene

CELLS_AT_ONCE = 32_768  # so that their histories fit in little memory


class State(NamedTuple):
    """All that a run needs in order to go on."""

    vectors: Array  # [vector, weight]; before the first step, only the start
    scalars: dict[str, float]

    @property
    def step(self) -> int:
        return int(self.scalars["step"])


class Stretch(NamedTuple):
    """What some steps left behind."""

    state: State
    losses: Array  # as each step found it
    scores: Array  # [measurement, line, score]
    kept: Array  # [iterate, line, weight]


class TrainingJobs:
    """`varied` holds arrays that broadcast together, by hyperparameter's key, or `particle`."""

    def __init__(self, scene: Scene, run: Run, varied: Mapping[str, Array] = {}) -> None:
        run.require_batchable(varied)
        self.scene, self.run, self.objective = scene, run, scene.array_objective
        keys = frozenset({*run.settings, *varied} & run.rule.accepted.keys())
        given: dict[str, Array | float] = {"particle": 0, **run.settings, **varied}
        self._own = {setting_input(key): given[key] for key in keys} | {
            "particle": given["particle"]
        }
        self.spec = TrainingSpec(
            loss=self.objective.loss,
            rule=run.rule.with_options(keys),
            keys=keys,
            varying=frozenset(self._own),
            scheduled=run.changing,
            shuffled=run.shuffle,
            averaged=bool(run.average),
        )
        self._tables, batch = schedule_inputs(run, scene.steps, varied)
        self.rows_a_step = int(batch or self.objective.rows)
        evaluations = self.spec.rule.definition.evaluations
        per_weight = self.spec.vectors / 4 + 8 * ("noise" in keys)
        self.step_cost = (
            max(self.rows_a_step, 8 * bool(scene.data)) * self.objective.row_cost * evaluations
            + self.objective.size * per_weight
            + 200
        )
        self._work = self.objective.size * self.rows_a_step * evaluations * scene.steps
        check_training_budget(self._work)

    @property
    def judged_cost(self) -> float:
        return self.scene.steps * self.step_cost

    def affords(self, cells: int) -> bool:
        return cells * self._work <= TRAINING_BUDGET

    @property
    def first_state(self) -> State:
        start = self.scene.start_of(self.run) or self.objective.initial(self.scene.seed)
        return State(np.array([start]), dict.fromkeys(self.spec.scalars, 0.0))

    def _job(
        self,
        state: State,
        own: Mapping[str, Array],
        outputs: Mapping[str, int],
        token: CancelToken,
        **inputs: float,
    ) -> ArrayJob:
        scene, objective, spec = self.scene, self.objective, self.spec
        inputs |= {"steps": scene.steps, "seed": scene.seed, "average from": self.run.average}
        inputs |= {"rest share": objective.rest_share, "far": objective.far}
        saved = {
            "saved vectors": state.vectors,
            "saved scalars": np.array([*state.scalars.values()]),
        }
        return ArrayJob(
            training_program(spec),
            objective.sizes,
            objective.inputs | inputs,
            {**objective.tables, **self._tables, **own, **saved},
            {"kept": 0, "vectors": 0, "scalars": len(spec.scalars), **outputs},
            len(own["particle"]),
            (inputs["last"] - state.step) * self.step_cost,
            token,
            self.rows_a_step,
            "batch" in spec.keys,
            self.judged_cost,
        )

    def advance(
        self, state: State, last: int, measure: int, keep: int, engines: Engines, token: CancelToken
    ) -> Stretch:
        """Up to step `last`. It measures and keeps the iterates at multiples of those periods."""
        spec, size, first = self.spec, self.objective.size, state.step
        measured, kept = (
            due_steps(period, first, last, self.scene.steps) for period in (measure, keep)
        )
        scores = len(measured), spec.lines, len(SCORES)
        shapes = {
            "losses": (last - first,),
            "scores": scores,
            "kept": (len(kept), spec.lines, size),
            "vectors": (spec.vectors, size),
        }
        own = {name: np.array([value], float) for name, value in self._own.items()}
        lengths = {name: int(np.prod(shape)) for name, shape in shapes.items()}
        job = self._job(state, own, lengths, token, last=last, measure=measure, keep=keep, bin=1)
        results = engines.run(job)
        losses, scored, weights, vectors = (results[n][0].reshape(s) for n, s in shapes.items())
        scalars = dict(zip(spec.scalars, results["scalars"][0].tolist(), strict=True))
        return Stretch(State(vectors, scalars), losses, scored, weights)

    def judged_cells(self, engines: Engines, token: CancelToken) -> dict[str, Array]:
        """`verdicts_of` for each cell, and `test_loss` if there are test rows."""
        spec, steps, objective = self.spec, self.scene.steps, self.objective
        grids = dict(zip(self._own, np.broadcast_arrays(*self._own.values()), strict=True))
        shape, count = grids["particle"].shape, grids["particle"].size
        check_cells(count)
        check_training_budget(count * self._work)
        length, state, parts = bin_length(steps), self.first_state, []
        outputs = {"losses": -(-steps // length), "scores": 2 * spec.lines * len(SCORES)}
        for first in range(0, count, CELLS_AT_ONCE):
            own = {name: grid.flat[first : first + CELLS_AT_ONCE] for name, grid in grids.items()}
            job = self._job(
                state, own, outputs, token, last=steps, measure=steps, keep=0, bin=length
            )
            results = engines.run(job)
            watched = dict(zip(spec.scalars, results["scalars"].T, strict=True))
            final = dict(
                zip(SCORES, results["scores"][:, spec.lines * len(SCORES) :].T, strict=False)
            )
            noisy = self.is_noisy(own)
            part = verdicts_of(
                results["losses"], watched, final["loss"], steps, noisy, objective.far
            )
            if objective.test_rows:
                is_sound = np.isfinite(part["final_loss"])
                part["test_loss"] = np.where(is_sound, final["test_loss"], part["final_loss"])
            parts.append(part)
        return {name: np.concatenate([p[name] for p in parts]).reshape(shape) for name in parts[0]}

    def is_noisy(self, own: Mapping[str, Array | float] = {}) -> Array:
        """Whether each cell really draws anything: one shuffled batch of all the rows does not."""
        own, run = own or self._own, self.run
        noisy = np.asarray(own.get(setting_input("noise"), 0)) > 0
        if "batch" in self.spec.keys:
            noisy = noisy | (own[setting_input("batch")] < self.objective.rows) | (not run.shuffle)
        return np.asarray(noisy | any(c.key in ("noise", "batch") for c in run.steering))
