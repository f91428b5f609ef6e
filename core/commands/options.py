"""Builds the scene that a scene file and the scene options describe together."""

import difflib
from argparse import Namespace
from pathlib import Path

from msgspec.structs import replace

from core.commands.arguments import COMMANDS
from core.errors import FormulaError, UserError
from core.expr.vocabulary import symbol_named
from core.gallery import GALLERY, OPENING, entry_named, entry_with
from core.landscape import loss_of
from core.numbers import read_count, read_number
from core.scene.defaults import completed, usual_runs
from core.scene.model import DEFAULT_STEPS, Scene, View
from core.scene.spec import read_spec
from core.scene.storage import open_scene


def scene_from(options: Namespace) -> Scene:
    saved = _open(options.scene) if options.scene else None
    loss = (
        _formula(options.loss)
        if options.loss is not None
        else saved.loss
        if saved
        else OPENING.formula
    )
    formula, entry = loss_of(loss).formula, entry_with(loss)

    constants = dict.fromkeys(formula.constants, 1.0) if options.command == "window" else {}
    if entry:
        constants |= {name: float(knob.value) for name, knob in entry.knobs.items()}
    if saved:
        constants |= {k: v for k, v in saved.constants.items() if k in formula.constants}
    constants |= dict(map(_constant, options.set))

    if saved:
        fits = len(saved.landscape.weights) == len(formula.weights)
        view = saved.view if saved.loss == loss else replace(saved.view, region=())
        scene = replace(
            saved, loss=loss, constants=constants, start=saved.start if fits else (), view=view
        )
    else:
        steps = entry.steps if entry else DEFAULT_STEPS
        scene = Scene(loss, constants, steps=steps, runs=usual_runs(loss), view=View())

    if options.start is not None:
        parts = options.start.strip("()[] ").split(",")
        scene = replace(scene, start=tuple(read_number(part, "--start") for part in parts))
    if options.optimizer:
        scene = replace(scene, runs=tuple(map(read_spec, options.optimizer)))
    if options.steps is not None:
        scene = replace(scene, steps=read_count(options.steps, "--steps"))
    if options.seed is not None:
        scene = replace(scene, seed=read_count(options.seed, "--seed"))
    return completed(scene)


def _open(path: Path) -> Scene:
    if not path.suffix and not path.exists():
        raise UserError(
            "“{word}” is neither a scene file nor a command ({commands})",
            word=path,
            commands=", ".join(COMMANDS),
        )
    return open_scene(path)


def _formula(text: str) -> str:
    if entry := entry_named(text):
        return entry.formula
    try:
        loss_of(text)
    except FormulaError:
        for guess in difflib.get_close_matches(text.lower(), GALLERY, 1, 0.75):
            raise UserError(
                "unknown landscape “{name}”: did you mean {guess}?", name=text, guess=guess
            ) from None
        raise
    return text


def _constant(assignment: str) -> tuple[str, float]:
    name, equals, value = assignment.partition("=")
    if not equals:
        raise UserError("--set takes NAME=VALUE, not “{text}”", text=assignment)
    return symbol_named(name.strip()), read_number(value, name)
