"""Gives runs their colours and their ids."""

from itertools import count

from msgspec.structs import replace

from core.optimizers.momentum import LINEAR
from core.scene.model import Run, Scene

_USUAL = {rule.name: style for style, rule in enumerate(LINEAR)}


def with_styles(scene: Scene) -> Scene:
    """Gives each run that lacks one a colour of its own: its rule's usual one, if that is free.

    A run keeps the id that it has, and a new one gets an id that no other run has.
    """
    taken, ids = {run.style for run in scene.runs}, {run.id for run in scene.runs}
    runs: list[Run] = []
    for run in scene.runs:
        style = run.style
        if style < 0 or any(style == earlier.style for earlier in runs):
            usual = _USUAL.get(run.optimizer, 3)
            style = usual if usual not in taken else next(n for n in count() if n not in taken)
        taken.add(style)
        own_id = run.id
        if own_id < 0 or any(own_id == earlier.id for earlier in runs):
            own_id = style if style not in ids else next(n for n in count() if n not in ids)
        ids.add(own_id)
        runs.append(replace(run, style=style, own_id=-1 if own_id == style else own_id))
    return replace(scene, runs=tuple(runs))
