"""The changes that people make to a scene. Each returns a new one."""

import math
from typing import Any

import numpy as np
from msgspec.structs import replace

from core.analysis.defaults import (
    completed,
    default_region,
    default_step_of,
    framed,
    gallery_scene,
    starting_constants,
    suited,
    with_styles,
)
from core.analysis.terrain.sample import Sampler
from core.data.source import Data
from core.expr.numbers import rounded
from core.scene.gallery import GalleryEntry, entry_named, entry_with
from core.scene.model import Run, Scene, SteeringChange
from core.scene.region import extent, including


def with_view(scene: Scene, **changes: Any) -> Scene:
    return replace(scene, view=replace(scene.view, **changes))


def with_run(scene: Scene, index: int, **changes: Any) -> Scene:
    runs = list(scene.runs)
    runs[index] = replace(runs[index], **changes)
    return replace(scene, runs=tuple(runs))


def with_setting(
    scene: Scene, index: int, key: str, value: float, step: int | None = None
) -> Scene:
    """Given a step, steers: the value holds from that step on, in place of any later changes."""
    run = scene.runs[index]
    before = run.sliders_at(-1 if step is None else step)
    settings = before | {key: value}
    held = run.held
    if key == "beta" and run.locked:
        if before[key] < 1:
            held = settings["lr"] / (1 - before[key])
        if value < 1:  # from 1 on the ratio has no meaning, and γ stays as it is
            settings["lr"] = rounded(held * (1 - value), 12) if held else settings["lr"]
            held = 0.0
    if step is None:
        return with_run(scene, index, settings=settings, held=held)
    moved = [name for name in settings if name == key or settings[name] != before[name]]
    kept = tuple(c for c in run.steering if c.key not in moved or c.step < step)
    if step == 0:
        return with_run(scene, index, settings=settings, steering=kept, held=held)
    changes = tuple(SteeringChange(step, name, settings[name]) for name in moved)
    return with_run(scene, index, steering=kept + changes, held=held)


def with_schedule(scene: Scene, index: int, key: str, schedule: str) -> Scene:
    return with_run(scene, index, **{"schedule" if key == "lr" else "beta_schedule": schedule})


def held_constant(scene: Scene, index: int, key: str) -> Scene:
    """Without the key's schedule and steering."""
    run = scene.runs[index]
    scene = with_run(scene, index, steering=tuple(c for c in run.steering if c.key != key))
    return with_schedule(scene, index, key, "") if run.schedule_of(key) else scene


def with_option(scene: Scene, index: int, key: str, wanted: bool) -> Scene:
    """Adds or removes an optional hyperparameter."""
    runs = list(scene.runs)
    run = runs[index] = _without(runs[index], key)
    if not wanted:
        return replace(scene, runs=tuple(runs))
    value = run.rule.accepted[key].default or suited(scene, run)[key]
    return with_run(scene, index, settings=run.settings | {key: float(value)})


def _without(run: Run, key: str) -> Run:
    return replace(
        run,
        settings={name: value for name, value in run.settings.items() if name != key},
        steering=tuple(change for change in run.steering if change.key != key),
        shuffle=run.shuffle and key != "batch",
    )


def _runs_for(scene: Scene, data: Data | None) -> tuple[Run, ...]:
    """The scene's runs, with no batch larger than the table."""
    if data is None:
        return tuple(_without(run, "batch") for run in scene.runs)

    def fitted(key: str, value: float) -> float:
        return float(min(value, data.rows)) if key == "batch" else value

    return tuple(
        replace(
            run,
            settings={key: fitted(key, value) for key, value in run.settings.items()},
            steering=tuple(replace(c, value=fitted(c.key, c.value)) for c in run.steering),
        )
        for run in scene.runs
    )


def with_generated(scene: Scene, **changes: Any) -> Scene:
    assert scene.data is not None
    data = replace(scene.data, **changes)
    return replace(scene, data=data, runs=_runs_for(scene, data))


def with_constant(scene: Scene, name: str, value: float) -> Scene:
    return replace(scene, constants=scene.constants | {name: value})


