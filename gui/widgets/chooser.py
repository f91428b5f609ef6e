"""A small button that shows the present choice, and offers the others in a menu."""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import QSize, Qt, Signal, SignalInstance
from PySide6.QtWidgets import QMenu, QSizePolicy, QToolButton


class Choice(NamedTuple):
    title: str
    chosen: bool | None  # None for a plain command
    choose: Callable[[], object]


def fill_menu(menu: QMenu, choices: list[Choice]) -> None:
    for choice in choices:
        action = menu.addAction(choice.title.replace("&", "&&"), choice.choose)
        action.setCheckable(choice.chosen is not None)
        action.setChecked(bool(choice.chosen))


class Chooser(QToolButton):
    retitled = Signal()

    def __init__(
        self,
        choices: Callable[[], list[Choice]],
        tip: str,
        changed: SignalInstance,
        title: str = "",
    ) -> None:
        super().__init__(popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
        self._choices, self._title = choices, title
        self.setProperty("role", "chooser")
        self.setToolTip(tip)
        self.setAccessibleName(tip)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Fixed)
        self.setMenu(menu := QMenu(self))
        menu.aboutToShow.connect(self._fill)
        changed.connect(self._retitle)
        self._retitle()

    def minimumSizeHint(self) -> QSize:
        return QSize(28, self.sizeHint().height())

    def _fill(self) -> None:
        for submenu in self.menu().findChildren(QMenu):
            submenu.deleteLater()  # `clear` would keep it, unseen
        self.menu().clear()
        fill_menu(self.menu(), self._choices())

    def _retitle(self) -> None:
        title = self._title or next((c.title for c in self._choices() if c.chosen), "")
        if (text := f"{title} ˅") != self.text():
            self.setText(text)
            self.retitled.emit()
