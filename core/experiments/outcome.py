"""All of a scene's runs. Those that an edit did not touch are not computed again."""

from dataclasses import dataclass
from functools import lru_cache

from core.engines.choice import Engines
from core.engines.job import Control
from core.experiments.paths import Path, trace_path
from core.landscape import Landscape
from core.scene.defaults import pace_of, usual_region
from core.scene.model import Run, Scene
from core.terrain.sample import Sampler
from core.terrain.stationary import minima_in
from core.terrain.survey import Pace
from core.verdict import Verdict


@dataclass(frozen=True, eq=False)
class Outcome:
    scene: Scene
    paths: tuple[Path, ...]
    lowest: float | None  # the loss at the best minimum known
    pace: Pace  # kept while the formula is, so that sliders' ranges hold still
    choice: str
    engine: str
    handovers: dict[str, str]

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
    scene: Scene, choice: str, control: Control, previous: Outcome | None = None
) -> Outcome:
    engines, known = Engines(choice), {}
    if previous and previous.choice == choice and ground_of(previous.scene) == ground_of(scene):
        known = dict(zip(map(identity_of, previous.scene.runs), previous.paths, strict=True))
        engines.used, engines.handovers = previous.engine, dict(previous.handovers)
    paths = tuple(
        known.get(identity_of(run)) or trace_path(scene, run, engines, control)
        for run in scene.runs
    )
    floors = [
        float(path.losses[-1])
        for path in paths
        if path.verdict == Verdict.CONVERGED and path.stationary == "minimum"
    ]
    lowest = min([*floors, *_minimum_values(scene.landscape)], default=None)
    pace = previous.pace if previous and previous.scene.loss == scene.loss else pace_of(scene)
    return Outcome(scene, paths, lowest, pace, choice, engines.used, engines.handovers)


@lru_cache(maxsize=8)
def _minimum_values(landscape: Landscape) -> list[float]:
    sampler = Sampler(landscape)
    minima = minima_in(sampler, usual_region(landscape))
    return [float(value) for value in sampler.value(minima[:1])] if len(minima) else []
