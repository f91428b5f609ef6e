"""Keeps the window in the theme that its user, the system and the projector call for."""

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QApplication, QWidget

from gui.platform.settings import recall_choice, remember
from gui.state.session import Session
from gui.style.theme import PROJECTOR, THEMES
from gui.teaching.presenting import Presenter


class Appearance(QObject):
    def __init__(self, window: QWidget, session: Session, presenter: Presenter) -> None:
        super().__init__(window)
        self._window, self._session, self._presenter = window, session, presenter
        self.chosen = recall_choice("theme", THEMES) or "system"
        self._apply()
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._apply)
        presenter.changed.connect(self._apply)

    def choose(self, name: str) -> None:
        self.chosen = name
        remember("theme", name)
        self._apply()

    def _apply(self) -> None:
        dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
        theme = THEMES.get(self.chosen, THEMES["dark" if dark else "light"])
        theme = PROJECTOR if self._presenter.audience else theme
        QApplication.setPalette(theme.palette())
        self._window.setPalette(theme.palette())
        self._window.setStyleSheet(theme.style_sheet())
        self._session.set_theme(theme)
