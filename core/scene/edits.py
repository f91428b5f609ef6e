"""The changes that people make to a scene. Each returns a new one."""

from typing import Any

from msgspec.structs import replace

from core.gallery import Entry, entry_named
from core.landscape import loss_of
from core.numbers import rounded
from core.scene.defaults import completed, framed, gallery_scene, pace_of, with_styles
from core.scene.model import Run, Scene
from core.terrain.survey import including


def with_view(scene: Scene, **changes: Any) -> Scene:
    return replace(scene, view=replace(scene.view, **changes))


def with_run(scene: Scene, index: int, **changes: Any) -> Scene:
    runs = list(scene.runs)
    runs[index] = replace(runs[index], **changes)
    return replace(scene, runs=tuple(runs))


def with_setting(scene: Scene, index: int, key: str, value: float) -> Scene:
    run = scene.runs[index]
    settings = run.settings | {key: value}
    held = run.held
    if key == "beta" and run.locked:
        if run.settings[key] < 1:
            held = settings["lr"] / (1 - run.settings[key])
        if value < 1:  # from 1 on the ratio has no meaning, and γ stays as it is
            settings["lr"] = rounded(held * (1 - value), 12) if held else settings["lr"]
            held = 0.0
    return with_run(scene, index, settings=settings, held=held)


def with_option(scene: Scene, index: int, key: str, wanted: bool) -> Scene:
    """Adds or removes an optional hyperparameter."""
    settings = {k: v for k, v in scene.runs[index].settings.items() if k != key}
    if wanted:
        default = scene.runs[index].rule.accepted[key].default
        settings[key] = pace_of(scene).noise if default is None else default
    return with_run(scene, index, settings=settings)


def with_constant(scene: Scene, name: str, value: float) -> Scene:
    return replace(scene, constants=scene.constants | {name: value})


def with_start_in_view(scene: Scene, start: tuple[float, ...]) -> Scene:
    return with_view(replace(scene, start=start), region=including(scene.view.region, start))


def with_new_run(scene: Scene, optimizer: str) -> Scene:
    return completed(replace(scene, runs=(*scene.runs, Run(optimizer))))


def with_duplicate(scene: Scene, index: int) -> Scene:
    twin = replace(scene.runs[index], style=-1, hidden=False)
    return with_styles(
        replace(scene, runs=(*scene.runs[: index + 1], twin, *scene.runs[index + 1 :]))
    )


def without_run(scene: Scene, index: int) -> Scene:
    return replace(scene, runs=scene.runs[:index] + scene.runs[index + 1 :])


def with_entry(scene: Scene, entry: Entry) -> Scene:
    view = replace(scene.view, region=entry.region)
    return replace(gallery_scene(entry), seed=scene.seed, view=view)


def with_loss(scene: Scene, text: str) -> Scene:
    """The same optimizers on a typed loss, with a view, a start and step sizes that suit it."""
    if entry := entry_named(text):
        return with_entry(scene, entry)
    constants = {name: scene.constants.get(name, 1.0) for name in loss_of(text).formula.constants}
    view = replace(scene.view, region=())
    bare = framed(
        completed(replace(scene, loss=text, constants=constants, start=(), runs=(), view=view))
    )
    pace = pace_of(bare)
    fresh = {"lr": pace.step_size, "noise": pace.noise}
    runs = [
        replace(run, settings={key: fresh.get(key, value) for key, value in run.settings.items()})
        for run in scene.runs
    ]
    return replace(bare, runs=tuple(runs))
