"""Line icons on a 16-unit grid, and the button that shows one in the palette's ink."""

from PySide6.QtCore import QEvent, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPalette, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication, QToolButton

_EYE = (
    "M1.5 8C3 5 5.3 3.7 8 3.7S13 5 14.5 8C13 11 10.7 12.3 8 12.3S3 11 1.5 8Z "
    "M9.7 8a1.7 1.7 0 1 1-3.4 0a1.7 1.7 0 1 1 3.4 0"
)
_OUTLINES = {
    "close": "M4.5 4.5L11.5 11.5 M11.5 4.5L4.5 11.5",
    "duplicate": "M6 6H13V13H6Z M3 10V3H10",
    "enlarge": "M9.5 3H13V6.5 M6.5 13H3V9.5 M13 3L9.3 6.7 M3 13L6.7 9.3",
    "restore": "M13 6.7H9.3V3 M3 9.3H6.7V13 M13 3L9.3 6.7 M3 13L6.7 9.3",
    "shown": _EYE,
    "hidden": _EYE + " M3 14L13 2",
    "locked": "M4 7.5H12V13.5H4Z M5.5 7.5V5a2.5 2.5 0 0 1 5 0V7.5",
    "unlocked": "M4 7.5H12V13.5H4Z M5.5 7.5V4.5a2.5 2.5 0 0 1 4.9-0.7",
    "loop": "M2.5 8V7a3 3 0 0 1 3-3H13 M11 2L13 4L11 6 M13.5 8V9a3 3 0 0 1-3 3H3 M5 10L3 12L5 14",
    "home": "M2.5 8L8 3L13.5 8 M4.3 7V13H11.7V7",
    "tune": "M3 13L10 6 M11.5 2V4 M12.5 7.5H14 M7.5 2.5L8.3 3.8 M13 3L14 2 M12.2 10L13 11",
    "more": "M3.5 7.7V8.3 M8 7.7V8.3 M12.5 7.7V8.3",
    "open": "M4.5 6.5L8 10L11.5 6.5",
    "raise": "M4.5 9.5L8 6L11.5 9.5",
    "back": "M10 4L6 8L10 12",
    "forward": "M6 4L10 8L6 12",
    "rewind": "M4 4V12 M11.5 4L7.5 8L11.5 12",
}
_SOLIDS = {"play": "M5 3L13 8L5 13Z", "pause": "M4.5 3.5H6V12.5H4.5Z M10 3.5H11.5V12.5H10Z"}


def icon(name: str, colour: QColor) -> QIcon:
    fill = colour.name() if name in _SOLIDS else "none"
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16"><path fill="{fill}" '
        f'd="{(_OUTLINES | _SOLIDS)[name]}" stroke="{colour.name()}" stroke-width="1.3" '
        'stroke-linecap="round" stroke-linejoin="round"/></svg>'
    )
    renderer, result = QSvgRenderer(svg.encode()), QIcon()
    for side in (16, 32, 48):
        pixmap = QPixmap(side, side)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            renderer.render(painter, QRectF(0, 0, side, side))
        result.addPixmap(pixmap)
    return result


class IconButton(QToolButton):
    def __init__(self, name: str, tip: str, *, checkable: bool = False) -> None:
        self._shown: tuple[str, str] = (name, "")
        super().__init__()
        self.setCheckable(checkable)
        self.setIconSize(QSize(16, 16))
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.show_icon(name, tip)

    def show_icon(self, name: str, tip: str) -> None:
        self.setToolTip(tip)
        self.setAccessibleName(tip)
        colour = QApplication.palette().color(QPalette.ColorRole.PlaceholderText)
        if self._shown != (name, colour.name()):
            self._shown = name, colour.name()
            self.setIcon(icon(name, colour))

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() in (QEvent.Type.PaletteChange, QEvent.Type.StyleChange):
            self.show_icon(self._shown[0], self.toolTip())