def with_start_in_view(scene: Scene, start: tuple[float, ...]) -> Scene:
    return with_view(replace(scene, start=start), region=including(scene.view.region, start))


def with_new_run(scene: Scene, optimizer: str) -> Scene:
    """Its step size suits the landscape: PyTorch's defaults would barely move here."""
    scene = completed(replace(scene, runs=(*scene.runs, Run(optimizer))))
    return with_setting(scene, -1, "lr", suited(scene, scene.runs[-1])["lr"])


def with_duplicate(scene: Scene, index: int) -> Scene:
    twin = replace(scene.runs[index], style=-1, hidden=False)
    return with_styles(
        replace(scene, runs=(*scene.runs[: index + 1], twin, *scene.runs[index + 1 :]))
    )


def with_step_size_series(scene: Scene, index: int) -> Scene:
    """Hides the scene's runs, and adds copies of one with γ at five powers of ten."""
    run = replace(scene.runs[index], style=-1, hidden=False, locked=False, steering=())
    middle = round(math.log10(suited(scene, run)["lr"])) - 1
    rungs = [
        replace(run, settings=run.settings | {"lr": float(f"1e{middle + n}")}) for n in range(-2, 3)
    ]
    # The rungs come first, so that they get the first colours.
    rungs = [replace(rung, style=style) for style, rung in enumerate(rungs)]
    scene = with_view(scene, selected=2)
    return with_styles(
        replace(scene, runs=(*rungs, *(replace(r, hidden=True) for r in scene.runs)))
    )


def without_run(scene: Scene, index: int) -> Scene:
    return replace(scene, runs=scene.runs[:index] + scene.runs[index + 1 :])


def with_entry(scene: Scene, entry: GalleryEntry) -> Scene:
    view = replace(
        scene.view, region=entry.region, selected=-1, map=replace(scene.view.map, window=())
    )
    return replace(gallery_scene(entry), seed=scene.seed, view=view)


def with_loss(scene: Scene, text: str) -> Scene:
    """The same optimizers on a typed loss, with a view, a start and step sizes that suit it."""
    entry = entry_named(text)
    if entry:
        return with_entry(scene, entry)
    fresh = with_table(scene, scene.data, text)
    if not _is_variation(scene, fresh):
        return fresh
    moved = scene.start != completed(replace(scene, start=(), runs=())).start
    if moved and np.isfinite(Sampler(fresh.landscape).value(np.array(scene.start))):
        fresh = with_table(scene, scene.data, text, scene.start)
    return (
        replace(fresh, runs=scene.runs)
        if default_step_of(fresh) == default_step_of(scene)
        else fresh
    )


def _is_variation(old: Scene, new: Scene) -> bool:
    """Whether a typed loss was changed so little that it gets the same view."""
    if entry_with(old.loss, old.data) or old.landscape.weights != new.landscape.weights:
        return False
    before, after = default_region(old.landscape), default_region(new.landscape)
    return np.allclose(before, after, rtol=0, atol=0.25 * extent(after))


def on_table(scene: Scene, data: Data | None, text: str) -> Scene:
    """The scene with only this loss in it, which is quick to make and so to check."""
    constants = starting_constants(text, data, scene.constants)
    view = replace(scene.view, region=(), map=replace(scene.view.map, window=()))
    return replace(scene, loss=text, data=data, constants=constants, start=(), runs=(), view=view)


def with_table(scene: Scene, data: Data | None, text: str, start: tuple[float, ...] = ()) -> Scene:
    bare = framed(completed(replace(on_table(scene, data, text), start=start)))
    runs = _runs_for(scene, data)
    if data and not scene.data:  # real sampling takes the place of its imitation
        runs = tuple(_without(run, "noise") if run.rule.stochastic else run for run in runs)
    retuned = []
    for run in completed(replace(bare, runs=runs)).runs:
        fresh = suited(bare, run)
        settings = {key: fresh.get(key, value) for key, value in run.settings.items()}
        retuned.append(replace(run, settings=settings, steering=(), held=0.0))
    return replace(bare, runs=tuple(retuned))
