"""Opening and saving scenes, with the questions that keep work from being lost."""

from pathlib import Path

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from core.errors import UserError
from core.scene.defaults import completed, framed
from core.scene.model import Scene
from core.scene.storage import SUFFIX, open_scene
from gui.state.session import Session
from gui.state.worker import Worker
from gui.text import explain, tr


def tell(parent: QWidget, error: UserError) -> None:
    box = QMessageBox(QMessageBox.Icon.Warning, tr("Descent Lab"), explain(error), parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.open()


class Files(QObject):
    def __init__(self, session: Session, window: QWidget) -> None:
        super().__init__(window)
        self._session, self._window = session, window
        self._reader = Worker(self)
        self._reader.failed.connect(lambda error: tell(window, error))

    def _ask_path(self, title: str, *, saving: bool) -> Path | None:
        dialog = QFileDialog(self._window, title, str(self._session.document.path or ""))
        dialog.setNameFilters([tr("Scenes") + f" (*{SUFFIX})", tr("All files") + " (*)"])
        if saving:
            dialog.setDefaultSuffix(SUFFIX)
            dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        else:
            dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
        path = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
        dialog.deleteLater()
        return path

    def open(self) -> None:
        if path := self._ask_path(tr("Open a scene"), saving=False):
            self.open_path(path)

    def open_path(self, path: Path) -> None:
        def deliver(scene: Scene) -> None:
            if self.may_discard():
                self._session.document.load(scene, path)
                self._session.playback.seek(0)

        self._reader.submit(lambda _: framed(completed(open_scene(path))), deliver)

    def save(self) -> bool:
        path = self._session.document.path
        return self._write(path) if path else self.save_as()

    def save_as(self) -> bool:
        path = self._ask_path(tr("Save the scene"), saving=True)
        return path is not None and self._write(path)

    def _write(self, path: Path) -> bool:
        try:
            self._session.document.save(path)
        except UserError as error:
            tell(self._window, error)
            return False
        return True

    def may_discard(self) -> bool:
        if self._session.document.history.isClean():
            return True
        button = QMessageBox.StandardButton
        answer = QMessageBox.question(
            self._window,
            tr("Descent Lab"),
            tr("Save the changes to this scene?"),
            button.Save | button.Discard | button.Cancel,
            button.Save,
        )
        return self.save() if answer == button.Save else answer == button.Discard
