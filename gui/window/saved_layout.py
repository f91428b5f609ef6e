"""Remembers the window's place, the views that are shown and the sizes of their panels."""

import msgspec
from PySide6.QtCore import QByteArray, QObject, QSize, Qt, Signal
from PySide6.QtWidgets import QWidget

from core.scene.model import View
from gui.panels.view_area import Splits
from gui.platform.settings import recall, remember
from gui.state.session import Session
from gui.views.catalogue import VIEWS

USUAL_SIZE = QSize(1600, 960)
FRAME = QSize(16, 48)  # room for the title bar, whose size is not known before the window shows


class _Remembered(msgspec.Struct):
    geometry: bytes = b""
    panels: list[str] = []
    splits: Splits = {}


class SavedLayout(QObject):
    splits_changed = Signal()

    def __init__(self, window: QWidget, session: Session) -> None:
        super().__init__(window)
        self._window, self._session = window, session
        self.splits: Splits = {}
        self._own_panels, self._in_lesson = session.scene.view.panels, False
        session.document.changed.connect(self._keep_own_panels)
        session.lesson_state.changed.connect(self._keep_own_panels)
        window.resize(self._usual_size())

    def _keep_own_panels(self) -> None:
        """A slide's views are the lesson's choice, and go when it does."""
        was_in_lesson, self._in_lesson = (
            self._in_lesson,
            self._session.lesson_state.lesson is not None,
        )
        if was_in_lesson and not self._in_lesson:
            self._session.document.look(panels=self._own_panels, enlarged="")
        elif not self._in_lesson:
            self._own_panels = self._session.scene.view.panels

    def _usual_size(self) -> QSize:
        return (self._window.screen().availableSize() - FRAME).boundedTo(USUAL_SIZE)

    def restore(self, *, panels: bool) -> None:
        """A scene from a file has panels of its own."""
        remembered = recall("layout", _Remembered)
        if not self._window.restoreGeometry(QByteArray(remembered.geometry)):
            self._place()
        self.splits.update(remembered.splits)
        self.splits_changed.emit()
        known = tuple(name for name in VIEWS if name in remembered.panels)
        self._own_panels = known or View().panels
        if panels and known:
            self._session.document.look(panels=known)

    def save(self) -> None:
        geometry = bytes(self._window.saveGeometry().data())
        remember("layout", _Remembered(geometry, list(self._own_panels), self.splits))

    def reset(self) -> None:
        slide = self._session.lesson_state.slide
        usual = slide.scene.view if slide else View()
        self.splits.clear()
        self.splits_changed.emit()
        self._session.document.look(panels=usual.panels, enlarged=usual.enlarged)
        self._place()

    def _place(self) -> None:
        window, size = self._window, self._usual_size()
        window.setWindowState(Qt.WindowState.WindowNoState)
        window.resize(size)
        if size != USUAL_SIZE:
            window.setWindowState(Qt.WindowState.WindowMaximized)
