"""The gallery: a grid of thumbnails, each drawn from its formula."""

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QIcon, QImage, QKeyEvent, QPixmap
from PySide6.QtWidgets import QButtonGroup, QFrame, QGridLayout, QToolButton, QWidget

from core.scene.gallery import GALLERY, GalleryEntry, gallery_scene
from gui.i18n.text import tr
from gui.state.scheduler import Priority
from gui.state.task_slot import TaskSlot
from gui.style.theme import Theme
from gui.views.thumbnail import thumbnail
from gui.widgets.keyboard import ENTER

THUMBNAIL = QSize(124, 80)
COLUMNS = 4


class Gallery(QFrame):
    chosen = Signal(str)

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, Qt.WindowType.Popup)
        self.setObjectName("gallery")
        self.buttons: dict[str, QToolButton] = {}
        self._drawn_in: Theme | None = None
        self._slot = TaskSlot(self, Priority.DETAILS)
        self._group = QButtonGroup(self)  # in which arrow keys go to the nearest button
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
            self._group.addButton(button)
            self.buttons[name] = button

    def open_under(self, anchor: QWidget, theme: Theme, present: GalleryEntry) -> None:
        if theme != self._drawn_in:
            self._drawn_in, ratio = theme, anchor.devicePixelRatioF()
            self._slot.submit(
                lambda _: [
                    thumbnail(gallery_scene(e), THUMBNAIL, theme, ratio) for e in GALLERY.values()
                ],
                self._show_thumbnails,
            )
        self.adjustSize()
        corner, screen = (
            anchor.mapToGlobal(anchor.rect().bottomLeft()),
            anchor.screen().availableGeometry(),
        )
        self.move(
            max(screen.left(), min(corner.x(), screen.right() - self.width())),
            max(screen.top(), min(corner.y() + 4, screen.bottom() - self.height())),
        )
        self.show()
        self.buttons[present.name].setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        chosen = self.focusWidget()
        if event.key() in ENTER and isinstance(chosen, QToolButton):
            chosen.click()
        else:
            super().keyPressEvent(event)

    def _show_thumbnails(self, images: list[QImage]) -> None:
        for button, image in zip(self.buttons.values(), images, strict=True):
            button.setIcon(QIcon(QPixmap.fromImage(image)))

    def _choose(self) -> None:
        self.hide()
        self.chosen.emit(self.sender().objectName())
