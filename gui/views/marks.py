"""The marks that every view draws alike: a run's marker, arrows, labels."""

from functools import cache

import numpy as np
from pyqtgraph.functions import arrayToQPolygonF
from pyqtgraph.Qt.internals import PrimitiveArray
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPainterPath, QPen, QPolygonF

from core.engines.job import Array
from core.scene.model import Run, Scene
from gui.text import tr
from gui.theme import Theme, faded

# Corners, first corner's angle, and the size that gives each shape the same visual weight.
_SHAPES = ((40, 0, 1.0), (3, -90, 1.35), (4, 45, 1.25), (4, 0, 1.3), (3, 90, 1.35))


def point(pixel: Array) -> QPointF:
    return QPointF(float(pixel[0]), float(pixel[1]))


def run_title(scene: Scene, run: Run) -> str:
    """The rule's name, numbered when the scene has it more than once."""
    twins = [other.style for other in scene.runs if other.optimizer == run.optimizer]
    title = tr(run.rule.title)
    return f"{title} {twins.index(run.style) + 1}" if len(twins) > 1 else title


@cache
def marker_shape(style: int, radius: float) -> QPolygonF:
    count, first, size = _SHAPES[style % len(_SHAPES)]
    angles = np.radians(first + np.arange(count) * 360 / count)
    return QPolygonF([QPointF(np.cos(a), np.sin(a)) * (radius * size) for a in angles])


def _outline(painter: QPainter, fill: QColor, theme: Theme) -> None:
    painter.setPen(QPen(QColor(theme.paper), 1.5, j=Qt.PenJoinStyle.RoundJoin))
    painter.setBrush(fill)


def draw_marker(
    painter: QPainter, at: QPointF, style: int, theme: Theme, radius: float = 6
) -> None:
    _outline(painter, theme.run_colour(style), theme)
    painter.drawPolygon(marker_shape(style, radius).translated(at))


def draw_arrowhead(
    painter: QPainter, tip: QPointF, angle: float, colour: QColor, theme: Theme
) -> None:
    painter.save()
    painter.translate(tip)
    painter.rotate(angle)
    _outline(painter, colour, theme)
    painter.drawPolygon([QPointF(0, 0), QPointF(-19, -9), QPointF(-14, 0), QPointF(-19, 9)])
    painter.restore()


def draw_start(painter: QPainter, at: QPointF, theme: Theme, *, lit: bool = False) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(faded(theme.ink, 0.2 if lit else 0.09))
    painter.drawEllipse(at, 12, 12)
    painter.setPen(QPen(QColor(theme.ink), 1.6))
    painter.setBrush(QColor(theme.paper))
    painter.drawEllipse(at, 4.5, 4.5)


def draw_minimum(painter: QPainter, at: QPointF, theme: Theme, *, lowest: bool) -> None:
    size = 5 if lowest else 2.5
    painter.setPen(QPen(faded(theme.ink, 0.85 if lowest else 0.45), 1.3))
    painter.drawLine(at - QPointF(size, 0), at + QPointF(size, 0))
    painter.drawLine(at - QPointF(0, size), at + QPointF(0, size))


def draw_lines(painter: QPainter, lines: Array, colour: QColor, width: float) -> None:
    """Separate square-ended lines, which Qt fills many times faster than one joined path."""
    if len(lines):
        array = PrimitiveArray(QLineF, 4)
        array.resize(len(lines))
        array.ndarray()[:] = lines
        cap = Qt.PenCapStyle.SquareCap if colour.alpha() == 255 else Qt.PenCapStyle.FlatCap
        painter.setPen(QPen(colour, width, c=cap))
        painter.drawLines(*array.drawargs())


def draw_dots(painter: QPainter, points: Array, colour: QColor, radius: float) -> None:
    painter.setPen(QPen(colour, 2 * radius, c=Qt.PenCapStyle.RoundCap))
    painter.drawPoints(arrayToQPolygonF(*points.T))


def label_box(text: str, font: QFont, centre: QPointF, within: QRectF | None = None) -> QRectF:
    metrics = QFontMetricsF(font)
    box = QRectF(0, 0, metrics.horizontalAdvance(text) + 8, metrics.height() + 2)
    box.moveCenter(centre)
    if within:
        box.moveLeft(max(within.left(), min(box.left(), within.right() - box.width())))
        box.moveTop(max(within.top(), min(box.top(), within.bottom() - box.height())))
    return box


def draw_label(
    painter: QPainter, box: QRectF, text: str, font: QFont, colour: QColor, theme: Theme
) -> None:
    backing = QPainterPath()
    backing.addRoundedRect(box, 4, 4)
    painter.fillPath(backing, faded(theme.paper, 0.72))
    painter.setFont(font)
    painter.setPen(colour)
    painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)
