"""The map's colour bar and its key, in the margin to its right."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from core.errors import translatable
from core.experiments.colouring import ramp
from gui.text import number, tr
from gui.theme import Theme, font
from gui.views import marks
from gui.views.geometry import Frame

WIDTH = 84
LINE = 14
_KINDS = {
    "unfinished": translatable("unfinished"),
    "diverged": translatable("diverged"),
    "cycling": translatable("cycling"),
    "undefined": translatable("undefined"),
}


def paint_legend(
    painter: QPainter,
    beside: QRectF,
    ticks: list[tuple[float, float]],
    present: set[str],
    theme: Theme,
) -> None:
    kinds = [kind for kind in _KINDS if kind in present]
    left, unit = beside.right() + 7, ((0.0, 1.0), (0.0, 1.0))
    bar = QRectF(
        left, beside.top() + 5, 9, min(220, max(20, beside.height() - 10 - LINE * len(kinds)))
    )
    painter.setFont(font(10))
    painter.setPen(QColor(theme.muted))

    def write(text: str, y: float) -> None:
        painter.drawText(
            QRectF(left + 13, y - LINE / 2, WIDTH, LINE), Qt.AlignmentFlag.AlignVCenter, text
        )

    marks.draw_cells(
        painter,
        Frame(bar, unit),
        unit,
        ramp(theme.map.arrived, np.linspace(0, 1, 64)[None]),
        smooth=True,
    )
    for share, value in ticks:
        write(number(value, 3), bar.bottom() - share * bar.height())
    for row, kind in enumerate(kinds):
        y, colour = bar.bottom() + LINE * (row + 1.1), getattr(theme.map, kind)
        painter.fillRect(
            QRectF(QPointF(left, y - 4.5), QPointF(left + 9, y + 4.5)),
            QColor(colour if isinstance(colour, str) else colour[0]),
        )
        write(tr(_KINDS[kind]), y)
