"""Builds menus from tables of commands."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial
from typing import NamedTuple, TypeAlias

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QMenuBar

from gui.widgets.chooser import Choice, fill_menu

# None that needs Shift. An underlined alef looks like إ, and an underlined lam leaves its ligature.
_PLAIN_LETTER = "[A-Za-zب-غف-كم-ي]"


class Action(NamedTuple):
    name: str
    title: str
    run: Callable[[], object]
    keys: tuple[str | QKeySequence.StandardKey, ...] = ()
    checked: Callable[[], bool] | None = None


class Listing(NamedTuple):
    """Filled each time that its menu opens: a submenu or, without a title, the menu's end."""

    title: str
    choices: Callable[[], list[Choice]]


class Submenu(NamedTuple):
    title: str
    rows: list[Row]


Row: TypeAlias = Action | Listing | Submenu | None


class Menus(NamedTuple):
    file: QMenu
    edit: QMenu
    view: QMenu
    playback: QMenu
    lessons: QMenu
    engine: QMenu
    help: QMenu


def build_menus(bar: QMenuBar, table: dict[str, list[Row]]) -> tuple[dict[str, QAction], Menus]:
    actions: dict[str, QAction] = {}
    menus = [_filled(bar.addMenu(title), rows, actions) for title, rows in table.items()]
    _give_mnemonics(bar)
    return actions, Menus(*menus)


def _filled(menu: QMenu, rows: list[Row], actions: dict[str, QAction]) -> QMenu:
    for entry in rows:
        if entry is None:
            menu.addSeparator()
        elif isinstance(entry, Submenu):
            _filled(menu.addMenu(entry.title), entry.rows, actions)
        elif isinstance(entry, Listing):
            listed = menu.addMenu(entry.title) if entry.title else menu
            menu.aboutToShow.connect(partial(_list, listed, len(listed.actions()), entry))
        else:
            action = actions[entry.name] = menu.addAction(entry.title)
            action.setShortcuts([QKeySequence(key) for key in entry.keys])
            action.triggered.connect(partial(_run, entry))
            if entry.checked:
                action.setCheckable(True)
                menu.aboutToShow.connect(partial(_tick, action, entry.checked))
    _give_mnemonics(menu)
    return menu


def _give_mnemonics(menu: QMenu | QMenuBar) -> None:
    """A title that names no letter with & gets a free one, at the start of a word if it can."""
    taken = {action.text().partition("&")[2][:1].lower() for action in menu.actions()}
    for action in menu.actions():
        title = action.text()
        if "&" in title:
            continue
        letters = [*re.finditer(rf"\b{_PLAIN_LETTER}", title), *re.finditer(_PLAIN_LETTER, title)]
        if free := next((found for found in letters if found[0].lower() not in taken), None):
            taken.add(free[0].lower())
            action.setText(f"{title[: free.start()]}&{title[free.start() :]}")


def _list(menu: QMenu, fixed: int, listing: Listing) -> None:
    for action in menu.actions()[fixed:]:
        menu.removeAction(action)
        action.deleteLater()
    fill_menu(menu, listing.choices())
    menu.setEnabled(not menu.isEmpty())


def _run(entry: Action, *_: object) -> None:
    entry.run()


def _tick(action: QAction, checked: Callable[[], bool]) -> None:
    action.setChecked(checked())
