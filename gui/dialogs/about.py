"""The About box, and the licences of what an installer bundles."""

import platform
from importlib.resources import files

import numpy as np
from PySide6.QtCore import QSize, Qt, qVersion
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QLabel, QPlainTextEdit, QWidget

from core import VERSION
from gui.i18n.text import tr
from gui.style.icon import application_icon
from gui.widgets.parts import column, label, row

NOTICES = files("gui") / "notices.txt"  # the installers' build writes it


class AboutBox(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("About Descent Lab"))
        picture = QLabel(alignment=Qt.AlignmentFlag.AlignTop)
        picture.setPixmap(application_icon().pixmap(QSize(96, 96), self.devicePixelRatio()))
        name = label(tr("Descent Lab"), "title")
        name.setStyleSheet("font-size: 22px")
        versions = label(
            f"Python {platform.python_version()} · Qt {qVersion()} · NumPy {np.__version__}", "note"
        )
        words = column(
            name,
            label(tr("Version {version}", version=VERSION), "note"),
            _paragraph(tr("Watch gradient descent and momentum move over a loss surface.")),
            _paragraph(
                tr(
                    "© 2026 The Descent Lab authors. Free software under the MIT licence, with no "
                    "warranty. It uses Qt under the LGPL, and FFmpeg with x264 under the GPL."
                ),
                "note",
            ),
            versions,
            spacing=6,
        )
        buttons = _close_button(self)
        if NOTICES.is_file():
            licences = buttons.addButton(tr("Licences"), QDialogButtonBox.ButtonRole.HelpRole)
            licences.setAutoDefault(False)
            licences.clicked.connect(lambda: _open(Licences(self)))
        self.setLayout(
            column(row(picture, words, spacing=18), buttons, spacing=16, margins=(20, 20, 20, 14))
        )


class Licences(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("Licences"))
        text = QPlainTextEdit(NOTICES.read_text(encoding="utf-8"), readOnly=True)
        text.setAccessibleName(tr("Licences"))
        text.setLayoutDirection(Qt.LayoutDirection.LeftToRight)
        text.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.setLayout(column(text, _close_button(self), spacing=10, margins=(14, 14, 14, 12)))
        self.resize(820, 560)


def _paragraph(text: str, role: str = "") -> QLabel:
    result = label(text, role, wrap=True)
    result.setFixedWidth(360)
    return result


def _close_button(dialog: QDialog) -> QDialogButtonBox:
    buttons = QDialogButtonBox(dialog)
    buttons.addButton(tr("Close"), QDialogButtonBox.ButtonRole.RejectRole).setDefault(True)
    buttons.rejected.connect(dialog.reject)
    return buttons


def _open(dialog: QDialog) -> QDialog:
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.open()
    return dialog


def show_about(parent: QWidget) -> QDialog:
    return _open(AboutBox(parent))
