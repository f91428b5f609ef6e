"""A plot of the runs' paths: faint ahead of the playhead, strong behind it, a marker on it."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QImage, QPainter

from core.engines.job import Array
from core.experiments.paths import Path
from gui.state.session import Session
from gui.theme import faded, font
from gui.views import marks
from gui.views.geometry import Frame, Strokes, at_edge, clip, dots, head_of, inside, visible_steps
from gui.views.ink import Inking
from gui.views.labels import place_labels
from gui.views.plot import Plot
from gui.views.tracks import Track

LINE_WIDTH = 1.9
DOT_RADIUS = 2.4
FAINT = 0.3
DENSE = 3000  # strokes; a trail with more is drawn as a hairline


class Drawn(NamedTuple):
    track: Track
    pixels: Array
    lines: Strokes
    dots: Strokes

    @property
    def width(self) -> float:
        return 1 if len(self.lines.lines) > DENSE or self.track.is_aside else LINE_WIDTH


class TrailPlot(Plot):
    def __init__(self, session: Session, name: str) -> None:
        self._drawn: list[Drawn] | None = None
        self._reusable: dict[Path, Drawn] = {}
        self._labels: list[tuple[QRectF, float] | None] = []
        self._layers: dict[bool, tuple[QImage, Inking]] = {}
        super().__init__(session, name)
        session.laboratory.outcome_changed.connect(self.retrace)
        session.preview_changed.connect(self.retrace)
        session.playback.moved.connect(self.redraw)
        session.document.changed.connect(self.redraw)

    def tracks(self) -> list[Track]:
        return self.session.tracks(self.session.laboratory.outcome)

    def points_of(self, path: Path) -> Array:
        """The path in this plot's coordinates."""
        raise NotImplementedError

    def strokes_of(self, pixels: Array, path: Path, rect: QRectF) -> tuple[Strokes, Strokes]:
        lines, times = visible_steps(pixels, path, rect)
        return Strokes(lines, np.ceil(times[:, 1])), dots(pixels, rect, 7)

    def retrace(self) -> None:
        self._drawn = None
        self._layers.clear()
        self.redraw()

    def restyle(self) -> None:
        super().restyle()
        self.retrace()

    def reframe(self, frame: Frame) -> None:
        self._drawn = None
        self._layers.clear()
        self._reusable.clear()

    def _trace(self, frame: Frame) -> list[Drawn]:
        drawn, rect = [], frame.rect.adjusted(-4, -4, 4, 4)
        for track in self.tracks():
            if track.path in self._reusable and self._reusable[track.path].track.kind == track.kind:
                drawn.append(self._reusable[track.path]._replace(track=track))
                continue
            pixels = frame.to_pixels(self.points_of(track.path))
            lines, marked = self.strokes_of(pixels, track.path, rect)
            if track.is_aside:
                lines = Strokes(lines.lines, 0 * lines.times)
            if track.is_aside or track.kind == "average":
                marked = Strokes(marked.lines[:0], marked.times[:0])
            drawn.append(Drawn(track, pixels, lines, marked))
        self._reusable = {each.track.path: each for each in drawn}
        titles = [each.track.title for each in drawn]
        self._labels = place_labels(
            [d.lines for d in drawn], titles, font(12, strong=True), frame.rect
        )
        return drawn

    def paint_live(self, painter: QPainter, frame: Frame) -> None:
        if self._drawn is None:
            self._drawn = self._trace(frame)
        position, theme = self.session.playback.position, self.session.theme
        future = self.session.scene.view.future
        if future:
            self._paint_trails(painter, frame, self._drawn, math.inf, faint=True)
        self._paint_trails(painter, frame, self._drawn, position, faint=False)
        for (track, *_), label in zip(self._drawn, self._labels, strict=True):
            if label and (future or position >= label[1]):
                marks.draw_label(
                    painter,
                    label[0],
                    track.title,
                    font(12, strong=True),
                    track.colour(theme),
                    theme,
                )
        self.paint_under_heads(painter, frame)
        for each in self._drawn:
            self._paint_head(painter, frame, each, position)

    def heads(self) -> list[Array]:
        """Where the runs are, in pixels."""
        return [
            head_of(each.pixels, self.session.playback.position)[1] for each in self._drawn or ()
        ]

    def paint_under_heads(self, painter: QPainter, frame: Frame) -> None:
        """What lies over the trails but under the markers."""

    def _paint_trails(
        self, painter: QPainter, frame: Frame, drawn: list[Drawn], step: float, *, faint: bool
    ) -> None:
        strokes = [part for each in drawn for part in (each.lines, each.dots)]
        if self.direct:
            inking = Inking(strokes)
            while inking.lags(step):
                self._ink(painter, drawn, inking.advance(step), faint)
            return
        if faint not in self._layers or self._layers[faint][1].overshoots(step):
            self._layers[faint] = self.blank_layer(), Inking(strokes)
        layer, inking = self._layers[faint]
        if inking.lags(step):
            with self.painter_on(layer, frame) as inker:
                self._ink(inker, drawn, inking.advance(step), faint)
            if inking.lags(step):
                self.redraw()
        painter.drawImage(0, 0, layer)

    def _ink(
        self, painter: QPainter, drawn: list[Drawn], parts: Iterator[tuple[int, slice]], faint: bool
    ) -> None:
        for index, part in parts:
            each = drawn[index // 2]
            colour = each.track.colour(self.session.theme)
            if index % 2 == 0:
                ink, width = (faded(colour, FAINT), 1.0) if faint else (colour, each.width)
                marks.draw_lines(painter, each.lines.lines[part], ink, width)
            elif not faint:
                marks.draw_dots(painter, each.dots.lines[part, :2], colour, DOT_RADIUS)

    def _paint_head(self, painter: QPainter, frame: Frame, each: Drawn, position: float) -> None:
        theme, track = self.session.theme, each.track
        behind, head = head_of(each.pixels, position)
        if np.isnan(head).any() or track.kind == "ghost":
            return
        if position < track.path.last:
            stub = clip(behind[None], head[None], frame.rect)[0]
            marks.draw_lines(painter, stub, track.colour(theme), each.width)
        if inside(head, frame.rect.adjusted(-1, -1, 1, 1)):
            painter.setClipping(False)
            hollow = None if track.kind == "run" else track.colour(theme)
            marks.draw_marker(painter, marks.point(head), track.style, theme, hollow=hollow)
            painter.setClipping(True)
        else:
            tip, angle = self.exit_of(head, frame.rect.adjusted(3, 3, -3, -3))
            marks.draw_arrowhead(painter, tip, angle, track.colour(theme), theme)

    def exit_of(self, head: Array, rect: QRectF) -> tuple[QPointF, float]:
        tip, angle = at_edge(head, rect)
        return marks.point(tip), angle
