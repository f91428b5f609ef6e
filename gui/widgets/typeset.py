"""Shows LaTeX as typeset mathematics, shrunk if it would not fit."""

import threading
from functools import lru_cache

from PySide6.QtCore import QRectF, QSizeF
from PySide6.QtGui import QPainter, QPaintEvent, QPalette, QResizeEvent
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication, QSizePolicy, QWidget

from gui.state.worker import Worker

LONGEST = 1500  # characters of LaTeX; more could not be read at the sidebar's width
_INK = "#010203"
_one_at_a_time = threading.Lock()


@lru_cache(maxsize=256)
def typeset_svg(latex: str, size: int, ink: str = _INK) -> str:
    with _one_at_a_time:
        import ziamath  # slow to import, so it is left to this thread

        ziamath.config.svg2 = False  # Qt drops the glyphs of SVG 2
        return str(ziamath.Latex(latex, size=size, color=ink, inline=True).svg())


class Typeset(QWidget):
    def __init__(self, size: int, role: QPalette.ColorRole = QPalette.ColorRole.WindowText) -> None:
        super().__init__()
        self.latex = ""
        self._size, self._role = size, role
        self._source = ""
        self._picture: tuple[str, QSvgRenderer] | None = None
        self._worker = Worker(self)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setFixedHeight(round(1.4 * size))

    def show_latex(self, latex: str) -> None:
        if latex != self.latex:
            self.latex, size = latex, self._size
            self.setAccessibleDescription(latex)
            self._worker.submit(
                lambda _: typeset_svg(latex, size) if len(latex) <= LONGEST else "", self._receive
            )

    def _receive(self, source: str) -> None:
        self._source, self._picture = source, None
        self._fit()
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _fit(self) -> None:
        height = self._drawn_size().height() if self._source else 0
        self.setFixedHeight(round(max(1.4 * self._size, height)))

    def _renderer(self) -> QSvgRenderer:
        ink = QApplication.palette().color(self._role).name()
        if self._picture is None or self._picture[0] != ink:
            self._picture = ink, QSvgRenderer(self._source.replace(_INK, ink).encode())
        return self._picture[1]

    def _drawn_size(self) -> QSizeF:
        natural = self._renderer().viewBoxF().size()
        return natural * min(
            1, self.width() / max(natural.width(), 1), 120 / max(natural.height(), 1)
        )

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._source:
            size = self._drawn_size()
            target = QRectF(0, (self.height() - size.height()) / 2, size.width(), size.height())
            if self.isRightToLeft():
                target.moveRight(self.width())
            with QPainter(self) as painter:
                self._renderer().render(painter, target)
