"""The gallery: a grid of thumbnails, each drawn from its formula."""

from PySide6.QtCore import QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QIcon, QImage, QPainter, QPixmap
from PySide6.QtWidgets import QFrame, QGridLayout, QToolButton, QWidget

from core.gallery import GALLERY, Entry
from core.scene.defaults import gallery_scene
from core.terrain.relief import contours_of, curves_of
from core.terrain.sample import Sampler
from gui.state.worker import Worker
from gui.text import tr
from gui.theme import Theme
from gui.views.contour import paint_contours
from gui.views.curve import height_range, paint_curve
from gui.views.geometry import Frame

THUMBNAIL = QSize(124, 88)
COLUMNS = 4


def thumbnail(entry: Entry, theme: Theme, ratio: float) -> QImage:
    sampler, region = Sampler(gallery_scene(entry).landscape), entry.region
    image = QImage(THUMBNAIL * ratio, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(ratio)
    image.fill(QColor(theme.paper))
    rect = QRectF(0, 0, THUMBNAIL.width(), THUMBNAIL.height())
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if len(region) == 1:
            curve = next(curves_of(sampler, region, THUMBNAIL.width()))
            paint_curve(painter, curve, Frame(rect, (*region, height_range(curve))), theme)
        else:
            paint_contours(
                painter,
                next(contours_of(sampler, region, region, (124, 88))),
                Frame(rect, region),
                theme,
            )
    return image


class Gallery(QFrame):
    chosen = Signal(str)

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, Qt.WindowType.Popup)
        self.setObjectName("gallery")
        self.buttons: dict[str, QToolButton] = {}
        self._drawn_in: Theme | None = None
        self._worker = Worker(self)
        grid = QGridLayout(self)
        grid.setSpacing(2)
        for index, (name, entry) in enumerate(GALLERY.items()):
            button = QToolButton(toolButtonStyle=Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
            button.setText(tr(entry.title))
            button.setToolTip(entry.formula)
            button.setIconSize(THUMBNAIL)
            button.setFixedSize(THUMBNAIL + QSize(14, 32))
            button.setObjectName(name)
            button.clicked.connect(self._choose)
            grid.addWidget(button, *divmod(index, COLUMNS))
            self.buttons[name] = button

    def open_under(self, anchor: QWidget, theme: Theme) -> None:
        if theme != self._drawn_in:
            self._drawn_in, ratio = theme, anchor.devicePixelRatioF()
            self._worker.submit(
                lambda _: [thumbnail(e, theme, ratio) for e in GALLERY.values()],
                self._show_thumbnails,
            )
        self.adjustSize()
        corner, screen = (
            anchor.mapToGlobal(anchor.rect().bottomLeft()),
            anchor.screen().availableGeometry(),
        )
        self.move(
            max(screen.left(), min(corner.x(), screen.right() - self.width())), corner.y() + 4
        )
        self.show()

    def _show_thumbnails(self, images: list[QImage]) -> None:
        for button, image in zip(self.buttons.values(), images, strict=True):
            button.setIcon(QIcon(QPixmap.fromImage(image)))

    def _choose(self) -> None:
        self.hide()
        self.chosen.emit(self.sender().objectName())
