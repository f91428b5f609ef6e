"""The loss minus its lowest minimum, on a log scale, against steps, epochs or rows read."""

import math
from functools import partial

import numpy as np
from pyqtgraph.functions import arrayToQPolygonF
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget

from core.analysis.cloud import Cloud
from core.analysis.runs.trajectory import Trajectory
from core.analysis.terrain.loss_axis import LogAxis, fit_loss_axis
from core.arrays import Array
from core.scene.model import Scene
from core.verdict import Verdict
from gui.i18n.text import number, power_of_ten, tr
from gui.state.drawn_runs import drawn_runs_of
from gui.state.session import Session
from gui.style.theme import faded
from gui.views import marks
from gui.views.geometry import Frame
from gui.views.notes import Notes
from gui.views.step_plot import StepPlot
from gui.widgets.chooser import Choice, Chooser
from gui.widgets.parts import is_exported


def _axis_titles(scene: Scene) -> dict[str, str]:
    titles = {"steps": tr("against steps"), "epochs": tr("against gradient evaluations")}
    return titles | (
        {"epochs": tr("against epochs"), "rows": tr("against rows read")} if scene.data else {}
    )


def loss_axis_title(scene: Scene) -> str:
    titles = _axis_titles(scene)
    return titles.get(scene.view.loss_axis, titles["epochs"])


def axis_chooser(session: Session) -> Chooser:
    def choices() -> list[Choice]:
        return [
            Choice(
                title,
                title == loss_axis_title(session.scene),
                partial(session.document.look, loss_axis=name),
            )
            for name, title in _axis_titles(session.scene).items()
        ]

    return Chooser(choices, tr("What the loss is plotted against"), session.document.changed)


class LossView(StepPlot):
    def __init__(self, session: Session) -> None:
        self.scale = fit_loss_axis([], [], None)
        self._unit = "steps"
        self._rows = 0  # of the table, if work is counted in rows on a log axis
        super().__init__(session, tr("Loss"))
        session.results.outcome_changed.connect(self._rescale)
        session.document.changed.connect(self._follow_unit)
        session.clouds.changed.connect(self.invalidate)
        session.clouds.changed.connect(self._rescale)
        self.settling.timeout.connect(self._rescale)
        self.box.sigResized.connect(self._rescale)
        self._rescale()

    def _follow_unit(self) -> None:
        if self._unit != self.session.scene.view.loss_axis:
            self._rescale()

    def _rescale(self) -> None:
        outcome = self.session.results.outcome
        if outcome is None:
            return
        scene, paths = outcome.scene, [drawn_run.path for drawn_run in drawn_runs_of(outcome)]
        scale = fit_loss_axis(
            [path.losses for path in paths if path.verdict != Verdict.DIVERGED],
            [path.losses for path in paths if path.verdict == Verdict.DIVERGED],
            outcome.lowest,
        )
        if self.settling.isActive() and not is_exported(self) and self.scale.holds(scale):
            scale = self.scale  # it shrinks when the hand stops, and not under it
        unit = self.session.scene.view.loss_axis
        rows = scene.data.rows if scene.data and unit != "steps" else 0
        if (scale, unit, rows) != (self.scale, self._unit, self._rows):
            self.scale, self._unit, self._rows = scale, unit, rows
            self.invalidate(reframe=True)
            self.settling.start()  # or each move of a drag would rescale it again
        self.by_step = unit == "steps"
        across = (
            scene.steps if self.by_step else max([1, *(self._across(path)[-1] for path in paths)])
        )
        self.axes["bottom"].setTicks([self._work_ticks(across)] if rows else None)
        written = power_of_ten if isinstance(scale, LogAxis) else partial(number, digits=14)
        ticks = [
            (place, written(gap))
            for place, gap in scale.ticks(max(3, int(self.frame.rect.height() / 34)))
        ]
        rect = self.frame.rect
        share = min(self.notes(rect).margins[0] / max(rect.height(), 1), 0.4)
        headroom = (scale.top - scale.bottom) * share / (1 - share)  # so that notes cover no curve
        self.set_axes(float(across), (scale.bottom, scale.top + headroom), ticks, "")

    def _work_ticks(self, across: float) -> list[tuple[float, str]]:
        """A minibatch run reads thousands of times fewer rows than GD, so the axis is a log."""
        unit = 1 if self._unit == "rows" else self._rows
        counts = [10.0**n for n in range(-math.floor(math.log10(unit)), math.ceil(across))]
        return [
            (0, "0"),
            *((math.log10(1 + count * unit), power_of_ten(count)) for count in counts),
        ]

    def _across(self, path: Trajectory) -> Array:
        if self._unit == "steps":
            return np.arange(len(path.losses))
        return np.log10(1 + path.work * self._rows) if self._rows else path.work

    def points_of(self, path: Trajectory) -> Array:
        return np.column_stack([self._across(path), self.scale(path.losses)])

    def _band(self) -> tuple[Cloud, Trajectory] | None:
        cloud, outcome = self.session.clouds.cloud, self.session.results.outcome
        path = outcome.path_of(cloud.run.id) if cloud and outcome else None
        return (cloud, path) if cloud and path else None

    def notes(self, rect: QRectF) -> Notes:
        notes = []
        if isinstance(self.scale, LogAxis) and abs(self.scale.base) > self.scale.rounding:
            notes.append(
                tr("The loss minus its lowest minimum, {value}", value=number(self.scale.base))
            )
        if self._band():
            notes.append(tr("Band: the middle 80% of the cloud."))
        return Notes.within(rect, notes, high=True)

    def paint_still(self, painter: QPainter, frame: Frame) -> None:
        super().paint_still(painter, frame)
        if band := self._band():
            self._paint_band(painter, frame, *band)

    def _paint_band(self, painter: QPainter, frame: Frame, cloud: Cloud, path: Trajectory) -> None:
        reached = cloud.steps <= path.last
        across, rect = self._across(path)[cloud.steps[reached]], frame.rect
        low, median, high = (
            frame.to_pixels(np.column_stack([across, self.scale(losses)])).clip(
                -10, 2 * max(rect.right(), rect.bottom())
            )
            for losses in cloud.band[reached].T
        )
        colour = self.session.theme.run_colour(cloud.run.style)
        marks.fill_polygon(painter, np.vstack([low, high[::-1]]), faded(colour, 0.18))
        painter.setPen(faded(colour, 0.6))
        painter.drawPolyline(arrayToQPolygonF(*median.T))


def loss_tools(session: Session) -> list[QWidget]:
    return [axis_chooser(session)]
