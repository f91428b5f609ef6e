"""All of a scene's runs. Those that an edit did not touch are not computed again."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from core.analysis.advice.observation import Case, observe
from core.analysis.defaults import pace_of, usual_minima, usual_region
from core.analysis.runs.diagnosis import Diagnosis, Well, diagnose, heading, well_at
from core.analysis.runs.lowest import Lowest, lowest_known
from core.analysis.runs.trajectory import Path, trace_path
from core.analysis.terrain.first_steps import Pace
from core.analysis.terrain.sample import Sampler
from core.cancel import Control
from core.data.source import Generated
from core.engines.choice import Engines
from core.messages import Message
from core.objectives.landscape import Landscape
from core.scene.model import Run, Scene
from core.scene.region import extent


@dataclass(frozen=True, eq=False)
class Outcome:
    scene: Scene
    paths: tuple[Path, ...]
    diagnoses: Mapping[Path, Diagnosis]
    observations: Mapping[Path, Message]  # the part of a card's advice that needs no further run
    lowest: Lowest | None
    pace: Pace  # kept while the formula is, so that sliders' ranges hold still
    choice: str
    engine: str
    handovers: dict[str, str] = field(default_factory=dict)

    @property
    def shown(self) -> list[tuple[Run, Path]]:
        return [
            pair for pair in zip(self.scene.runs, self.paths, strict=True) if not pair[0].hidden
        ]

    @property
    def cases(self) -> list[Case]:
        pairs = zip(self.scene.runs, self.paths, strict=True)
        return [
            Case(self.scene, run, path, self.diagnoses[path], self.lowest) for run, path in pairs
        ]

    def pair_of(self, style: int) -> tuple[Run, Path] | None:
        pairs = zip(self.scene.runs, self.paths, strict=True)
        return next((pair for pair in pairs if pair[0].style == style), None)

    def path_of(self, style: int) -> Path | None:
        pair = self.pair_of(style)
        return pair[1] if pair else None


def identity_of(run: Run) -> object:
    return run.spec, run.steering


def ground_of(scene: Scene) -> tuple[object, ...]:
    """All that a path depends on besides its run."""
    return scene.landscape, scene.start, scene.steps, scene.seed


def outcome_of(
    scene: Scene,
    choice: str,
    control: Control,
    previous: Outcome | None = None,
    replays: Mapping[object, str] = {},
) -> Outcome:
    """`replays` names the engine for runs picked from a map: in chaos, only that one agrees."""
    engines, landscape = Engines(choice), scene.landscape
    known: dict[object, Path] = {}
    diagnoses: dict[Path, Diagnosis] = {}
    if previous and previous.choice == choice and ground_of(previous.scene) == ground_of(scene):
        known = dict(zip(map(identity_of, previous.scene.runs), previous.paths, strict=True))
        engines.used, engines.handovers = previous.engine, dict(previous.handovers)
        diagnoses = dict(previous.diagnoses)
    paths, sampler = [], Sampler(landscape, control=control)
    for run in scene.runs:
        identity = identity_of(run)
        own = Engines(replays[identity]) if choice == "auto" and identity in replays else engines
        paths.append(path := known.get(identity) or trace_path(scene, run, own, control))
        if path not in diagnoses:
            diagnoses[path] = diagnose(sampler, run, path, _well_for(landscape, path))
    lowest = lowest_known(landscape, paths)
    observed = previous.observations if previous and previous.lowest == lowest else {}
    observations = {
        path: observed.get(path) or observe(Case(scene, run, path, diagnoses[path], lowest))
        for run, path in zip(scene.runs, paths, strict=True)
    }
    same_kind = (
        previous
        and previous.scene.landscape.loss is landscape.loss
        and (previous.scene.data is scene.data or isinstance(scene.data, Generated))
    )
    pace = previous.pace if previous and same_kind else pace_of(scene)
    return Outcome(
        scene,
        tuple(paths),
        {path: diagnoses[path] for path in paths},
        observations,
        lowest,
        pace,
        choice,
        engines.used or choice,
        engines.handovers,
    )


def _well_for(landscape: Landscape, path: Path) -> Well | None:
    point = heading(path, usual_minima(landscape))
    return None if point is None else _well(landscape, tuple(point))


@lru_cache(maxsize=32)
def _well(landscape: Landscape, point: tuple[float, ...]) -> Well | None:
    return well_at(Sampler(landscape), np.array(point), extent(usual_region(landscape)))
