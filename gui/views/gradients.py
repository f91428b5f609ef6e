"""Momentum as a running average: the raw gradients beside (1 − β)p."""

from dataclasses import replace

from PySide6.QtCore import QRectF

from core.analysis.runs.modes import running_average
from gui.i18n.text import tr
from gui.state.drawn_runs import DrawnRun
from gui.state.session import Session
from gui.views.damping.data import damping_data_of
from gui.views.damping.series import SeriesPlot, against_steps, reach_of
from gui.views.notes import Notes


class GradientsView(SeriesPlot):
    def __init__(self, session: Session) -> None:
        self._shown: object = ()
        super().__init__(session, tr("Gradients and their running average"))
        session.results.outcome_changed.connect(self._refresh)
        session.document.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        study = damping_data_of(self.session)
        if self._shown == (shown := study and (study.path, study.run.style)):
            return
        self._shown, self.lines = shown, []
        series = running_average(study.run, study.path) if study else None
        if not (study and series):
            self.show_range(1, -1, 1, "")
            return
        axis, raw, average = series
        paths = [
            replace(study.path, weights=against_steps(each), average=None)
            for each in (raw, average)
        ]
        style = study.run.style
        self.lines = [
            DrawnRun(style, "g", paths[0], "reference"),
            DrawnRun(style, "(1 − β) p", paths[1]),
        ]
        reach = 1.1 * reach_of(raw, study.path)
        self.show_range(
            study.scene.steps,
            -reach,
            reach,
            tr("along {weight}", weight=study.scene.landscape.weights[axis]),
        )

    def notes(self, rect: QRectF) -> Notes:
        return Notes.within(rect, [] if self.lines else [tr("The selected run keeps no p.")])
