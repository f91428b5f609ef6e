"""A pyqtgraph plot whose still parts are painted once and kept."""

import math
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import (
    QColor,
    QFontMetrics,
    QImage,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QResizeEvent,
)
from PySide6.QtWidgets import QGraphicsView

from gui.i18n.text import tick_label
from gui.state.scheduler import scheduler
from gui.state.session import Session
from gui.style.theme import font
from gui.views import marks
from gui.views.figure_painter import FigurePainter
from gui.views.geometry import SLIP, Frame
from gui.views.notes import Notes
from gui.widgets.for_audience import is_for_audience


class PlotAxis(pg.AxisItem):  # type: ignore[misc]
    def __init__(self, orientation: str) -> None:
        super().__init__(orientation, maxTickLength=4)
        self.setStyle(tickFont=font(11), maxTickLevel=0, tickTextOffset=4, tickAlpha=255)
        self.counts = False  # whether only whole numbers mean anything
        self.chosen: list[tuple[float, str]] | None = None  # the ticks, if the view sets them
        self.setTickDensity(1.5)
        self.setStyle(hideOverlappingLabels=12)

    def setTicks(self, ticks: list[list[tuple[float, str]]] | None) -> None:
        self.chosen = ticks[0] if ticks else None
        super().setTicks(ticks)

    def tickSpacing(self, low: float, high: float, size: float) -> list[tuple[float, float]]:
        levels = super().tickSpacing(low, high, size)
        step, offset = levels[0]
        step = math.ceil(step) if self.counts else step
        while self.orientation == "bottom" and step < high - low:  # until long labels fit
            label = QFontMetrics(font(11)).horizontalAdvance(tick_label(max(-low, high), step))
            if step / (high - low) * size > label + 12:
                break
            step *= 2.5 if f"{step:e}"[0] == "2" else 2
        return [(step, offset)]

    def generateDrawSpecs(self, painter: QPainter) -> Any:
        """Leaves out a label that the widget's top edge would cut."""
        if specs := super().generateDrawSpecs(painter):
            specs[2][:] = [s for s in specs[2] if self.mapToScene(s[0].center()).y() >= 5]
        return specs

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        return [tick_label(value, spacing) for value in values]


