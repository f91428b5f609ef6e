"""Paints a line search's slice as a small chart on a card."""

import numpy as np
from pyqtgraph.functions import arrayToQPolygonF
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPen

from core.analysis.runs.line_slice import LineSlice
from core.analysis.ticks import round_ticks
from gui.i18n.text import number, tick_label, tr
from gui.style.theme import Theme, faded, font
from gui.views import marks
from gui.views.geometry import Frame, corners
from gui.views.overlays.trial_marks import draw_trial, numbered, paint_trials

PAD, ROW = 8, 15
_Align = Qt.AlignmentFlag


def paint_slice_card(
    painter: QPainter, card: QRectF, line: LineSlice, colour: QColor, theme: Theme
) -> None:
    painter.save()
    painter.setPen(QPen(QColor(theme.border), 1))
    painter.setBrush(faded(theme.paper, 0.96))
    painter.drawRoundedRect(card, 6, 6)
    room = card.adjusted(PAD, 5, -PAD, -4)
    title = (
        tr("Change in the loss along the line") if line.is_relative else tr("Loss along the line")
    )
    painter.setPen(QColor(theme.ink))
    _write(painter, QRectF(room.left(), room.top(), room.width(), ROW), title, strong=True)
    key_top = _paint_key(painter, room, line, colour, theme)
    chart = QRectF(room.topLeft() + QPointF(0, ROW + 5), QPointF(room.right(), key_top - 2))
    frame = _paint_axes(painter, chart, line, theme)
    _paint_curve(painter, frame, line, colour, theme)
    _paint_points(painter, frame, line, colour, theme)
    painter.restore()


def _write(
    painter: QPainter,
    box: QRectF,
    text: str,
    side: Qt.AlignmentFlag = _Align.AlignHCenter,
    *,
    strong: bool = False,
) -> None:
    painter.setFont(font(11 if strong else 10, strong=strong))
    flags = side | _Align.AlignVCenter | _Align.AlignAbsolute | Qt.TextFlag.TextDontClip
    painter.drawText(box, flags, text)


def _width(text: str) -> float:
    return QFontMetricsF(font(10)).horizontalAdvance(text)


def _bound_pen(theme: Theme) -> QPen:
    return QPen(faded(theme.ink, 0.7), 1, Qt.PenStyle.DashLine)


def _paint_key(
    painter: QPainter, room: QRectF, line: LineSlice, colour: QColor, theme: Theme
) -> float:
    """Along the bottom, in two rows if one is too short. Returns its top."""
    outcome = tr("no lower point was found")
    if line.accepted is not None:
        outcome = tr("accepted t = {length}", length=number(line.trials[line.accepted, 0], 3))
    bound = tr("sufficient decrease")
    wraps = line.bound is not None and _width(outcome) + _width(bound) + 42 > room.width()
    row = QRectF(room.left(), room.bottom() - ROW * (1 + wraps), room.width(), ROW)
    top = row.top()
    if line.accepted is not None:
        draw_trial(painter, QPointF(row.left() + 5, row.center().y()), colour, theme, accepted=True)
    painter.setPen(QColor(theme.ink))
    _write(
        painter, row.adjusted(14 * (line.accepted is not None), 0, 0, 0), outcome, _Align.AlignLeft
    )
    if line.bound is not None:
        row.translate(*((0, ROW) if wraps else (room.width() - _width(bound) - 20, 0)))
        _write(painter, row.adjusted(20, 0, 0, 0), bound, _Align.AlignLeft)
        painter.setPen(_bound_pen(theme))
        start = QPointF(row.left(), row.center().y())
        painter.drawLine(start, start + QPointF(16, 0))
    return top


def _paint_axes(painter: QPainter, chart: QRectF, line: LineSlice, theme: Theme) -> Frame:
    heights, spacing = round_ticks(*line.window[1], 4)
    labels = [tick_label(height, spacing) for height in heights]
    rect = chart.adjusted(max(map(_width, labels), default=0) + 5, 0, -10, -ROW)
    frame = Frame(rect, line.window)
    for height, label in zip(heights, labels, strict=True):
        y = float(frame.to_pixels(np.array([0, height]))[1])
        painter.setPen(QPen(QColor(theme.border), 1))
        painter.drawLine(QPointF(rect.left(), y), QPointF(rect.right(), y))
        painter.setPen(QColor(theme.muted))
        _write(painter, QRectF(rect.left() - 5, y, 0, 0), label, _Align.AlignRight)
    painter.setPen(QPen(QColor(theme.muted), 1))
    painter.drawPolyline([rect.topLeft(), rect.bottomLeft(), rect.bottomRight()])
    _write(painter, QRectF(rect.right() + 5, rect.bottom(), 0, 0), "t", _Align.AlignLeft)
    end = line.window[0][1]
    lengths, spacing = round_ticks(0, end, min(5, rect.width() / (_width(number(end, 2)) + 8)))
    for length in lengths:
        x = float(frame.to_pixels(np.array([length, line.window[1][0]]))[0])
        painter.drawLine(QPointF(x, rect.bottom()), QPointF(x, rect.bottom() + 2))
        label = tick_label(length, spacing)
        x = min(x, chart.right() - _width(label) / 2)
        _write(painter, QRectF(x, rect.bottom() + 2, 0, ROW - 2), label)
    return frame


def _paint_curve(
    painter: QPainter, frame: Frame, line: LineSlice, colour: QColor, theme: Theme
) -> None:
    rect, pixels = frame.rect, frame.to_pixels(line.curve)
    painter.save()
    painter.setClipRect(rect, Qt.ClipOperation.IntersectClip)
    pixels[:, 1] = pixels[:, 1].clip(rect.top() - 500, rect.bottom() + 500)
    # Neither a gap in the domain nor the jump across a pole is part of the curve.
    breaks = np.flatnonzero(~(abs(np.diff(pixels[:, 1])) < 500 + rect.height())) + 1
    for piece in np.split(pixels, breaks):
        if len(piece) > 1:
            marks.fill_under(painter, piece, rect.bottom(), faded(colour, 0.1))
            painter.setPen(QPen(colour, 1.8))
            painter.drawPolyline(arrayToQPolygonF(*piece.T))
    if line.bound is not None and np.isfinite(line.bound).all():
        painter.setPen(_bound_pen(theme))
        painter.drawLine(*map(marks.point, frame.to_pixels(line.bound).clip(-1e4, 1e4)))
    painter.restore()


def _paint_points(
    painter: QPainter, frame: Frame, line: LineSlice, colour: QColor, theme: Theme
) -> None:
    """Trials that lie off the chart are listed at its edge, with an arrow that points to them."""
    rect, (lengths, heights) = frame.rect, line.trials.T
    beyond = lengths > line.window[0][1]
    above = ~beyond & ~(heights <= line.window[1][1])  # or outside the domain
    pixels = np.clip(frame.to_pixels(line.trials), *corners(rect))
    avoid: list[QRectF] = []
    for chosen, form in ((above, "↑ {}"), (beyond, "{} →")):
        if chosen.any():
            text = form.format(numbered(np.flatnonzero(chosen).tolist()))
            at = rect.bottomRight()
            if chosen is above:
                at = QPointF(
                    rect.left() + rect.width() * lengths[above].min() / line.window[0][1], 0
                )
            avoid.append(marks.label_box(text, font(10), at, rect.adjusted(1, 0, 0, -1)))
            marks.draw_label(painter, avoid[-1], text, font(10), QColor(theme.ink), theme)
    room = rect.adjusted(0, -5, 10, 0)
    paint_trials(painter, pixels, ~(beyond | above), line.accepted, room, avoid, colour, theme)
