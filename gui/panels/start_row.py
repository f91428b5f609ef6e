"""The fields for a start's coordinates."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from gui.i18n.text import tr
from gui.widgets.number_field import NumberField
from gui.widgets.parts import formula_row, label, row


class StartRow(QWidget):
    def __init__(self, move: Callable[[tuple[float, ...]], object], tip: str) -> None:
        super().__init__()
        self._move = move
        self._start: tuple[float, ...] = ()
        self.fields = [
            NumberField(name, partial(self._set, axis), 62)
            for axis, name in enumerate((tr("start, first weight"), tr("start, second weight")))
        ]
        for field in self.fields:
            field.setToolTip(tip)
        self.setLayout(row(label(tr("start"), "note"), formula_row(*self.fields), None))

    def show_start(self, start: tuple[float, ...]) -> None:
        self._start = start
        for axis, field in enumerate(self.fields):
            field.setHidden(axis >= len(start))
            field.show_value(start[min(axis, len(start) - 1)])

    def _set(self, axis: int, value: float) -> None:
        self._move((*self._start[:axis], value, *self._start[axis + 1 :]))
