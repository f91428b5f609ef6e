"""The application's icon, and the name by which a desktop knows it."""

from importlib.resources import files

from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon, QImage, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer

DESKTOP_NAME = "descent-lab"


def icon_image(side: int) -> QImage:
    image = QImage(side, side, QImage.Format.Format_ARGB32_Premultiplied)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        QSvgRenderer((files("gui.style") / "icon.svg").read_bytes()).render(painter)
    return image


def application_icon() -> QIcon:
    icon = QIcon()
    for side in (16, 32, 48, 256):
        icon.addPixmap(QPixmap.fromImage(icon_image(side)))
    return icon
