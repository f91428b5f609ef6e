"""The run that the damping view is about, with what its plots share."""

from dataclasses import replace
from typing import NamedTuple

from core.analysis.runs.diagnosis import LocalQuadratic, Theory
from core.analysis.runs.trajectory import Trajectory
from core.arrays import Array
from core.scene.model import Run, Scene
from gui.i18n.text import number, tr
from gui.state.drawn_runs import DrawnRun
from gui.state.session import Session


def studied_run(scene: Scene) -> Run | None:
    return scene.selected_run(
        lambda run: run.rule.characteristic and run.rule.characteristic.has_two_roots
    )


class DampingData(NamedTuple):
    scene: Scene
    run: Run
    path: Trajectory
    quadratic: LocalQuadratic | None
    theory: Theory | None

    def drawn_run(self, direction: int, points: Array) -> DrawnRun:
        """The sharpest direction has the run's own colour."""
        assert self.quadratic is not None
        curvatures = self.quadratic.curvatures
        title = f"λ = {number(curvatures[direction], 3)}"
        line = replace(self.path, weights=points, average=None, details={})
        return DrawnRun(
            self.run.style, title, line, "run" if direction == len(curvatures) - 1 else "average"
        )

    def notes(self, needs_theory: bool) -> list[str]:
        if self.quadratic is None:
            return [
                tr("This run is not near a smooth minimum, so there are no directions to show.")
            ]
        if needs_theory and self.theory is None:
            return [tr("Roots exist only for linear rules with constant settings.")]
        return []

    def caption(self, text: str) -> str:
        return (
            tr("{caption} (local)", caption=text)
            if self.quadratic and not self.quadratic.exact
            else text
        )


def damping_data_of(session: Session) -> DampingData | None:
    outcome, chosen = session.results.outcome, studied_run(session.scene)
    pair = outcome.pair_of(chosen.id) if outcome and chosen else None
    if not (outcome and pair):
        return None
    quadratic, theory, *_ = outcome.diagnoses[pair[1]]
    return DampingData(outcome.scene, *pair, quadratic, theory)
