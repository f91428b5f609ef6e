"""The ways that a table gets in: opened, dropped or pasted."""

from pathlib import Path

from PySide6.QtCore import QMimeData, QObject
from PySide6.QtWidgets import QApplication, QStatusBar, QWidget

from core.data.reader import ParsedTable, open_table, parsed_table_of, read_table
from core.data.records import SUFFIXES
from core.data.source import Stored
from core.lessons.answers import ANSWERS_SUFFIX
from core.scene.storage import SUFFIX
from gui.dialogs.prompts import ask_path, tell
from gui.dialogs.table_columns import TableDialog
from gui.files.documents import DocumentFiles
from gui.i18n.text import tr
from gui.state.scheduler import Priority
from gui.state.session import Session
from gui.state.task_slot import TaskSlot


class TableOpener(QObject):
    def __init__(
        self, session: Session, files: DocumentFiles, status: QStatusBar, window: QWidget
    ) -> None:
        super().__init__(window)
        self._session, self._files, self._window = session, files, window
        self._status = status
        self._reader = TaskSlot(self, Priority.DETAILS, after_dialogs=True)
        self._reader.failed.connect(status.clearMessage)
        self._reader.failed.connect(lambda error: tell(window, error))

    def open(self) -> None:
        if path := ask_path(
            self._window, tr("Open a table"), tr("Tables"), *SUFFIXES, saving=False
        ):
            self.open_path(path)

    def open_path(self, path: Path) -> None:
        self._status.showMessage(tr("Reading {table}…", table=path.name))
        self._reader.submit(lambda token: open_table(path, token), self._ask)

    def paste(self) -> None:
        self.receive(QApplication.clipboard().mimeData())

    def receive(self, content: QMimeData | None) -> None:
        """A scene file, a table file, or a table's text."""
        files = (
            [Path(url.toLocalFile()) for url in content.urls() if url.isLocalFile()]
            if content
            else []
        )
        if files:
            self.receive_file(files[0])
        else:
            text, name = content.text() if content else "", tr("pasted table")
            self._reader.submit(lambda token: read_table(text, name, token), self._ask)

    def receive_file(self, path: Path) -> None:
        openers = {SUFFIX: self._files.open_path, ANSWERS_SUFFIX: self._files.answers.open_path}
        openers.get(path.suffix.lower(), self.open_path)(path)

    def choose_columns(self) -> None:
        if isinstance(data := self._session.scene.data, Stored):
            self._ask(parsed_table_of(data))

    def _ask(self, sheet: ParsedTable) -> None:
        self._status.clearMessage()
        TableDialog(self._session, sheet, self._window).open()
