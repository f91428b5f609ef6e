"""Fills in what a scene leaves open, from the gallery or from a survey of the landscape."""

from itertools import count

from msgspec.structs import replace

from core.gallery import Entry, entry_with
from core.landscape import Landscape
from core.optimizers import RULES
from core.scene.model import Region, Run, Scene, View
from core.scene.spec import read_spec
from core.terrain.survey import Pace, home_region, home_start, including, pace_for

USUAL_RUNS = (Run("gd"), Run("sgd"), Run("momentum"))


def gallery_scene(entry: Entry) -> Scene:
    return with_styles(
        Scene(
            loss=entry.formula,
            constants={name: float(knob.value) for name, knob in entry.knobs.items()},
            start=entry.start,
            steps=entry.steps,
            runs=tuple(map(read_spec, entry.runs)),
            view=View(region=entry.region),
        )
    )


def usual_runs(loss: str) -> tuple[Run, ...]:
    entry = entry_with(loss)
    return tuple(map(read_spec, entry.runs)) if entry else USUAL_RUNS


def usual_region(landscape: Landscape) -> Region:
    entry = entry_with(landscape.loss.formula.text)
    return entry.region if entry else home_region(landscape)


def home_of(scene: Scene) -> Region:
    region = usual_region(scene.landscape)
    return including(region, scene.start) if scene.start else region


def pace_of(scene: Scene) -> Pace:
    return pace_for(scene.landscape, home_of(scene), scene.start)


def completed(scene: Scene) -> Scene:
    """The scene with a start, and a value for every hyperparameter."""
    if not scene.start:
        entry = entry_with(scene.loss)
        scene = replace(
            scene, start=entry.start if entry else home_start(scene.landscape, home_of(scene))
        )
    return with_styles(replace(scene, runs=tuple(_completed_run(run, scene) for run in scene.runs)))


def framed(scene: Scene) -> Scene:
    """The scene with a region to show."""
    if scene.view.region:
        return scene
    return replace(scene, view=replace(scene.view, region=home_of(scene)))


def _completed_run(run: Run, scene: Scene) -> Run:
    settings = {}
    for wanted in run.rule.hyperparameters:
        if wanted.key in run.settings or wanted.default is not None:
            settings[wanted.key] = run.settings.get(wanted.key, wanted.default or 0)
        else:
            pace = pace_of(scene)
            settings[wanted.key] = pace.noise if wanted.key == "noise" else pace.step_size
    return replace(run, settings=settings | run.settings)


def with_styles(scene: Scene) -> Scene:
    """Gives each run that lacks one a colour of its own: its rule's usual one, if that is free."""
    taken = {run.style for run in scene.runs}
    runs: list[Run] = []
    for run in scene.runs:
        style = run.style
        if style < 0 or any(style == earlier.style for earlier in runs):
            usual = list(RULES).index(run.optimizer)
            style = usual if usual not in taken else next(n for n in count() if n not in taken)
        taken.add(style)
        runs.append(replace(run, style=style))
    return replace(scene, runs=tuple(runs))
