"""Messages, questions and the choice of a file. Whatever they quote is shown as plain text."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from core.errors import UserError
from gui.settings import recall_text, remember
from gui.text import explain, tr

Button = QMessageBox.StandardButton
LONGEST_MESSAGE = 1000  # characters; a longer box would push its button off the screen


def _box(parent: QWidget, icon: QMessageBox.Icon, text: str) -> QMessageBox:
    box = QMessageBox(icon, tr("Descent Lab"), "", parent=parent.window())
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(text[:LONGEST_MESSAGE])
    return box


def tell(parent: QWidget, error: UserError) -> None:
    box = _box(parent, QMessageBox.Icon.Warning, explain(error))
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.open()


def ask(parent: QWidget, question: str, *answers: Button) -> Button:
    """The first answer is the default, and Cancel is always offered."""
    box = _box(parent, QMessageBox.Icon.NoIcon, question)
    for answer in (*answers, Button.Cancel):
        box.addButton(answer)
    if refusal := box.button(Button.Discard):
        refusal.setText(tr("Don't save"))  # Qt's Arabic for it means “reject”
    box.setDefaultButton(answers[0])
    chosen = Button(box.exec())
    box.deleteLater()
    return chosen


def ask_path(
    parent: QWidget, title: str, kind: str, *suffixes: str, saving: bool, near: Path | None = None
) -> Path | None:
    dialog = QFileDialog(parent, title, str(near or recall_text("folder")))
    patterns = " ".join(f"*{suffix}" for suffix in suffixes)
    dialog.setNameFilters([f"{kind} ({patterns})", tr("All files") + " (*)"])
    if saving:
        dialog.setDefaultSuffix(suffixes[0])
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    else:
        dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    path = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
    dialog.deleteLater()
    if path:
        remember("folder", str(path.parent))
    return path
