"""The run that the damping view is about, with what its plots share."""

from dataclasses import replace
from typing import NamedTuple

from core.analysis.runs.diagnosis import Theory, Well
from core.analysis.runs.trajectory import Path
from core.arrays import Array
from core.scene.model import Run, Scene
from gui.i18n.text import number, tr
from gui.state.drawn_runs import Track
from gui.state.session import Session


def studied_run(scene: Scene) -> Run | None:
    return scene.selected_run(lambda run: run.rule.characteristic and run.rule.momentum_key)


class Study(NamedTuple):
    scene: Scene
    run: Run
    path: Path
    well: Well | None
    theory: Theory | None

    def track(self, direction: int, points: Array) -> Track:
        """The sharpest direction has the run's own colour."""
        assert self.well is not None
        curvatures = self.well.curvatures
        title = f"λ = {number(curvatures[direction], 3)}"
        line = replace(self.path, weights=points, average=None, details={})
        return Track(
            self.run.style, title, line, "run" if direction == len(curvatures) - 1 else "average"
        )

    def notes(self, needs_theory: bool) -> list[str]:
        if self.well is None:
            return [
                tr("This run is not near a smooth minimum, so there are no directions to show.")
            ]
        if needs_theory and self.theory is None:
            return [tr("Roots exist only for linear rules with constant settings.")]
        return []

    def caption(self, text: str) -> str:
        return tr("{caption} (local)", caption=text) if self.well and not self.well.exact else text


def study_of(session: Session) -> Study | None:
    outcome, chosen = session.laboratory.outcome, studied_run(session.scene)
    pair = outcome.pair_of(chosen.style) if outcome and chosen else None
    if not (outcome and pair):
        return None
    well, theory, *_ = outcome.diagnoses[pair[1]]
    return Study(outcome.scene, *pair, well, theory)
