"""Keeps a copy of the work as it changes, and offers it at the next start after a kill."""

from functools import partial
from pathlib import Path

from msgspec.structs import replace
from PySide6.QtCore import QObject, QTimer

from core.data.source import Stored
from core.errors import UserError, translatable
from core.scene.model import View
from gui.dialogs.prompts import tell
from gui.files.recovery_copy import Place, RecoveryCopy, Work
from gui.i18n.text import explain, tr
from gui.platform.settings import own_folder
from gui.state.notices import Buttons, Notice
from gui.state.scheduler import Priority
from gui.state.task_slot import TaskSlot
from gui.window.main_window import Window

PAUSE = 1000  # milliseconds without a change before the copy is written
AFTER_START = 400  # milliseconds; looking for an old copy must not delay the first frame


class Recovery(QObject):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._window, self._session = window, window.session
        self._folder = own_folder() / "recovery"
        self._own = RecoveryCopy.new_in(self._folder)
        self._offered: RecoveryCopy | None = None
        self._has_warned = False
        self._writer = TaskSlot(self, Priority.DETAILS)
        self._reader = TaskSlot(self, Priority.DETAILS, after_dialogs=True)
        self._writer.failed.connect(self._warn)
        self._reader.failed.connect(partial(tell, window))
        self._pause = QTimer(self, singleShot=True, interval=PAUSE)
        self._pause.timeout.connect(self._write)
        self._session.document.changed.connect(self._pause.start)
        self._session.document.camera_moved.connect(self._pause.start)
        self._session.lesson_state.changed.connect(self._pause.start)
        self._session.lesson_state.progress.changed.connect(self._pause.start)
        self._search = QTimer(self, singleShot=True, interval=AFTER_START)
        self._search.timeout.connect(self._offer)
        self._search.start()
        window.closed.connect(self._finish)

    def _write(self) -> None:
        document, lesson_state = self._session.document, self._session.lesson_state
        watch, progress = self._window.files.watch, lesson_state.progress
        place = Place(
            scene_digest=watch.known_digest(document.path),
            lesson_digest=watch.known_digest(lesson_state.path),
            scene_file=str(document.path.absolute()) if document.path else "",
            scene_unsaved=not document.history.isClean(),
            in_lesson=lesson_state.lesson is not None,
            lesson_name=lesson_state.name,
            lesson_file=str(lesson_state.path.absolute()) if lesson_state.path else "",
            lesson_unsaved=lesson_state.unsaved,
            slide=lesson_state.index,
            editing=lesson_state.editing,
            answers=tuple(progress.answers.values()) if progress.unsaved else (),
        )
        key = work = Work(document.scene, lesson_state.lesson, place)
        if isinstance(work.scene.data, Stored):  # too large to write for a turn of the camera
            key = work._replace(scene=replace(work.scene, view=View()))
        own = self._own
        self._writer.submit(lambda _: own.write(work), lambda _: None, (own, key))

    def _warn(self, error: UserError) -> None:
        def text() -> str:
            return tr("Unsaved work would be lost in a crash. {reason}", reason=explain(error))

        if not self._has_warned:
            self._has_warned, notices = True, self._window.notices
            dismiss = partial(notices.withdraw, "no copy")
            notices.post("no copy", Notice(text, {translatable("Dismiss"): dismiss}))

    def _offer(self) -> None:
        self._offered = RecoveryCopy.abandoned_in(self._folder)
        self._window.notices.withdraw("recovery")
        if self._offered:
            text = translatable("Descent Lab did not close properly, and has kept your work.")
            buttons: Buttons = {
                translatable("Restore it"): self._restore,
                translatable("Discard it"): self._discard,
            }
            self._window.notices.post("recovery", Notice(partial(tr, text), buttons))

    def _discard(self) -> None:
        self._reader.cancel()
        if self._offered:
            self._offered.remove()
        self._offer()

    def _restore(self) -> None:
        if offered := self._offered:
            self._reader.submit(lambda _: offered.read(), partial(self._take_up, offered))

    def _take_up(self, offered: RecoveryCopy, work: Work) -> None:
        if offered is not self._offered or not self._window.files.may_discard():
            return
        (scene, lesson, place), session = work, self._session
        document, lesson_state = session.document, session.lesson_state
        lesson_state.leave()
        for answer in place.answers:
            lesson_state.progress.record(answer)
        if lesson:
            file = Path(place.lesson_file) if place.lesson_file else None
            lesson_state.follow(lesson, place.lesson_name, file, place.slide)
            lesson_state.stop_animation()
            lesson_state.unsaved = place.lesson_unsaved
        lesson_state.set_editing(place.editing)
        document.load(scene, Path(place.scene_file) if place.scene_file else None)
        for path, digest in (
            (document.path, place.scene_digest),
            (lesson_state.path, place.lesson_digest),
        ):
            if path:
                self._window.files.watch.note(path, digest)
        if place.scene_unsaved:
            document.history.resetClean()
        self._own.remove()
        self._own = offered  # so that there is no moment without a copy
        self._offer()

    def _finish(self) -> None:
        self._pause.stop()
        self._pause.blockSignals(True)
        self._search.stop()
        self._own.remove()
        if self._offered:
            self._offered.release()
