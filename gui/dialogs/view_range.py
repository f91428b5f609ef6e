"""Asks for the range of each weight that the views show."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QGridLayout, QWidget

from core.errors import UserError
from core.expr.numbers import read_decimal, rounded, shortest
from core.scene.region import Region, is_drawable
from gui.i18n.text import explain, tr
from gui.state.document import Document
from gui.widgets.number_field import Field
from gui.widgets.parts import column, label


class RangeDialog(QDialog):
    def __init__(self, document: Document, parent: QWidget) -> None:
        super().__init__(parent)
        self._document, self._weights = document, document.scene.landscape.weights
        self.setWindowTitle(tr("The view's range"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.fields: list[list[Field]] = []
        grid = QGridLayout()
        for line, (name, span) in enumerate(
            zip(self._weights, document.scene.view.region, strict=True)
        ):
            short = [rounded(end, 4) for end in span]
            self.fields.append(
                [Field(shortest(end)) for end in (short if short[0] < short[1] else span)]
            )
            for side, title in enumerate((tr("{weight} from", weight=name), tr("to"))):
                field = self.fields[line][side]
                field.setLayoutDirection(Qt.LayoutDirection.LeftToRight)
                field.setAccessibleName(title)
                grid.addWidget(label(title), line, 2 * side)
                grid.addWidget(field, line, 2 * side + 1)
        self.message = label(role="alarm", wrap=True)
        self.message.setMinimumHeight(32)
        buttons = QDialogButtonBox()
        self.go = buttons.addButton(tr("Show"), QDialogButtonBox.ButtonRole.AcceptRole)
        buttons.addButton(tr("Cancel"), QDialogButtonBox.ButtonRole.RejectRole)
        buttons.accepted.connect(self._apply)
        buttons.rejected.connect(self.reject)
        self.setLayout(column(grid, self.message, buttons, spacing=8, margins=(14, 12, 14, 12)))
        self.fields[0][0].selectAll()

    def _region(self) -> Region:
        spans = []
        for name, fields in zip(self._weights, self.fields, strict=True):
            low, high = (read_decimal(field.text(), name) for field in fields)
            if not low < high:
                raise UserError("the range of {name} must run from low to high", name=name)
            spans.append((low, high))
        if not is_drawable(region := tuple(spans)):
            raise UserError("this range is too narrow or too wide to be drawn")
        return region

    def _apply(self) -> None:
        try:
            self._document.look(region=self._region())
        except UserError as error:
            self.message.setText(explain(error))
        else:
            self.accept()
