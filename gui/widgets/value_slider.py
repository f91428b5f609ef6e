"""A symbol, a slider and a field for one number. The slider's range never limits a typed value."""

from collections.abc import Callable
from contextlib import suppress

from PySide6.QtWidgets import QWidget

from core.errors import UserError
from core.numbers import read_count, read_decimal
from gui.text import tr
from gui.widgets.number_field import NumberField
from gui.widgets.parts import label, row
from gui.widgets.scales import CountScale, Scale
from gui.widgets.track import Track


class ValueSlider(QWidget):
    """`commit` gets each new value, and a token that is the same throughout one drag."""

    def __init__(
        self,
        symbol: str,
        meaning: str,
        scale: Scale,
        commit: Callable[[float, object], object],
        indent: int = 18,
    ) -> None:
        super().__init__()
        self.scale = scale
        self.value = 0.0
        self._commit = commit
        self._gesture = object()
        name = tr("{meaning} {symbol}", meaning=meaning, symbol=symbol).strip()
        read = read_count if isinstance(scale, CountScale) else read_decimal
        self.track = Track(name)
        self.field = NumberField(name, lambda value: commit(value, None), read=read)
        title = label(symbol)
        title.setMinimumWidth(indent)
        self.setToolTip(name)
        self.setLayout(row(title, self.track, self.field, spacing=3))
        self.track.sliderPressed.connect(self._begin)
        self.track.sliderReleased.connect(self._begin)
        self.track.dragged.connect(self._drag)
        self.track.nudged.connect(self._nudge)

    def show_value(self, value: float, scale: Scale | None = None) -> None:
        if self.track.ticks and (value, scale or self.scale) == (self.value, self.scale):
            return
        self.value, self.scale = value, scale or self.scale
        self.track.ticks = [self.scale.share(tick) for tick in self.scale.ticks()]
        self.track.show_share(self.scale.share(value))
        self.track.update()
        self.field.show_value(value)

    def _begin(self) -> None:
        self._gesture = object()

    def _drag(self, share: float) -> None:
        self._commit(self.scale.value(share), self._gesture)

    def _nudge(self, notches: int) -> None:
        with suppress(UserError):  # a nudge past the end of what is allowed does nothing
            self._commit(self.scale.nudged(self.value, notches), self._gesture)
