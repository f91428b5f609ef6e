"""Opening and saving scenes and lessons, with the questions that keep work from being lost."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from core.errors import UserError
from core.lessons.library import lesson_named, ready
from core.lessons.model import Lesson
from core.scene.defaults import completed, framed
from core.scene.model import Scene
from core.scene.storage import SUFFIX, open_document, save_lesson
from gui.state.session import Session
from gui.state.worker import Worker
from gui.text import explain, tr


def tell(parent: QWidget, error: UserError) -> None:
    box = QMessageBox(QMessageBox.Icon.Warning, tr("Descent Lab"), explain(error), parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.open()


def ask_path(
    parent: QWidget, title: str, kind: str, suffix: str, *, saving: bool, near: Path | None = None
) -> Path | None:
    dialog = QFileDialog(parent, title, str(near or ""))
    dialog.setNameFilters([f"{kind} (*{suffix})", tr("All files") + " (*)"])
    if saving:
        dialog.setDefaultSuffix(suffix)
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    else:
        dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    path = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
    dialog.deleteLater()
    return path


def _read(path: Path) -> Scene | Lesson:
    document = open_document(path)
    return ready(document) if isinstance(document, Lesson) else framed(completed(document))


class Files(QObject):
    def __init__(self, session: Session, window: QWidget) -> None:
        super().__init__(window)
        self._session, self._window = session, window
        self._reader = Worker(self)
        self._reader.failed.connect(lambda error: tell(window, error))

    def _ask(self, title: str, near: Path | None, *, saving: bool) -> Path | None:
        return ask_path(
            self._window, title, tr("Scenes and lessons"), SUFFIX, saving=saving, near=near
        )

    def open(self) -> None:
        if path := self._ask(
            tr("Open a scene or a lesson"), self._session.document.path, saving=False
        ):
            self.open_path(path)

    def open_path(self, path: Path) -> None:
        session = self._session

        def deliver(document: Scene | Lesson) -> None:
            if not self.may_discard():
                return
            if isinstance(document, Lesson):
                session.course.follow(document, path=path)
            else:
                session.course.leave()
                session.document.load(document, path)
                session.playback.seek(0)

        self._reader.submit(lambda _: _read(path), deliver)

    def follow_lesson(self, name: str) -> None:
        if self.may_discard():
            self._session.course.follow(lesson_named(name), name)

    def leave_lesson(self) -> None:
        if self._may_discard_lesson():
            self._session.course.leave()

    def save(self) -> bool:
        """The lesson if it has been edited, and otherwise the scene."""
        course, document = self._session.course, self._session.document
        if course.lesson and (course.unsaved or course.editing):
            return (
                self._write(self._save_lesson, course.path) if course.path else self.save_lesson()
            )
        return self._write(document.save, document.path) if document.path else self.save_as()

    def save_as(self) -> bool:
        document = self._session.document
        return self._write(
            document.save, self._ask(tr("Save the scene"), document.path, saving=True)
        )

    def save_lesson(self) -> bool:
        return self._write(
            self._save_lesson,
            self._ask(tr("Save the lesson"), self._session.course.path, saving=True),
        )

    def _save_lesson(self, path: Path) -> None:
        course = self._session.course
        assert course.lesson is not None
        save_lesson(course.lesson, path)
        course.path, course.unsaved = path, False

    def _write(self, save: Callable[[Path], None], path: Path | None) -> bool:
        try:
            if path:
                save(path)
        except UserError as error:
            tell(self._window, error)
            return False
        return path is not None

    def may_discard(self) -> bool:
        """What is tried on a slide is an experiment, and is not asked about."""
        if self._session.course.lesson:
            return self._may_discard_lesson()
        return self._session.document.history.isClean() or self._confirm(
            tr("Save the changes to this scene?")
        )

    def _may_discard_lesson(self) -> bool:
        return not self._session.course.unsaved or self._confirm(
            tr("Save the changes to this lesson?")
        )

    def _confirm(self, question: str) -> bool:
        button = QMessageBox.StandardButton
        buttons = button.Save | button.Discard | button.Cancel
        answer = QMessageBox.question(
            self._window, tr("Descent Lab"), question, buttons, button.Save
        )
        return self.save() if answer == button.Save else answer == button.Discard
