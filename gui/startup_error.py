"""Says why the window cannot open, to someone who has no terminal to read it in."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox

from core.errors import UserError
from gui.app import start_application
from gui.i18n.language import set_language, system_language
from gui.i18n.text import explain, tr


def show_refusal(error: UserError) -> None:
    start_application()
    set_language(system_language())
    box = QMessageBox(QMessageBox.Icon.Warning, tr("Descent Lab"), explain(error))
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.exec()
