"""Gives runs their colours."""

from itertools import count

from msgspec.structs import replace

from core.optimizers import FAMILIES, RULES
from core.scene.model import Run, Scene


def with_styles(scene: Scene) -> Scene:
    """Gives each run that lacks one a colour of its own: its rule's usual one, if that is free."""
    taken = {run.style for run in scene.runs}
    runs: list[Run] = []
    for run in scene.runs:
        style = run.style
        if style < 0 or any(style == earlier.style for earlier in runs):
            usual = list(RULES).index(run.optimizer) if run.rule in FAMILIES[0] else 3
            style = usual if usual not in taken else next(n for n in count() if n not in taken)
        taken.add(style)
        runs.append(replace(run, style=style))
    return replace(scene, runs=tuple(runs))
