"""All of a scene's runs. Those that an edit did not touch are not computed again."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from core.analysis.advice.observation import JudgedRun, observe
from core.analysis.defaults import default_minima, default_region, default_step_of
from core.analysis.runs.diagnosis import Diagnosis, LocalQuadratic, diagnose, heading, quadratic_at
from core.analysis.runs.lowest import Lowest, lowest_known
from core.analysis.runs.trajectory import Trajectory, trace_path
from core.analysis.terrain.first_steps import DefaultStepSize
from core.analysis.terrain.sample import Sampler
from core.cancel import CancelToken
from core.data.source import Generated
from core.engines.choice import Engines
from core.messages import Message
from core.objectives.landscape import Landscape
from core.scene.model import Run, Scene
from core.scene.region import extent


@dataclass(frozen=True, eq=False)
class Outcome:
    scene: Scene
    paths: tuple[Trajectory, ...]
    diagnoses: Mapping[Trajectory, Diagnosis]
    observations: Mapping[
        Trajectory, Message
    ]  # the part of a card's advice that needs no further run
    lowest: Lowest | None
    default_step: DefaultStepSize  # kept while the formula is, so that sliders' ranges hold still
    choice: str
    engine: str
    handovers: dict[str, str] = field(default_factory=dict)

    @property
    def shown(self) -> list[tuple[Run, Trajectory]]:
        return [
            pair for pair in zip(self.scene.runs, self.paths, strict=True) if not pair[0].hidden
        ]

    @property
    def cases(self) -> list[JudgedRun]:
        pairs = zip(self.scene.runs, self.paths, strict=True)
        return [
            JudgedRun(self.scene, run, path, self.diagnoses[path], self.lowest)
            for run, path in pairs
        ]

    def pair_of(self, style: int) -> tuple[Run, Trajectory] | None:
        pairs = zip(self.scene.runs, self.paths, strict=True)
        return next((pair for pair in pairs if pair[0].style == style), None)

    def path_of(self, style: int) -> Trajectory | None:
        pair = self.pair_of(style)
        return pair[1] if pair else None


def path_key(run: Run) -> object:
    return run.spec, run.steering


def problem_of(scene: Scene) -> tuple[object, ...]:
    """All that a path depends on besides its run."""
    return scene.landscape, scene.start, scene.steps, scene.seed


def outcome_of(
    scene: Scene,
    choice: str,
    token: CancelToken,
    previous: Outcome | None = None,
    replays: Mapping[object, str] = {},
) -> Outcome:
    """`replays` names the engine for runs picked from a map: in chaos, only that one agrees."""
    engines, landscape = Engines(choice), scene.landscape
    known: dict[object, Trajectory] = {}
    diagnoses: dict[Trajectory, Diagnosis] = {}
    if previous and previous.choice == choice and problem_of(previous.scene) == problem_of(scene):
        known = dict(zip(map(path_key, previous.scene.runs), previous.paths, strict=True))
        engines.used, engines.handovers = previous.engine, dict(previous.handovers)
        diagnoses = dict(previous.diagnoses)
    paths, sampler = [], Sampler(landscape, token=token)
    for run in scene.runs:
        identity = path_key(run)
        own = Engines(replays[identity]) if choice == "auto" and identity in replays else engines
        paths.append(path := known.get(identity) or trace_path(scene, run, own, token))
        if path not in diagnoses:
            diagnoses[path] = diagnose(sampler, run, path, _quadratic_for(landscape, path))
    lowest = lowest_known(landscape, paths)
    observed = previous.observations if previous and previous.lowest == lowest else {}
    observations = {
        path: observed.get(path) or observe(JudgedRun(scene, run, path, diagnoses[path], lowest))
        for run, path in zip(scene.runs, paths, strict=True)
    }
    same_kind = (
        previous
        and previous.scene.landscape.loss is landscape.loss
        and (previous.scene.data is scene.data or isinstance(scene.data, Generated))
    )
    default_step = previous.default_step if previous and same_kind else default_step_of(scene)
    return Outcome(
        scene,
        tuple(paths),
        {path: diagnoses[path] for path in paths},
        observations,
        lowest,
        default_step,
        choice,
        engines.used or choice,
        engines.handovers,
    )


def _quadratic_for(landscape: Landscape, path: Trajectory) -> LocalQuadratic | None:
    point = heading(path, default_minima(landscape))
    return None if point is None else _quadratic(landscape, tuple(point))


@lru_cache(maxsize=32)
def _quadratic(landscape: Landscape, point: tuple[float, ...]) -> LocalQuadratic | None:
    return quadratic_at(Sampler(landscape), np.array(point), extent(default_region(landscape)))
