"""For figures that ride on a run's marker: their size, and the labels at their tips."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter

from core.arrays import Array
from gui.style.theme import Theme, faded, font
from gui.views import marks


def spoke_length(rect: QRectF) -> float:
    return min(max(0.14 * min(rect.width(), rect.height()), 24), 64)


def label_spoke(
    painter: QPainter,
    rect: QRectF,
    centre: Array,
    spoke: Array,
    text: str,
    colour: QColor,
    theme: Theme,
) -> None:
    """Just beyond its tip, or beyond the opposite tip if that one is out of view."""
    size = marks.label_box(text, font(12), QPointF()).size()
    clearance = np.array([size.width(), size.height()]) / 2 + 3
    with np.errstate(divide="ignore"):
        offset = spoke * (1 + (clearance / abs(spoke)).min())
    if not rect.contains(marks.point(centre + offset)):
        offset = -offset
    box = marks.label_box(text, font(12), marks.point(centre + offset), rect)
    marks.draw_backing(painter, box, faded(theme.paper, 0.8))  # it passes over the runs' labels
    marks.draw_label(painter, box, text, font(12), colour, theme)
