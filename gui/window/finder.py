"""macOS hands a double-clicked file to the application as an event, not as an argument."""

from pathlib import Path

from PySide6.QtCore import QEvent, QObject
from PySide6.QtGui import QFileOpenEvent

from gui.window.main_window import Window


class FinderFiles(QObject):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._window = window

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent):
            self._window.tables.receive_file(Path(event.file()))
            return True
        return False
