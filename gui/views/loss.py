"""The loss against the step, in decades above the lowest minimum known."""

import numpy as np

from core.engines.job import Array
from core.experiments.paths import Path
from core.terrain.warp import fit_loss_axis
from core.verdict import Verdict
from gui.state.session import Session
from gui.text import number, power_of_ten, tr
from gui.views.step_plot import StepPlot


class LossView(StepPlot):
    def __init__(self, session: Session) -> None:
        self.scale = fit_loss_axis([], [], None)
        super().__init__(session, tr("Loss against step"))
        session.laboratory.outcome_changed.connect(self._rescale)
        self.box.sigResized.connect(self._rescale)
        self._rescale()

    def _rescale(self) -> None:
        outcome = self.outcome()
        if outcome is None:
            return
        paths = [path for _, path in outcome.shown]
        scale = fit_loss_axis(
            [path.losses for path in paths if path.verdict != Verdict.DIVERGED],
            [path.losses for path in paths if path.verdict == Verdict.DIVERGED],
            outcome.lowest,
        )
        if scale != self.scale:
            self.scale = scale
            self.reframe(self.frame)
        ticks = [
            (place, power_of_ten(gap)) for place, gap in scale.ticks(max(2, self.height() // 40))
        ]
        caption = (
            tr("loss above the lowest minimum, {value}", value=number(scale.base))
            if scale.base
            else ""
        )
        self.set_axes(outcome.scene.steps, (scale.bottom, scale.top), ticks, ("", caption))

    def points_of(self, path: Path) -> Array:
        return np.column_stack([np.arange(len(path.losses)), self.scale(path.losses)])
