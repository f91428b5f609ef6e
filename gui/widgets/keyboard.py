"""Tab follows the layout, and Space or Enter presses the button that it has reached."""

from collections.abc import Iterator
from itertools import pairwise

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLayout, QScrollArea, QSplitter, QToolButton, QWidget

ENTER = (Qt.Key.Key_Return, Qt.Key.Key_Enter)


def _held_by(layout: QLayout) -> list[QWidget | QLayout]:
    """Not by `itemAt`: its wrappers outlive their items, and then pass for other objects."""
    owner = layout.parentWidget()
    near = [*(owner.children() if owner else ()), *layout.children()]
    places = {layout.indexOf(part): part for part in near if isinstance(part, QWidget | QLayout)}
    return [places[index] for index in sorted(places) if index >= 0]


def tab_stops(part: QWidget | QLayout | None) -> Iterator[QWidget]:
    if isinstance(part, QLayout):
        for held in _held_by(part):
            yield from tab_stops(held)
    elif part is not None and part.isVisible():
        if part.focusPolicy() & Qt.FocusPolicy.TabFocus:
            yield part
        elif isinstance(part, QSplitter):
            for index in range(part.count()):
                yield from tab_stops(part.widget(index))
        else:
            yield from tab_stops(part.widget() if isinstance(part, QScrollArea) else part.layout())


class Keyboard(QObject):
    def chain(self, *parts: QWidget) -> None:
        """Qt's own order is that of creation, which puts a new card after all else."""
        stops = [stop for part in parts for stop in tab_stops(part)]
        for first, second in pairwise(stops):
            QWidget.setTabOrder(first, second)

    def watch(self, widget: QWidget | None) -> None:
        if isinstance(widget, QToolButton):
            widget.installEventFilter(self)

    def eventFilter(self, button: QObject, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and isinstance(button, QToolButton):
            if event.type() == QEvent.Type.ShortcutOverride and event.key() == Qt.Key.Key_Space:
                event.accept()  # elsewhere it plays and pauses
                return True
            if event.type() == QEvent.Type.KeyPress and event.key() in ENTER:
                button.showMenu() if button.menu() else button.click()
                return True
        return False
