"""Computes the map's cells as the scene changes, and paints them with theory's curves on top."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from pyqtgraph.functions import arrayToQPolygonF
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QColor, QPainter, QPen, QResizeEvent, QShowEvent

from core.analysis.maps.colouring import Colouring, MapPalette, colour_cells
from core.analysis.maps.sweep_map import Chart, Dimension, charts_of
from core.analysis.maps.theory_lines import MapLines, map_lines
from core.analysis.runs.diagnosis import Diagnosis
from core.analysis.ticks import log_ticks, round_ticks
from core.cancel import Control
from core.errors import UserError
from core.scene.region import Span
from core.verdict import Verdict
from gui.i18n.text import explain, number, tick_label, tr
from gui.i18n.theory_words import theory_scope
from gui.state.session import Session
from gui.state.worker import Worker
from gui.style.theme import faded
from gui.views import marks
from gui.views.geometry import Frame
from gui.views.map import legend
from gui.views.map.spec import Subject, look_at_map, subject_of
from gui.views.plot import Plot

# Milliseconds that the veil over stale cells outlasts them, so that a drag does not flicker.
LINGER = 120


class Painted(NamedTuple):
    chart: Chart
    basis: object
    style: tuple[str, MapPalette]
    colouring: Colouring
    kinds: set[str]


def _painted(chart: Chart, basis: object, style: tuple[str, MapPalette]) -> Painted:
    words, bars = colour_cells(chart.cells, chart.steps, *style)
    kinds = {
        Verdict(int(index)).label
        for index in np.flatnonzero(np.bincount(chart.cells["verdict"][chart.allowed]))
    }
    return Painted(chart, basis, style, Colouring(words * chart.allowed, bars), kinds)


class MapCanvas(Plot):
    def __init__(self, session: Session) -> None:
        self.subject: Subject | None = None
        self.painted: Painted | None = None
        self.lines: MapLines | None = None
        self.failure: UserError | None = None
        super().__init__(session, tr("Map of the hyperparameters"))
        self.setMinimumWidth(210)
        self.sweeping, self._colouring, self._theory = Worker(self), Worker(self), Worker(self)
        self.sweeping.failed.connect(self._fail)
        self._veil = QTimer(self, singleShot=True, interval=LINGER)
        self._veil.timeout.connect(self.invalidate)
        self.box.sigRangeChangedManually.connect(self._panned)
        for signal in (
            session.document.changed,
            session.laboratory.outcome_changed,
            session.theme_changed,
        ):
            signal.connect(self._follow_scene)

    @property
    def is_fresh(self) -> bool:
        return bool(self.painted and self.subject and self.painted.basis == self.subject.basis)

    @property
    def has_legend(self) -> bool:
        """Only while the cells would still be wider than it is."""
        return bool(self.width() / self.zoom > 2.6 * legend.WIDTH)

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        if self.plotItem:  # pyqtgraph resizes before it has made one
            self.plotItem.layout.setContentsMargins(0, 4, legend.WIDTH if self.has_legend else 8, 0)
        super().resizeEvent(event)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._follow_scene()

    def _follow_scene(self) -> None:
        session, before, was_fresh = self.session, self.subject, self.is_fresh
        outcome, scene = session.outcome_on(session.scene.landscape), session.scene
        self.subject = subject = (
            subject_of(scene, outcome.pace) if outcome and self.isVisible() else None
        )
        if not (subject and outcome):
            self.sweeping.cancel()
            self.invalidate()
            return
        if self.painted and self.painted.chart.dimensions != subject.dimensions:
            self.painted = None
            self._forget_theory()
        if before is None or before.window != subject.window:
            self.box.setRange(xRange=subject.window[0], yRange=subject.window[1], padding=0)
        if not self.is_fresh and self.painted:
            self._veil.start()
        if was_fresh != self.is_fresh or before is None or before.dimensions != subject.dimensions:
            self.invalidate(reframe=True)
        basis, choice, style = (
            subject.basis,
            session.laboratory.choice,
            (scene.view.map.colour, session.theme.map),
        )

        def stages(control: Control) -> Iterator[Painted]:
            for chart in charts_of(
                scene, subject.run, subject.dimensions, subject.window, choice, control
            ):
                yield _painted(chart, basis, style)

        self.sweeping.submit_stages(stages, self._receive, (basis, subject.window, choice))
        self._recolour()
        path = outcome.path_of(subject.run.style)
        well, theory, *_ = outcome.diagnoses[path] if path else Diagnosis()
        if well and theory and not subject.run.changing:
            key = basis, subject.window, [number(value, 6) for value in well.curvatures]
            self._theory.submit(
                lambda _: map_lines(subject.run, well, subject.dimensions, subject.window),
                self._draw,
                key,
            )
        else:
            self._forget_theory()
        self.redraw()

    def _receive(self, painted: Painted) -> None:
        self.painted, self.failure = painted, None
        self.session.laboratory.note_batch(painted.chart.engine, painted.chart.handovers)
        self._colouring.cancel()
        self._recolour()
        self.invalidate()

    def _recolour(self) -> None:
        painted, style = self.painted, (self.session.scene.view.map.colour, self.session.theme.map)
        if painted and painted.style != style:
            self._colouring.submit(
                lambda _: _painted(painted.chart, painted.basis, style),
                self._receive,
                (painted.chart, style),
            )

    def _fail(self, error: UserError) -> None:
        self.painted, self.failure = None, error
        self.invalidate()

    def _draw(self, lines: MapLines | None) -> None:
        self.lines = lines
        self.invalidate()

    def _forget_theory(self) -> None:
        """Also the curves that are still on their way."""
        self._theory.cancel()
        if self.lines:
            self._draw(None)

    def _panned(self) -> None:
        if self.subject is None:
            return
        window = self.frame.window
        pairs = zip(self.subject.dimensions, window, strict=True)
        if all(_can_show(dimension, span) for dimension, span in pairs):
            look_at_map(self.session, axes=self.subject.names, window=window)
        else:
            self.box.setRange(
                xRange=self.subject.window[0], yRange=self.subject.window[1], padding=0
            )

    def reframe(self, frame: Frame) -> None:
        if self.subject:
            room = frame.rect.width() / 44, frame.rect.height() / 30
            across, upward = map(_ticks, self.subject.dimensions, frame.window, room)
            widest = max((len(text) for _, text in across), default=0)
            if widest > 7:
                across = _ticks(
                    self.subject.dimensions[0], frame.window[0], frame.rect.width() / (9 * widest)
                )
            self.axes["bottom"].setTicks([across])
            self.axes["left"].setTicks([upward])
            self.fit_left_axis([text for _, text in upward])

    def paint_still(self, painter: QPainter, frame: Frame) -> None:
        theme, painted = self.session.theme, self.painted
        if self.subject is None or painted is None:
            return
        painter.setOpacity(
            1 if self.is_fresh and (self.direct or not self._veil.isActive()) else 0.55
        )
        coarse = painted.chart.side < frame.rect.width() / 2
        marks.draw_cells(
            painter,
            frame,
            painted.chart.window,
            painted.colouring.words,
            smooth=not coarse and painted.chart.side > frame.rect.height(),
        )
        painter.setOpacity(1)
        if self.lines:
            self._paint_theory(painter, frame, self.lines)
        self.paint_axis_names(
            painter, frame, *(dimension.symbol for dimension in self.subject.dimensions)
        )
        if self.has_legend:
            painter.setClipping(False)
            legend.paint_legend(painter, frame.rect, painted.colouring.bars, painted.kinds, theme)

    def _paint_theory(self, painter: QPainter, frame: Frame, lines: MapLines) -> None:
        theme, over = self.session.theme, frame.over(lines.window)
        if over.rect.width() > 1e4:
            return
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for curves, pen in (
            (lines.edge, QPen(QColor(theme.alarm), 1.4)),
            (lines.critical, QPen(faded(theme.ink, 0.75), 1, Qt.PenStyle.DashLine)),
        ):
            painter.setPen(pen)
            for curve in curves:
                painter.drawPolyline(arrayToQPolygonF(*over.place(curve).T))
        if lines.optimum:
            marks.draw_star(painter, marks.point(frame.to_pixels(np.array(lines.optimum))), theme)

    def notes(self, roomy: bool) -> list[str]:
        run, painted = self.session.scene.featured_run(), self.painted
        if run and run.rule.on_host:
            return [
                tr("{name} runs only as a single path, so it has no map.", name=tr(run.rule.title))
            ]
        if self.failure:
            return [explain(self.failure)]
        if not (painted and self.subject):
            return []
        notes = []
        if not self.is_fresh:
            notes.append(tr("Out of date: recomputing…"))
        elif painted.chart.side < painted.chart.finest:
            notes.append(tr("Refining…"))
        elif painted.chart.side < 512:
            notes.append(
                tr("{side}×{side} cells: more would pass the budget.", side=painted.chart.side)
            )
        if self.lines:
            scope = theory_scope(self.subject.run, self.lines.exact)
            key = tr(
                "{scope}. Solid: stability edge. Dashed: critical damping. Star: fastest.",
                scope=scope,
            )
            notes.append(key if roomy else scope)
        return notes


def _can_show(dimension: Dimension, span: Span) -> bool:
    """Down to about one float64 value for each cell."""
    low, high = span
    size = max(abs(low), abs(high), 0.4 if dimension.logarithmic else 1e-280)
    return high - low > 6e-14 * size and size < (307 if dimension.logarithmic else 1e300)


def _ticks(dimension: Dimension, span: Span, most: float) -> list[tuple[float, str]]:
    low, high = dimension._replace(name="").value(np.array(span))
    if not low < high:
        return []
    values, spacing = (log_ticks if dimension.logarithmic else round_ticks)(low, high, max(most, 2))
    return [(dimension.place(v), tick_label(v, spacing) if spacing else number(v)) for v in values]