class Plot(pg.PlotWidget):  # type: ignore[misc]
    """Subclasses paint in pixels: `paint_still` when invalidated, `paint_live` on every frame."""

    def __init__(self, session: Session, name: str) -> None:
        self.zoom = 1.0  # widget pixels for each of the pixels that subclasses paint in
        self.direct = False  # painting without cached layers, for export
        self.has_axes = True  # a figure draws its own
        self.pressed_at = QPointF()
        self._redraw_due = False
        self._still: QImage | None = None
        self._still_frame: object = None
        axes = {side: PlotAxis(side) for side in ("left", "bottom")}
        super().__init__(axisItems=axes, enableMenu=False, background=None)
        self.session = session
        self.axes = axes
        self.box: Any = self.plotItem.getViewBox()
        self.setAccessibleName(name)
        self.setLayoutDirection(Qt.LayoutDirection.LeftToRight)
        self.setAcceptDrops(False)  # drops belong to the window
        self.setMinimumSize(160, 110)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.plotItem.hideButtons()
        self.plotItem.setLayoutDirection(Qt.LayoutDirection.LeftToRight)
        self.plotItem.layout.setContentsMargins(0, 2, 6, 0)
        self.box.disableAutoRange()
        axes["left"].setWidth(42)
        axes["bottom"].setHeight(22)
        session.theme_changed.connect(self.restyle)
        scheduler().gathered.connect(self._redraw_if_due)
        self.restyle()

    def set_zoom(self, zoom: float) -> None:
        if zoom != self.zoom:
            self.zoom = zoom
            self.resizeEvent(None)

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        self.autoPixelRange = False
        self.range = QRectF(0, 0, self.width() / self.zoom, self.height() / self.zoom)
        super().resizeEvent(event)

    def at(self, event: QMouseEvent) -> QPointF:
        return event.position() / self.zoom

    def is_click(self, release: QMouseEvent) -> bool:
        """Of the left button, with the pointer all but still since it was pressed."""
        moved = (self.at(release) - self.pressed_at).manhattanLength()
        return release.button() == Qt.MouseButton.LeftButton and moved < SLIP

    def restyle(self) -> None:
        theme = self.session.theme
        for axis in self.axes.values():
            axis.setPen(QPen(QColor(theme.border), 1))
            axis.setTextPen(QColor(theme.muted))
        self.invalidate()

    def fit_left_axis(self, labels: list[str]) -> None:
        widest = max((QFontMetrics(font(11)).horizontalAdvance(text) for text in labels), default=0)
        width = max(42, -(-(widest + 12) // 14) * 14)
        if width != self.axes["left"].fixedWidth:
            self.axes["left"].setWidth(width)

    def fit_left_axis_to(self, frame: Frame) -> None:
        """For its own ticks. pyqtgraph leaves out a label that is too wide."""
        low, high = frame.window[1]
        self.fit_left_axis(
            [tick_label(end, 10 ** math.ceil(math.log10(high - low))) for end in (low, high)]
        )

    @property
    def frame(self) -> Frame:
        rect = self.box.mapRectToScene(self.box.rect())
        return Frame(rect, tuple((float(low), float(high)) for low, high in self.box.viewRange()))

    def invalidate(self, *, reframe: bool = False) -> None:
        self._still = None
        if reframe:
            self._still_frame = None
        self.redraw()

    def redraw(self) -> None:
        self._redraw_due = scheduler().is_gathering
        if not self._redraw_due:
            self.viewport().update()

    def _redraw_if_due(self) -> None:
        if self._redraw_due:
            self.redraw()

    def blank_layer(self) -> QImage:
        ratio = self.devicePixelRatioF()
        layer = QImage(self.viewport().size() * ratio, QImage.Format.Format_ARGB32_Premultiplied)
        layer.setDevicePixelRatio(ratio * self.zoom)
        layer.fill(0)
        return layer

    def painter_on(self, target: Any, frame: Frame) -> QPainter:
        painter = QPainter(target)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setLayoutDirection(Qt.LayoutDirection.LayoutDirectionAuto)
        if target is self.viewport():
            painter.scale(self.zoom, self.zoom)
        painter.setClipRect(frame.rect.toRect())
        return painter

    def paint_axis_names(self, painter: QPainter, frame: Frame, across: str, upward: str) -> None:
        if isinstance(painter, FigurePainter):
            painter.annotations.across, painter.annotations.upward = across, upward
            return
        theme, rect = self.session.theme, frame.rect
        for text, corner in ((across, rect.bottomRight()), (upward, rect.topLeft())):
            if text:
                room = rect.adjusted(3, 3, -3, -3)
                marks.draw_text(painter, text, font(12), theme.muted, theme, corner, room)

    def status(self, message: str) -> list[str]:
        """A note on the app's own work or failure, which an audience is spared."""
        return [] if is_for_audience(self) else [message]

    def paint_notes(
        self, painter: QPainter, frame: Frame, notes: list[str], lift: float = 0
    ) -> None:
        Notes.within(frame.rect, notes, lift).paint(painter, self.session.theme)

    def reframe(self, frame: Frame) -> None:
        """Called before painting when the size, the range or the pixel ratio has changed."""

    def refresh(self, frame: Frame) -> None:
        """Called before each frame, to ask for what depends on the playhead."""

    def paint_still(self, painter: QPainter, frame: Frame) -> None:
        """What lies under the axes."""

    def paint_live(self, painter: QPainter, frame: Frame) -> None:
        """What moves."""

    def _current_frame(self) -> Frame | None:
        ratio = self.devicePixelRatioF() * self.zoom
        for _ in range(2):  # its labels may widen an axis, which moves the frame once more
            self.plotItem.layout.activate()
            self.scene().prepareForPaint()
            frame = self.frame
            if frame.rect.width() < 2 or frame.rect.height() < 2:
                return None
            if (frame, ratio) == self._still_frame:
                break
            self._still, self._still_frame = None, (frame, ratio)
            self.reframe(frame)
        return frame

    @np.errstate(all="ignore")  # a diverged run overflows in any sum, and is then clipped away
    def paintEvent(self, event: QPaintEvent) -> None:
        frame = self._current_frame()
        if frame is None:  # no room; but the viewport is opaque, and would keep its old pixels
            with QPainter(self.viewport()) as painter:
                painter.fillRect(event.rect(), QColor(self.session.theme.paper))
            return
        self.refresh(frame)
        still = self._still
        if still is None:
            self._still = still = self.blank_layer()
            still.reinterpretAsFormat(QImage.Format.Format_RGB32)
            still.fill(QColor(self.session.theme.paper))
            with self.painter_on(still, frame) as painter:
                self._paint_background(painter, frame)
        with self.painter_on(self.viewport(), frame) as painter:
            painter.setClipping(False)
            painter.drawImage(0, 0, still)
            painter.setClipping(True)
            self.paint_live(painter, frame)

    def _paint_background(self, painter: QPainter, frame: Frame) -> None:
        painter.save()  # pyqtgraph's axes would inherit the brush
        self.paint_still(painter, frame)
        painter.restore()
        painter.setClipping(False)
        whole = self.viewport().rect()
        QGraphicsView.render(
            self, painter, QRectF(QPointF(), QSizeF(whole.size()) / self.zoom), whole
        )

    @np.errstate(all="ignore")
    def prepare(self) -> None:
        """Asks for all that a picture needs, as painting on the screen would."""
        if frame := self._current_frame():
            self.refresh(frame)

    @np.errstate(all="ignore")
    def paint_on(self, painter: QPainter) -> None:
        """Stroke by stroke, so that a vector device gets vectors."""
        if frame := self._current_frame():
            self.direct = True
            painter.setLayoutDirection(Qt.LayoutDirection.LayoutDirectionAuto)
            for paint in (self._paint_background, self.paint_live):
                painter.setClipRect(frame.rect)
                paint(painter, frame)
            self.direct = False

    def strip_axes(self) -> None:
        self.has_axes = False
        for side in self.axes:
            self.plotItem.hideAxis(side)
        self.plotItem.layout.setContentsMargins(0, 0, 0, 0)

    @np.errstate(all="ignore")
    def paint_figure(self, painter: FigurePainter, frame: Frame) -> None:
        """All that lies between the axes."""
        self.direct = True
        for paint in (self.paint_still, self.paint_live):
            painter.save()
            painter.setClipRect(frame.rect)
            paint(painter, frame)
            painter.restore()
        self.direct = False
