"""The menu of optimizers: GD and momentum first, and each other family in a submenu."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from core.optimizers import FAMILIES
from core.optimizers.rule import Rule
from gui.i18n.text import tr


def rule_menu(
    parent: QWidget,
    choose: Callable[[Rule], object],
    suits: Callable[[Rule], object] = lambda rule: True,
) -> QMenu:
    menu = QMenu(parent)
    for title, family in FAMILIES.items():
        if rules := list(filter(suits, family)):
            group = menu if menu.isEmpty() else menu.addMenu(tr(title))
            for rule in rules:
                group.addAction(tr(rule.title), partial(choose, rule))
            if group is menu:
                menu.addSeparator()
    return menu
