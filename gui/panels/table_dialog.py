"""Shows a table's first rows, and asks which columns to fit, and with what loss."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QLineEdit,
    QWidget,
)

from core.data.losses import READY_LOSSES, ready_formula, usable_columns
from core.data.reader import Sheet
from core.errors import UserError
from core.scene.edits import on_table, with_table
from gui.state.session import Session
from gui.text import explain, tr
from gui.widgets.parts import column, label, text_table


class TableDialog(QDialog):
    def __init__(self, session: Session, sheet: Sheet, parent: QWidget) -> None:
        super().__init__(parent)
        self._session, self._data = session, sheet.data
        data = sheet.data
        self.setWindowTitle(tr("Fit a table"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.feature, self.target, self.loss = QComboBox(), QComboBox(), QComboBox()
        # A column of numbers with a bad cell is offered too, so that its fault is told.
        likely = sheet.numeric or usable_columns(data) or list(data.names)
        for box, name in (
            (self.feature, "x" if "x" in likely else likely[-2:][0]),
            (self.target, "y" if "y" in likely else likely[-1]),
        ):
            box.setSizeAdjustPolicy(box.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
            box.addItems(data.names)
            box.setCurrentText(name)
        for kind, ready in READY_LOSSES.items():
            self.loss.addItem(tr(ready.title), kind)
        self.standardise = QCheckBox(tr("Standardise the feature, which rounds the valley"))
        self.standardise.setChecked(True)
        self.formula = QLineEdit()
        self.formula.setLayoutDirection(Qt.LayoutDirection.LeftToRight)
        self.message = label(role="alarm", wrap=True)
        self.message.setMinimumHeight(32)
        self.buttons = QDialogButtonBox()
        self.fit = self.buttons.addButton(tr("Fit"), QDialogButtonBox.ButtonRole.AcceptRole)
        self.buttons.addButton(tr("Cancel"), QDialogButtonBox.ButtonRole.RejectRole)
        form = QFormLayout()
        form.addRow(tr("Feature"), self.feature)
        form.addRow(tr("Target"), self.target)
        form.addRow(tr("Model"), self.loss)
        form.addRow("", self.standardise)
        form.addRow(tr("Loss of one row"), self.formula)
        title = label(tr("{rows} rows of {table}", rows=f"{data.rows:,}", table=data.name), "title")
        self.preview = text_table(list(data.names), sheet.preview)
        self.preview.setAccessibleName(title.text())
        self.setLayout(
            column(
                title,
                self.preview,
                form,
                self.message,
                self.buttons,
                spacing=8,
                margins=(14, 12, 14, 12),
            )
        )
        self.resize(560, min(520, self.screen().availableSize().height() - 50))
        for box in (self.feature, self.target, self.loss):
            box.currentIndexChanged.connect(self._write_formula)
        self.standardise.toggled.connect(self._write_formula)
        self.formula.textEdited.connect(self._check)
        self.buttons.accepted.connect(self._apply)
        self.buttons.rejected.connect(self.reject)
        self._write_formula()

    def _write_formula(self) -> None:
        columns = self.feature.currentText(), self.target.currentText()
        try:
            self.formula.setText(
                ready_formula(
                    self.loss.currentData(), self._data, *columns, self.standardise.isChecked()
                )
            )
        except UserError as error:
            self.formula.clear()
            self._complain(error)
        else:
            self._check()

    def _check(self) -> None:
        try:
            on_table(self._session.scene, self._data, self.formula.text())
        except UserError as error:
            self._complain(error)
        else:
            self._complain(None)

    def _complain(self, error: UserError | None) -> None:
        self.message.setText(explain(error) if error else "")
        self.fit.setEnabled(error is None)

    def _apply(self) -> None:
        data, text = self._data, self.formula.text()
        if "fit" not in (panels := self._session.scene.view.panels):
            self._session.document.look(panels=(*panels, "fit"))
        self._session.document.edit_later(
            lambda scene: with_table(scene, data, text), tr("Fit a table")
        )
        self._session.playback.seek(0)
        self.accept()
