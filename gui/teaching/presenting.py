"""Presenting: the audience's full-screen picture and, on a second display, the lecturer's notes."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QObject, QPointF, Qt, Signal
from PySide6.QtGui import (
    QCloseEvent,
    QColor,
    QCursor,
    QEnterEvent,
    QGuiApplication,
    QKeySequence,
    QPainter,
    QPaintEvent,
    QPen,
    QPixmap,
    QResizeEvent,
    QScreen,
    QShortcut,
)
from PySide6.QtWidgets import QWidget

from core.errors import translatable
from gui.panels.view_area import ViewArea
from gui.state.session import Session
from gui.teaching.slide_bar import SlideBar
from gui.text import tr
from gui.theme import faded
from gui.widgets.parts import column, discard

if TYPE_CHECKING:
    from gui.window import Window

DESIGN_SIZE = (900, 560)  # the picture is laid out at about this size, and then magnified
POINTER = "#e4002b"
PRESENTING_KEYS = {
    "toggle_blank": (translatable("Blank the picture"), ("B", ".")),
    "toggle_pointer": (translatable("A ring around the pointer"), ("P",)),
    "close": (translatable("Stop presenting"), ("Esc",)),
}
# The window's commands that work in the audience's picture too.
_SHARED = "next previous play forward back rewind end future ghost undo redo present"


def zoom_for(width: int, height: int) -> float:
    return max(1, round(20 * min(width / DESIGN_SIZE[0], height / DESIGN_SIZE[1])) / 20)


def _ring(zoom: float, ratio: float) -> QCursor:
    """A cursor, since nothing else can be drawn over the native 3D window."""
    side = min(round(44 * zoom), int(128 / ratio))
    pixmap = QPixmap(round(side * ratio), round(side * ratio))
    pixmap.setDevicePixelRatio(ratio)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(QColor(POINTER), side / 18))
        painter.setBrush(faded(POINTER, 0.16))
        for radius in (0.45 * side, 0.03 * side):
            painter.drawEllipse(QPointF(side / 2, side / 2), radius, radius)
    return QCursor(pixmap)


class Audience(QWidget):
    closed = Signal()

    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent, Qt.WindowType.Window)
        self.setWindowTitle(tr("Descent Lab"))
        self._session = session
        self.zoom, self.blank, self.pointing = 0.0, False, True
        self._cursor_set = False
        self.views = ViewArea(session, bare=True)
        self.bar: SlideBar | None = None
        self._content = QWidget()
        self._column = column(self.views, margins=(8, 8, 8, 8), spacing=8)
        self._column.setStretch(0, 1)
        self._content.setLayout(self._column)
        self._content.setParent(self)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setFocus()  # a slider would take the arrow keys

    def resizeEvent(self, event: QResizeEvent) -> None:
        zoom = zoom_for(self.width(), self.height())
        if zoom != self.zoom:
            self.zoom = zoom
            self.views.set_zoom(zoom)
            if self.bar:
                discard(self.bar)
            self.bar = SlideBar(self._session, zoom, buttons=False)
            self._column.addWidget(self.bar)
        self._content.setGeometry(self.rect())

    def toggle_blank(self) -> None:
        self.blank = not self.blank
        self._content.setHidden(self.blank)
        self.update()

    def toggle_pointer(self) -> None:
        self.pointing = not self.pointing
        self._show_pointer(self.underMouse())

    def _show_pointer(self, inside: bool) -> None:
        if self._cursor_set:
            QGuiApplication.restoreOverrideCursor()
        self._cursor_set = inside and self.pointing
        if self._cursor_set:
            QGuiApplication.setOverrideCursor(_ring(self.zoom, self.devicePixelRatioF()))

    def enterEvent(self, event: QEnterEvent) -> None:
        self._show_pointer(True)

    def leaveEvent(self, event: QEvent) -> None:
        self._show_pointer(self.geometry().contains(QCursor.pos()) and self.isVisible())

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(
                self.rect(), QColor("black" if self.blank else self._session.theme.window)
            )

    def closeEvent(self, event: QCloseEvent) -> None:
        self._show_pointer(False)
        self.closed.emit()


class Presenter(QObject):
    changed = Signal()

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._window = window
        self.audience: Audience | None = None
        self.chosen = ""  # the display to present on; empty for another than the window's
        self.two_displays = self._had_ghosts = False
        self._shortcuts: list[QShortcut] = []
        application = QGuiApplication.instance()
        assert isinstance(application, QGuiApplication)
        application.screenAdded.connect(self.place)
        application.screenRemoved.connect(self.place, Qt.ConnectionType.QueuedConnection)

    def screens(self) -> list[QScreen]:
        return QGuiApplication.screens()

    def toggle(self) -> None:
        if self.audience:
            self.audience.close()
            return
        self.audience = audience = Audience(self._window.session, self._window)
        audience.closed.connect(self._finish)
        self._had_ghosts = self._window.session.ghosts
        self._window.session.set_ghosts(True)
        audience.addActions([self._window.commands[name] for name in _SHARED.split()])
        for method, (_, keys) in PRESENTING_KEYS.items():
            shortcut = QShortcut(audience)
            shortcut.setContext(Qt.ShortcutContext.ApplicationShortcut)
            shortcut.setKeys([QKeySequence(key) for key in keys])
            shortcut.activated.connect(getattr(audience, method))
            self._shortcuts.append(shortcut)
        self.place()

    def choose(self, name: str) -> None:
        self.chosen = name
        self.place()

    def place(self) -> None:
        """Also when a display comes or goes. The scene and the slide belong to neither window."""
        audience, window, screens = self.audience, self._window, self.screens()
        if audience is None or not screens:
            return
        own = window.screen() if window.screen() in screens else screens[0]
        others = [screen for screen in screens if screen is not own]
        stage = next(
            (screen for screen in screens if screen.name() == self.chosen), (others or screens)[0]
        )
        self.two_displays = len(screens) > 1
        if self.two_displays and stage is own:
            window.move(others[0].availableGeometry().topLeft())
        self.changed.emit()
        audience.setScreen(stage)
        audience.setGeometry(stage.geometry())
        audience.showFullScreen()
        (window if self.two_displays else audience).activateWindow()

    def _finish(self) -> None:
        while self._shortcuts:
            self._shortcuts.pop().setEnabled(False)
        if self.audience:
            self.audience.views.release()
            discard(self.audience)
        self.audience, self.two_displays = None, False
        self._window.session.set_ghosts(self._had_ghosts)
        self.changed.emit()
        self._window.activateWindow()
