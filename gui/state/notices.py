"""What the window has to say that can wait: no dialog interrupts a lecture for it."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

from PySide6.QtCore import QObject, Signal

Buttons: TypeAlias = dict[str, Callable[[], object]]  # by their untranslated titles


class Notice(NamedTuple):
    """Its words are translated when they are shown, since the language may change meanwhile."""

    text: Callable[[], str]
    buttons: Buttons


class Notices(QObject):
    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.standing: dict[str, Notice] = {}

    def post(self, topic: str, notice: Notice) -> None:
        self.standing[topic] = notice
        self.changed.emit()

    def withdraw(self, topic: str) -> None:
        if self.standing.pop(topic, None):
            self.changed.emit()
