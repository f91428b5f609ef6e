"""A slider's track and thumb. It jumps to a click, and leaves the wheel to the sidebar."""

from typing import NamedTuple

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPalette,
    QPen,
    QWheelEvent,
)
from PySide6.QtWidgets import QApplication, QSlider

from gui.style.theme import faded

RESOLUTION = 100_000
INSET = 9
_NOTCHES = {
    Qt.Key.Key_Left: -1,
    Qt.Key.Key_Down: -1,
    Qt.Key.Key_Right: 1,
    Qt.Key.Key_Up: 1,
    Qt.Key.Key_PageDown: -10,
    Qt.Key.Key_PageUp: 10,
}


class SliderMarks(NamedTuple):
    """Theory's landmarks, as shares of the track."""

    unstable: tuple[tuple[float, float], ...] = ()
    critical: tuple[float, ...] = ()
    best: float | None = None


class SliderTrack(QSlider):
    dragged = Signal(float)
    nudged = Signal(int)

    def __init__(self, name: str, zoom: float = 1) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self._zoom = zoom
        self.colour: QColor | None = None
        self.ticks: list[float] = []
        self.signs = SliderMarks()
        self.setRange(0, RESOLUTION)
        self.setAccessibleName(name)
        self.setFixedHeight(round(22 * zoom))
        self.setMinimumWidth(70)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setLayoutDirection(Qt.LayoutDirection.LeftToRight)
        self.actionTriggered.connect(self._moved_by_action)

    def _moved_by_action(self) -> None:
        self.dragged.emit(self.sliderPosition() / RESOLUTION)

    def show_share(self, share: float) -> None:
        self.setValue(round(min(max(share, 0), 1) * RESOLUTION))

    @property
    def _length(self) -> float:
        return self.width() / self._zoom - 2 * INSET

    def point_at(self, share: float) -> QPointF:
        return QPointF(INSET + share * self._length, self.height() / self._zoom / 2)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.setSliderDown(True)
            # Taking hold of the thumb must not round an exact value.
            if (
                abs(
                    event.position().x() / self._zoom - self.point_at(self.value() / RESOLUTION).x()
                )
                > 7
            ):
                self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.isSliderDown():
            share = (event.position().x() / self._zoom - INSET) / self._length
            self.dragged.emit(min(max(share, 0), 1))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.setSliderDown(False)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()

    def event(self, event: QEvent) -> bool:
        # With the focus here, arrow keys are nudges and not the window's shortcuts.
        if (
            isinstance(event, QKeyEvent)
            and event.type() == QEvent.Type.ShortcutOverride
            and abs(_NOTCHES.get(Qt.Key(event.key()), 0)) == 1
        ):
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _NOTCHES:
            coarse = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
            self.nudged.emit(_NOTCHES[Qt.Key(event.key())] * (10 if coarse else 1))
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self.paint_on(painter)

    def paint_on(self, painter: QPainter) -> None:
        palette = QApplication.palette()
        colour = self.colour or palette.color(QPalette.ColorRole.Highlight)
        muted = palette.color(QPalette.ColorRole.PlaceholderText)
        thumb = self.point_at(self.value() / RESOLUTION)
        painter.scale(self._zoom, self._zoom)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        self._paint_signs(painter, palette)
        painter.setPen(QPen(faded(muted, 0.45), 1))
        for share in self.ticks:
            tick = QPointF(round(self.point_at(share).x()) + 0.5, thumb.y())
            painter.drawLine(tick + QPointF(0, 4), tick + QPointF(0, 7))
        for ink, end in ((faded(muted, 0.25), self.point_at(1)), (colour, thumb)):
            painter.setPen(QPen(ink, 3, c=Qt.PenCapStyle.RoundCap))
            painter.drawLine(self.point_at(0), end)
        if self.hasFocus():
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(faded(colour, 0.25))
            painter.drawEllipse(thumb, 9, 9)
        painter.setPen(QPen(colour, 2))
        painter.setBrush(palette.color(QPalette.ColorRole.Base))
        painter.drawEllipse(thumb, 5.5, 5.5)

    def _paint_signs(self, painter: QPainter, palette: QPalette) -> None:
        ink, alarm = (
            palette.color(role)
            for role in (QPalette.ColorRole.WindowText, QPalette.ColorRole.BrightText)
        )
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(faded(alarm, 0.2))
        for first, last in self.signs.unstable:
            painter.drawRoundedRect(
                QRectF(
                    self.point_at(first) - QPointF(0, 4.5), self.point_at(last) + QPointF(0, 4.5)
                ),
                2,
                2,
            )
        painter.setBrush(ink)
        if self.signs.best is not None:
            tip = self.point_at(self.signs.best) - QPointF(0, 5)
            painter.drawPolygon([tip, tip + QPointF(-3.5, -5), tip + QPointF(3.5, -5)])
        painter.setPen(QPen(faded(ink, 0.7), 1))
        for share in self.signs.critical:
            painter.drawLine(
                self.point_at(share) - QPointF(0, 3), self.point_at(share) - QPointF(0, 8)
            )
