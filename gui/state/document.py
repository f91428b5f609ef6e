"""The scene being worked on: its history and its file."""

from collections.abc import Callable
from pathlib import Path

from msgspec.structs import replace
from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from core.analysis.defaults import completed, framed
from core.errors import UserError
from core.lessons.library import ready
from core.scene.edits import with_view
from core.scene.lesson import Lesson
from core.scene.model import Run, Scene
from core.scene.storage import open_document, save_document
from gui.state.scheduler import Priority
from gui.state.task_slot import TaskSlot


def read_ready(path: Path) -> Scene | Lesson:
    document = open_document(path)
    return ready(document) if isinstance(document, Lesson) else framed(completed(document))


class Document(QObject):
    changed = Signal()
    family_changing = Signal()  # just before a scene that has other views
    camera_moved = Signal()  # in place of `changed`, when nothing else has
    look_changed = Signal()  # after `changed`, if the view or the start has
    gesture_began = Signal()
    loaded = Signal()

    def __init__(self, scene: Scene, path: Path | None, parent: QObject) -> None:
        super().__init__(parent)
        self.scene = scene
        self.path = path
        self._gesture: object = None
        self.history = QUndoStack(self)
        self.slot = TaskSlot(self, Priority.PATHS)

    def edit(self, scene: Scene, title: str, gesture: object = None) -> None:
        """Edits in a row with the same gesture, such as those of one drag, undo as one."""
        if scene != self.scene:
            if gesture is None or gesture is not self._gesture:
                self.gesture_began.emit()
            self._gesture = gesture
            self._push(_Edit(self, scene, title, gesture))

    def _push(self, edit: "_Edit") -> None:
        """Qt could do the merging, but PySide never frees a command that Qt has merged."""
        history = self.history
        is_open = not (history.isClean() or history.canRedo())
        last = history.command(history.index() - 1)
        if is_open and isinstance(last, _Edit) and last.merge(edit):
            edit.redo()
            history.indexChanged.emit(history.index())
        else:
            history.push(edit)

    def edit_later(
        self,
        change: Callable[[Scene], Scene],
        title: str,
        gesture: object = None,
        refused: Callable[[UserError], object] | None = None,
    ) -> None:
        """For changes that survey the landscape, which takes too long to wait for.

        Without `refused`, an error goes to the slot's `failed`.
        """
        before = self.scene

        def attempt(_: object) -> Scene | UserError:
            try:
                return change(before)
            except UserError as error:
                return error.with_traceback(None)

        def deliver(result: Scene | UserError) -> None:
            if isinstance(result, UserError):
                (refused or self.slot.failed.emit)(result)
            elif self.scene is before:
                self.edit(result, title, gesture)
            else:
                self.edit_later(change, title, gesture, refused)

        self.slot.cancel()
        self.slot.submit(attempt, deliver)

    def edit_run_later(
        self,
        run: Run,
        change: Callable[[Scene, int], Scene],
        title: str,
        gesture: object = None,
        refused: Callable[[UserError], object] | None = None,
    ) -> None:
        """`change` gets the run's index, which other edits may have moved by then."""

        def if_still_there(scene: Scene) -> Scene:
            for index, each in enumerate(scene.runs):
                if (each.id, each.optimizer, each.text) == (run.id, run.optimizer, run.text):
                    return change(scene, index)
            return scene

        self.edit_later(if_still_there, title, gesture, refused)

    def look(self, **changes: object) -> None:
        """Changes the view, which is saved but is no step to undo."""
        self.show(with_view(self.scene, **changes))

    def show(self, scene: Scene) -> None:
        if scene == (before := self.scene):
            return
        self._take(scene)
        camera = scene.view.camera
        if camera != before.view.camera and scene == with_view(before, camera=camera):
            self.camera_moved.emit()
            return
        self.changed.emit()
        if (scene.view, scene.start) != (before.view, before.start):
            self.look_changed.emit()

    def _take(self, scene: Scene) -> None:
        if scene.family != self.scene.family:
            self.family_changing.emit()
        self.scene = scene

    def load(self, scene: Scene, path: Path | None) -> None:
        self.slot.cancel()
        self.path = path
        self.history.clear()
        self.loaded.emit()
        self._take(scene)
        self.changed.emit()
        self.look_changed.emit()

    def save(self, path: Path) -> None:
        save_document(self.scene, path)
        self.path = path
        self.history.setClean()
        self.changed.emit()


class _Edit(QUndoCommand):
    def __init__(self, document: Document, after: Scene, title: str, gesture: object) -> None:
        super().__init__(title)
        self._document, self._gesture = document, gesture
        self._before, self._after = document.scene, after

    def merge(self, other: "_Edit") -> bool:
        if self._gesture is None or other._gesture != self._gesture:
            return False
        self._after = other._after
        return True

    def undo(self) -> None:
        self._restore(self._before)

    def redo(self) -> None:
        self._restore(self._after)

    def _restore(self, scene: Scene) -> None:
        # The view stays as it is, but for what this edit itself changed in it.
        before, after = self._before.view, self._after.view
        parts = ["region", "map", "selected", *["plane", "panels"] * self._after.is_trained]
        names = [name for name in parts if getattr(before, name) != getattr(after, name)]
        view = replace(
            self._document.scene.view, **{name: getattr(scene.view, name) for name in names}
        )
        if len(view.region) != len(scene.view.region):
            view = replace(view, region=scene.view.region)
        self._document.show(replace(scene, view=view))
