"""Plain widgets with the roles that style.qss gives a look."""

from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QApplication,
    QBoxLayout,
    QHBoxLayout,
    QHeaderView,
    QLabel,
    QLayout,
    QLineEdit,
    QScrollArea,
    QTableWidget,
    QTableWidgetItem,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from gui.state.task_slot import close_slots

W = TypeVar("W", bound=QWidget)
L = TypeVar("L", bound=QBoxLayout)


def styled(widget: W, name: str, value: object) -> W:
    if widget.property(name) != value:
        widget.setProperty(name, value)
        widget.style().unpolish(widget)
        widget.style().polish(widget)
    return widget


def label(text: str = "", role: str = "", *, wrap: bool = False) -> QLabel:
    result = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    result.setAlignment(
        Qt.AlignmentFlag.AlignVCenter
        | Qt.AlignmentFlag.AlignAbsolute
        | (Qt.AlignmentFlag.AlignRight if result.isRightToLeft() else Qt.AlignmentFlag.AlignLeft)
    )
    result.setProperty("role", role)
    return result


def text_button(text: str, role: str, tip: str = "", *, checkable: bool = False) -> QToolButton:
    button = QToolButton(popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
    button.setText(text)
    button.setToolTip(tip)
    button.setCheckable(checkable)
    button.setProperty("role", role)
    button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    return button


def _filled(
    layout: L,
    items: tuple[QWidget | QLayout | None, ...],
    spacing: int,
    margins: tuple[int, int, int, int],
) -> L:
    layout.setSpacing(spacing)
    lead, top, trail, bottom = margins
    if QApplication.isRightToLeft():  # Qt mirrors the items, but not the margins
        lead, trail = trail, lead
    layout.setContentsMargins(lead, top, trail, bottom)
    for item in items:
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, QLayout):
            layout.addLayout(item)
        else:
            layout.addWidget(item)
    return layout


def row(
    *items: QWidget | QLayout | None,
    spacing: int = 6,
    margins: tuple[int, int, int, int] = (0, 0, 0, 0),
) -> QHBoxLayout:
    """None stands for stretch."""
    return _filled(QHBoxLayout(), items, spacing, margins)


def formula_row(*items: QWidget) -> QWidget:
    """Runs from left to right in every language."""
    holder = QWidget()
    holder.setLayoutDirection(Qt.LayoutDirection.LeftToRight)
    holder.setLayout(row(*items))
    return holder


def column(
    *items: QWidget | QLayout | None,
    spacing: int = 4,
    margins: tuple[int, int, int, int] = (0, 0, 0, 0),
) -> QVBoxLayout:
    return _filled(QVBoxLayout(), items, spacing, margins)


class SideColumn(QScrollArea):
    """A column of fixed width, which scrolls where the window is too low for it."""

    def __init__(self, width: int, content: QWidget | None = None) -> None:
        super().__init__(widgetResizable=True)
        self.setFixedWidth(width)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        if content:
            self.setWidget(content)


def text_table(titles: list[str], rows: list[list[str]]) -> QTableWidget:
    table = QTableWidget(len(rows), len(titles))
    table.setAlternatingRowColors(True)
    table.setShowGrid(False)
    table.setHorizontalHeaderLabels(titles)
    table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
    table.horizontalHeader().setMinimumSectionSize(110)
    table.horizontalHeader().setStretchLastSection(True)
    table.verticalHeader().setDefaultSectionSize(24)
    table.verticalHeader().hide()
    table.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
    table.setTabKeyNavigation(False)
    for index, cells in enumerate(rows):
        for place, cell in enumerate(cells):
            item = QTableWidgetItem(cell[:80])
            item.setTextAlignment(Qt.AlignmentFlag.AlignCenter)
            table.setItem(index, place, item)
    return table


def discard(widget: QWidget) -> None:
    close_slots(widget)
    for field in widget.findChildren(QLineEdit):
        field.setModified(False)  # or losing the focus would commit it, to another scene
    widget.hide()
    widget.deleteLater()


def is_exported(widget: QWidget) -> bool:
    """Then it is on no screen, and no picture may depend on how soon it followed the last."""
    return widget.window().testAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
