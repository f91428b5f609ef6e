"""All of a scene's runs. Those that an edit did not touch are not computed again."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from core.data.source import Generated
from core.engines.choice import Engines
from core.engines.job import Control
from core.experiments.paths import Path, trace_path
from core.landscape import Landscape
from core.region import extent
from core.scene.defaults import pace_of, usual_minima, usual_region
from core.scene.model import Run, Scene
from core.terrain.sample import Sampler
from core.terrain.survey import Pace
from core.theory.diagnosis import Diagnosis, Well, diagnose, heading, well_at
from core.theory.trial import tried


@dataclass(frozen=True, eq=False)
class Outcome:
    scene: Scene
    paths: tuple[Path, ...]
    diagnoses: Mapping[Path, Diagnosis]
    lowest: float | None  # the loss at the best minimum known
    pace: Pace  # kept while the formula is, so that sliders' ranges hold still
    choice: str
    engine: str
    handovers: dict[str, str] = field(default_factory=dict)
    trials: Mapping[object, Path] = field(default_factory=dict)  # of advice, which a drag repeats

    @property
    def shown(self) -> list[tuple[Run, Path]]:
        return [
            pair for pair in zip(self.scene.runs, self.paths, strict=True) if not pair[0].hidden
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
        known |= previous.trials
        engines.used, engines.handovers = previous.engine, dict(previous.handovers)
        diagnoses = dict(previous.diagnoses)
    paths, trials = [], {}

    def trial_of(run: Run) -> Path:
        identity = identity_of(run)
        trials[identity] = known.get(identity) or trace_path(scene, run, engines, control)
        return trials[identity]

    for run in scene.runs:
        identity = identity_of(run)
        own = Engines(replays[identity]) if choice == "auto" and identity in replays else engines
        paths.append(path := known.get(identity) or trace_path(scene, run, own, control))
        if path not in diagnoses:
            diagnosis = diagnose(run, path, _well_for(landscape, path))
            diagnoses[path] = tried(run, path, diagnosis, trial_of)
    floors = [float(path.losses[-1]) for path in paths if path.stationary == "minimum"]
    lowest = min([*floors, *_lowest_usual(landscape)], default=None)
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
        lowest,
        pace,
        choice,
        engines.used or choice,
        engines.handovers,
        trials,
    )


def _well_for(landscape: Landscape, path: Path) -> Well | None:
    point = heading(path, usual_minima(landscape))
    return None if point is None else _well(landscape, tuple(point))


@lru_cache(maxsize=32)
def _well(landscape: Landscape, point: tuple[float, ...]) -> Well | None:
    return well_at(Sampler(landscape), np.array(point), extent(usual_region(landscape)))


@lru_cache(maxsize=8)
def _lowest_usual(landscape: Landscape) -> list[float]:
    return [float(value) for value in Sampler(landscape).value(usual_minima(landscape)[:1])]
