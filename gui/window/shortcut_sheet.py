"""Lists every key. It is read off the menus, so it cannot fall behind them."""

from collections.abc import Iterable

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QDialog, QGridLayout, QMenu, QScrollArea, QWidget

from gui.i18n.text import tr
from gui.teaching.presenting import PRESENTING_KEYS
from gui.widgets.parts import column, label, row

Section = tuple[str, list[tuple[str, str]]]
COLUMNS = 3


def _plain(title: str) -> str:
    return title.replace("&", "").rstrip("…")


def _keys_of(menu: QMenu) -> list[tuple[str, str]]:
    keys = []
    for action in menu.actions():
        if isinstance(submenu := action.menu(), QMenu):
            keys += _keys_of(submenu)
        elif key := action.shortcut().toString(QKeySequence.SequenceFormat.NativeText):
            keys.append((_plain(action.text()), key))
    return keys


def sections(menus: Iterable[QMenu]) -> list[Section]:
    controls = [
        (tr("Next control"), "Tab"),
        (tr("Press a button"), "Enter"),
        (tr("Nudge a slider"), "← →"),
        (tr("Ten times as far"), "Shift+← →"),
        (tr("Leave a field"), "Esc"),
    ]
    presenting = [(tr(title), "  ".join(keys)) for title, keys in PRESENTING_KEYS.values()]
    listed = [(_plain(menu.title()), keys) for menu in menus if (keys := _keys_of(menu))]
    return [*listed, (tr("While presenting"), presenting), (tr("Controls"), controls)]


def _grid(title: str, keys: list[tuple[str, str]]) -> QGridLayout:
    grid = QGridLayout()
    grid.setVerticalSpacing(2)
    grid.setHorizontalSpacing(16)
    grid.setColumnStretch(0, 1)
    grid.addWidget(label(title, "title"), 0, 0, 1, 2)
    for line, (meaning, key) in enumerate(keys, 1):
        grid.addWidget(label(meaning), line, 0)
        cap = label(f"\u2066{key}\u2069", "key")
        grid.addLayout(row(None, cap), line, 1)
    return grid


class ShortcutSheet(QDialog):
    def __init__(self, menus: Iterable[QMenu], parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("Keyboard shortcuts"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        columns: list[list[Section]] = [[] for _ in range(COLUMNS)]
        for section in sections(menus):
            min(columns, key=lambda held: sum(len(keys) + 2 for _, keys in held)).append(section)
        area = QScrollArea(self, widgetResizable=True)  # a parent first, for the style's sizes
        page = QWidget(area)
        page.setObjectName("page")
        stacks = (column(*(_grid(*part) for part in held), None, spacing=10) for held in columns)
        page.setLayout(row(*stacks, spacing=24, margins=(18, 14, 18, 14)))
        area.setAccessibleName(self.windowTitle())
        area.setWidget(page)
        self.setLayout(column(area))
        self.ensurePolished()
        self.resize(
            (page.sizeHint() + QSize(12, 4)).boundedTo(self.screen().availableSize() * 0.94)
        )
