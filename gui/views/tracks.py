"""A track is one line in a view: a run, its average, or something to compare it with."""

from typing import Literal, NamedTuple

from PySide6.QtGui import QColor

from core.experiments.outcome import Outcome
from core.experiments.paths import Path
from core.scene.model import Run, Scene
from gui.text import tr
from gui.theme import Theme


class Track(NamedTuple):
    style: int
    title: str
    path: Path
    kind: Literal["run", "average", "reference"] = "run"

    def colour(self, theme: Theme) -> QColor:
        own, ink = theme.run_colour(self.style), QColor(theme.ink)
        if self.kind == "average":  # half way to the ink, so that it stands out from its run
            return QColor(
                (own.red() + ink.red()) // 2,
                (own.green() + ink.green()) // 2,
                (own.blue() + ink.blue()) // 2,
            )
        return own if self.kind == "run" else QColor(theme.muted)


def run_title(scene: Scene, run: Run) -> str:
    """The rule's name, numbered when the scene has it more than once."""
    twins = [other.style for other in scene.runs if other.optimizer == run.optimizer]
    title = tr(run.rule.title)
    return f"{title} {twins.index(run.style) + 1}" if len(twins) > 1 else title


def tracks_of(outcome: Outcome | None) -> list[Track]:
    if outcome is None:
        return []
    runs = [Track(run.style, run_title(outcome.scene, run), path) for run, path in outcome.shown]
    return runs + [
        Track(track.style, tr("{run}, averaged", run=track.title), track.path.average, "average")
        for track in runs
        if track.path.average
    ]
