"""While paused: the next step as arrows, and its rule with the numbers in it."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QPainter, QPen
from PySide6.QtSvg import QSvgRenderer

from core.analysis.runs.anatomy import Anatomy
from core.arrays import Array
from core.cancel import CancelToken
from gui.i18n.text import tr
from gui.state.scheduler import Priority
from gui.state.task_slot import TaskSlot
from gui.style.theme import faded, font
from gui.views import marks
from gui.views.anatomy import TERM_TITLES, paused_step, rule_in_numbers, term_colour
from gui.views.geometry import Frame, corners, inside
from gui.views.overlays.overlay import Overlay
from gui.widgets.typeset import TYPESETTING, typeset_svg

PAD = 6
ARROW_GAP = 9  # pixels between the arrows of one weight, which would otherwise lie on each other


class AnatomyOverlay(Overlay):
    anatomy: Anatomy | None = None
    typeset: tuple[tuple[str, ...], list[QSvgRenderer]] | None = None
    latex: tuple[str, ...] = ()
    _card: QRectF | None = None
    _occupied: tuple[QRectF, ...] = ()

    def make_slot(self) -> TaskSlot:
        """Typesetting takes several frames' time, so a drag goes first."""
        return TaskSlot(self, Priority.DETAILS, lane=TYPESETTING, after_drags=True)

    def refresh(self, frame: Frame) -> None:
        self.anatomy, theme = paused_step(self.session), self.session.theme
        if self.anatomy is None:
            self.slot.cancel()
            return
        self.latex = latex = rule_in_numbers(self.anatomy, theme)

        def receive(sources: list[str]) -> None:
            self.typeset = latex, [QSvgRenderer(source.encode()) for source in sources]
            self.plot.redraw()

        def typeset(token: CancelToken) -> list[str]:
            return [typeset_svg(line, 15, theme.ink) for line in latex]

        self.slot.submit(typeset, receive, (latex, theme))

    def cards(self) -> list[QRectF]:
        return [self._card] if self._card else []

    def occupied(self) -> list[QRectF]:
        return list(self._occupied)

    def paint_top(self, painter: QPainter, frame: Frame) -> None:
        self._card, self._occupied = None, ()
        anatomy, theme = self.anatomy, self.session.theme
        if anatomy is None:
            return
        points = [frame.to_pixels(self.plot.start_point()), *self.plot.heads()]
        if self.plot.dimension == 1:  # the arrows lie level, and do not end where the step lands
            landing = np.r_[anatomy.after, self.plot.height_at(anatomy.after)]
            points.append(frame.to_pixels(landing))
        for index, (name, *ends) in enumerate(anatomy.arrows):
            if self.plot.dimension == 1:
                height = self.plot.height_at(anatomy.before)
                tail, tip = frame.to_pixels(np.array([[end[0], height] for end in ends])) - (
                    0,
                    ARROW_GAP * (len(anatomy.arrows) - index) + 4,
                )
            else:
                tail, tip = frame.to_pixels(np.array(ends))
            if inside(tail, frame.rect.adjusted(-500, -500, 500, 500)):
                marks.draw_arrow(
                    painter,
                    tail,
                    tip,
                    QColor(term_colour(name, theme)),
                    theme,
                    1.5 if name == "sum" else 2.8,
                )
                points += [tail, tip] * 2
                span = QRectF(marks.point(tail), marks.point(tip)).normalized()
                self._occupied += (span.adjusted(-8, -8, 8, 8),)
        self._paint_rule(
            painter,
            frame.rect,
            anatomy,
            np.clip(points, *corners(frame.rect.adjusted(30, 8, -8, -8))),
        )

    def _paint_rule(self, painter: QPainter, rect: QRectF, anatomy: Anatomy, points: Array) -> None:
        if self.typeset is None:
            return
        theme, (latex, lines) = self.session.theme, self.typeset
        sizes = [line.viewBoxF().size() for line in lines]
        scale = min(1, (rect.width() - 30 - 2 * PAD) / max(size.width() for size in sizes))
        keys = [
            (tr(TERM_TITLES[arrow.name]), term_colour(arrow.name, theme))
            for arrow in anatomy.arrows
        ]
        if not anatomy.arrows:
            keys.append((tr("too short to draw: zoom in"), theme.muted))
        if anatomy.magnification > 1:
            keys.append((tr("drawn {times}× as long", times=anatomy.magnification), theme.muted))
        width = min(
            rect.width() - 30, max(290, scale * max(size.width() for size in sizes) + 2 * PAD)
        )
        places, x, y = [], 0.0, 0.0
        for text, _ in keys:
            box = marks.label_box(text, font(11), QPointF())
            if x and x + box.width() > width - PAD:
                x, y = 0, y + 14
            places.append(box.translated(QPointF(x, y) - box.topLeft()))
            x += box.width() + 2
        height = scale * sum(size.height() for size in sizes) + (y + 16) * bool(keys) + 2 * PAD + 2
        card = QRectF(QPointF(rect.left() + 24, rect.top() + 5), QSizeF(width, height))
        below = QRectF(card)
        below.moveBottomLeft(rect.bottomLeft() + QPointF(5, -5 - self.plot.notes_margins[1]))
        card = min(
            card, below, key=lambda box: inside(points, box.adjusted(-10, -10, 10, 10)).sum()
        )
        self._card = card
        painter.setPen(QPen(QColor(theme.border), 1))
        painter.setBrush(faded(theme.paper, 0.93))
        painter.drawRoundedRect(card, 6, 6)
        corner = card.topLeft() + QPointF(PAD, PAD)
        painter.setOpacity(
            1 if latex == self.latex else 0.25
        )  # the last step's, until this one's is set
        for line, size in zip(lines, sizes, strict=True):
            line.render(painter, QRectF(corner, size * scale))
            corner += QPointF(0, size.height() * scale + 2)
        painter.setOpacity(1)
        painter.setFont(font(11))
        for (text, colour), place in zip(keys, places, strict=True):
            painter.setPen(QColor(colour))
            painter.drawText(
                place.translated(corner - QPointF(4, 0)), Qt.AlignmentFlag.AlignCenter, text
            )
