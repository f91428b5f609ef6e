"""Asks what to export, in which format and at what size."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QWidget,
)

from core.errors import UserError
from gui.export.offscreen import read_size
from gui.i18n.text import explain, tr
from gui.state.session import Session
from gui.views.catalogue import VIEWS
from gui.widgets.number_field import Field
from gui.widgets.parts import column, label, row


class ExportDialog(QDialog):
    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("Export"))
        self.picture_size = QSize()
        self.what, self.kind = QComboBox(), QComboBox()
        self.what.addItem(tr("All that is shown"), "")
        for name, view in VIEWS.items():
            if view.suits(session.scene):
                self.what.addItem(tr(view.title), name)
        if session.lesson_state.lesson:
            self.what.addItem(tr("Every slide of the lesson"), "lesson")
        self.what.currentIndexChanged.connect(self._offer_kinds)
        self._offer_kinds()
        self.sides = [Field("1920"), Field("1080")]
        for side, name in zip(self.sides, (tr("Width"), tr("Height")), strict=True):
            side.setAccessibleName(name)
            side.setLayoutDirection(Qt.LayoutDirection.LeftToRight)
        self.message = label(role="alarm", wrap=True)
        buttons = QDialogButtonBox()
        self.go = buttons.addButton(tr("Export…"), QDialogButtonBox.ButtonRole.AcceptRole)
        buttons.addButton(tr("Cancel"), QDialogButtonBox.ButtonRole.RejectRole)
        buttons.accepted.connect(self._check)
        buttons.rejected.connect(self.reject)
        form = QFormLayout()
        form.addRow(tr("What"), self.what)
        form.addRow(tr("As"), self.kind)
        form.addRow(tr("Width and height"), row(*self.sides))
        self.setLayout(column(form, self.message, buttons, spacing=8, margins=(14, 12, 14, 12)))

    def _offer_kinds(self) -> None:
        pictures = {".png": tr("PNG picture"), ".svg": tr("SVG drawing")}
        kinds = {".pdf": tr("PDF document"), ".mp4": tr("MP4 film"), ".gif": tr("GIF animation")}
        if self.what.currentData() != "lesson":  # a picture could hold only its first slide
            kinds = pictures | kinds
        chosen = self.kind.currentData()
        self.kind.clear()
        for suffix, title in kinds.items():
            self.kind.addItem(title, suffix)
        self.kind.setCurrentIndex(max(0, self.kind.findData(chosen)))

    def _check(self) -> None:
        width, height = (side.text() for side in self.sides)
        try:
            self.picture_size = read_size(width, height, tr("Width and height"))
        except UserError as error:
            self.message.setText(explain(error))
        else:
            self.accept()
