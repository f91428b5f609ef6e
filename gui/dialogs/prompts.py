"""Messages, questions and the choice of a file. Whatever they quote is shown as plain text."""

import os
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from core.errors import UserError
from gui.i18n.text import explain, tr
from gui.platform.settings import recall_text, remember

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


def choose(parent: QWidget, question: str, *answers: str) -> str | None:
    """The first answer is the default. Cancel is always offered, and gives None."""
    box = _box(parent, QMessageBox.Icon.NoIcon, question)
    buttons = [box.addButton(answer, QMessageBox.ButtonRole.AcceptRole) for answer in answers]
    box.addButton(Button.Cancel)
    box.setDefaultButton(buttons[0])
    box.exec()
    box.deleteLater()
    return answers[buttons.index(chosen)] if (chosen := box.clickedButton()) in buttons else None


def ask_path(
    parent: QWidget, title: str, kind: str, *suffixes: str, saving: bool, near: Path | None = None
) -> Path | None:
    """A name to save under gets the first suffix, unless it ends in one of them."""
    dialog = QFileDialog(parent, title, str(near or recall_text("folder")))
    patterns = " ".join(f"*{suffix}" for suffix in (suffixes[:1] if saving else suffixes))
    dialog.setNameFilters([f"{kind} ({patterns})", tr("All files") + " (*)"])
    if saving:
        dialog.setDefaultSuffix(suffixes[0])
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    else:
        dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    path = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
    dialog.deleteLater()
    if path is None:
        return None
    remember("folder", str(path.parent))
    if saving and path.suffix.lower() not in suffixes:  # Qt takes the .2 of week1.2 for a suffix
        path = path.with_name(path.name + suffixes[0])
        question = tr("{name} already exists. Replace it?", name=path.name)
        if os.path.lexists(path) and not choose(parent, question, tr("Replace it")):
            return None
    return path
