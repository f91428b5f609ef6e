"""A line search's trials as numbered dots, drawn alike on the landscape and on the slice."""

from itertools import groupby

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter, QPen

from core.arrays import Array
from gui.style.theme import Theme, font
from gui.views import marks

APART = 9  # pixels; closer trials share a dot
RADIUS, ACCEPTED_RADIUS = 2.8, 4.5
_SIDES = (0, -1), (0, 1), (1, 0), (-1, 0), (1, -1), (-1, -1), (1, 1), (-1, 1)


def numbered(indices: list[int]) -> str:
    """Counting from 1, with runs joined: 2, 4–7."""
    runs = groupby(enumerate(sorted(indices)), lambda pair: pair[1] - pair[0])
    spans = [[index + 1 for _, index in run] for _, run in runs]
    texts = [f"{span[0]}–{span[-1]}" if len(span) > 1 else str(span[0]) for span in spans]
    return ", ".join(texts if len(texts) <= 3 else [texts[0], "…", texts[-1]])


def draw_trial(
    painter: QPainter, at: QPointF, colour: QColor, theme: Theme, *, accepted: bool
) -> None:
    radius = ACCEPTED_RADIUS if accepted else RADIUS
    painter.setPen(QPen(QColor(theme.ink), 1.3))
    painter.setBrush(colour if accepted else QColor(theme.paper))
    painter.drawEllipse(at, radius, radius)


def paint_trials(
    painter: QPainter,
    pixels: Array,
    shown: Array,
    accepted: int | None,
    room: QRectF,
    avoid: list[QRectF],
    colour: QColor,
    theme: Theme,
) -> list[QRectF]:
    """Returns the boxes of the dots and their numbers. A number with no room is left out."""
    groups: dict[int, list[int]] = {}
    for index in sorted(np.flatnonzero(shown).tolist(), key=lambda index: index != accepted):
        near = (first for first in groups if np.hypot(*(pixels[first] - pixels[index])) < APART)
        groups.setdefault(next(near, index), []).append(index)
    boxes = [QRectF(x - 4, y - 4, 8, 8) for x, y in pixels[list(groups)].tolist()]
    for first, indices in groups.items():
        at, text = marks.point(pixels[first]), numbered(indices)
        face = font(10, strong=first == accepted)
        draw_trial(painter, at, colour, theme, accepted=first == accepted)
        box = marks.label_box(text, face, at).adjusted(2, 1, -2, -1)
        for x, y in _SIDES:
            place = box.translated(x * (box.width() / 2 + 6), y * (box.height() / 2 + 6))
            if room.contains(place) and not any(map(place.intersects, boxes + avoid)):
                marks.draw_label(painter, place, text, face, QColor(theme.ink), theme)
                boxes.append(place)
                break
    return boxes
