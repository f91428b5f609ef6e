"""Opening and saving scenes and lessons, with the questions that keep work from being lost."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from core.errors import UserError, translatable
from core.lessons.editing import students_copy
from core.lessons.library import lesson_named
from core.scene.edits import with_view
from core.scene.gallery import OPENING, gallery_scene
from core.scene.lesson import Lesson
from core.scene.model import Scene
from core.scene.storage import SUFFIX, save_document
from core.system.files import digest_of
from gui.dialogs.prompts import Button, ask, ask_path, choose, tell
from gui.files.answers import AnswerFiles
from gui.files.file_watch import FileWatch
from gui.files.recent import note_file, recent_files
from gui.i18n.text import tr
from gui.state.document import read_ready
from gui.state.notices import Buttons, Notice, Notices
from gui.state.scheduler import Priority
from gui.state.session import Session
from gui.state.task_slot import TaskSlot


class DocumentFiles(QObject):
    def __init__(self, session: Session, notices: Notices, window: QWidget) -> None:
        super().__init__(window)
        self._session, self._window = session, window
        self._reader = TaskSlot(self, Priority.DETAILS, after_dialogs=True)
        self._reader.failed.connect(partial(tell, window))
        self._notices, self.watch = notices, FileWatch(self)
        self.watch.touched.connect(self._offer_reload)
        self._offered: Path | None = None
        self.answers = AnswerFiles(session.lesson_state, window)
        session.document.loaded.connect(self._withdraw_if_left)
        session.lesson_state.changed.connect(self._withdraw_if_left)

    @property
    def _open_file(self) -> Path | None:
        return self._session.lesson_state.path or self._session.document.path

    def _offer_reload(self) -> None:
        self._notices.withdraw("reload")
        if (path := self._open_file) and self.watch.has_changed(path):
            self._offered = path
            text = partial(tr, translatable("{name} has changed on disk."), name=path.name)
            buttons: Buttons = {
                translatable("Reload it"): partial(self._reload_if_willing, path),
                translatable("Dismiss"): partial(self._notices.withdraw, "reload"),
            }
            self._notices.post("reload", Notice(text, buttons))

    def _withdraw_if_left(self) -> None:
        if self._offered != self._open_file:
            self._notices.withdraw("reload")

    def _reload_if_willing(self, path: Path) -> None:
        lesson_state, history = self._session.lesson_state, self._session.document.history
        is_saved = not lesson_state.unsaved and (
            history.isClean() or (lesson_state.lesson and not lesson_state.editing)
        )
        question = tr("Reloading {name} drops the changes that you have not saved.", name=path.name)
        if is_saved or choose(self._window, question, tr("Reload it")):
            self._reload(path)

    def _reload(self, path: Path) -> None:
        def deliver(read: tuple[str, Scene | Lesson]) -> None:
            self._show(read[1], path, self._session.lesson_state.index)
            self.note_opened(path, read[0])

        self._read(path, deliver)

    def _read(self, path: Path, deliver: Callable[[tuple[str, Scene | Lesson]], None]) -> None:
        self._reader.submit(lambda _: (digest_of(path), read_ready(path)), deliver)

    def note_opened(self, path: Path, digest: str) -> None:
        self.watch.note(path, digest)
        self._notices.withdraw("reload")
        note_file(path)

    def _ask(self, title: str, near: Path | None, *, saving: bool) -> Path | None:
        near = near or next((path.parent for path in recent_files()), None)
        return ask_path(
            self._window, title, tr("Scenes and lessons"), SUFFIX, saving=saving, near=near
        )

    def new(self) -> None:
        if self.may_discard():
            self._session.lesson_state.leave()
            panels = self._session.scene.view.panels
            self._show(with_view(gallery_scene(OPENING), panels=panels), None)

    def open(self) -> None:
        if path := self._ask(
            tr("Open a scene or a lesson"), self._session.document.path, saving=False
        ):
            self.open_path(path)

    def open_path(self, path: Path) -> None:
        def deliver(read: tuple[str, Scene | Lesson]) -> None:
            if self.may_discard():
                self._show(read[1], path)
                self.note_opened(path, read[0])

        self._read(path, deliver)

    def _show(self, document: Scene | Lesson, path: Path | None, slide: int = 0) -> None:
        session = self._session
        if isinstance(document, Lesson):
            session.lesson_state.follow(
                document, path=path, index=min(slide, len(document.slides) - 1)
            )
        else:
            session.lesson_state.leave()
            session.document.load(document, path)
            session.playback.seek(0)

    def follow_lesson(self, name: str) -> None:
        if self.may_discard():
            self._session.lesson_state.follow(lesson_named(name), name)

    def leave_lesson(self) -> None:
        if self._may_discard_lesson():
            self._session.lesson_state.leave()

    @property
    def _is_authoring(self) -> bool:
        """Whether saving means the lesson, and not the scene."""
        lesson_state = self._session.lesson_state
        return lesson_state.lesson is not None and (lesson_state.unsaved or lesson_state.editing)

    def save(self) -> bool:
        return self._session.lesson_state.may_leave_slide() and self._save()

    def save_as(self) -> bool:
        return self._session.lesson_state.may_leave_slide() and self._save_as()

    def _save(self) -> bool:
        work = self._session.lesson_state if self._is_authoring else self._session.document
        return self._write(work.save, work.path) if work.path else self._save_as()

    def _save_as(self) -> bool:
        work = self._session.lesson_state if self._is_authoring else self._session.document
        title = tr("Save the lesson") if self._is_authoring else tr("Save the scene")
        path = self._ask(title, work.path, saving=True)
        return path is not None and self._write(work.save, path)

    def save_students_copy(self) -> None:
        lesson_state = self._session.lesson_state
        if not (lesson_state.may_leave_slide() and lesson_state.lesson):
            return
        own = lesson_state.path
        near = own and own.with_name(f"{own.stem}-students{SUFFIX}")
        if path := self._ask(tr("Save a copy for students"), near, saving=True):
            try:
                if own and os.path.realpath(own) == os.path.realpath(path):
                    raise UserError(
                        "the copy would replace your own lesson and its notes: choose another name"
                    )
                save_document(students_copy(lesson_state.lesson), path)
            except UserError as error:
                tell(self._window, error)

    def _write(self, save: Callable[[Path], None], path: Path) -> bool:
        if self.watch.has_changed(path):
            copy, overwrite, reload = tr("Save a copy…"), tr("Overwrite it"), tr("Reload it")
            question = tr(
                "{name} has changed on disk since you opened it. Overwriting it loses that change, "
                "and reloading it loses yours.",
                name=path.name,
            )
            answer = choose(self._window, question, copy, overwrite, reload)
            if answer == reload:
                self._reload(path)
            if answer != overwrite:
                return answer == copy and self._save_as()
        try:
            save(path)
        except UserError as error:
            tell(self._window, error)
            return False
        self.note_opened(path, digest_of(path))
        return True

    def may_discard(self) -> bool:
        """What is tried on a slide is an experiment, and is not asked about."""
        if self._session.lesson_state.lesson:
            return self._may_discard_lesson()
        return self._session.document.history.isClean() or self._confirm(
            tr("Save the changes to this scene?")
        )

    def _may_discard_lesson(self) -> bool:
        lesson_state = self._session.lesson_state
        return lesson_state.may_leave_slide() and (
            not lesson_state.unsaved or self._confirm(tr("Save the changes to this lesson?"))
        )

    def _confirm(self, question: str) -> bool:
        answer = ask(self._window, question, Button.Save, Button.Discard)
        return self._save() if answer == Button.Save else answer == Button.Discard
