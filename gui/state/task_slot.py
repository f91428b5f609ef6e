"""One line of work, such as a view's picture. The newest request wins; none outlives its owner."""

import time
from collections.abc import Callable, Generator, Iterable
from functools import partial
from typing import TypeVar

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QApplication

from core.cancel import CancelToken
from core.errors import Cancelled, EngineError, UserError
from gui.state.scheduler import DRAG, Priority, Task, scheduler

T = TypeVar("T")

# Seconds that a task gets for its first result, or a steady drag would never see one.
PATIENCE = 0.3
DIALOG_POLL = 50  # milliseconds


class TaskSlot(QObject):
    """Slots that share a `lane` never run at once. With `after_drags`, even a first stage waits.

    With `after_dialogs`, results wait while a dialog is open, so that a file which is slow to read
    does not replace what the dialog is about.
    """

    failed = Signal(object)

    def __init__(
        self,
        owner: QObject,
        priority: Priority,
        *,
        lane: str = "",
        after_drags: bool = False,
        after_dialogs: bool = False,
    ) -> None:
        super().__init__(owner)
        self._priority, self._lane, self._after_drags = priority, lane or object(), after_drags
        self._after_dialogs = after_dialogs
        self._tasks: list[Task] = []  # the oldest first
        self._key: object = None
        self._asked_at = -DRAG
        self._unanswered_since: int | None = None  # as the scheduler counts edits
        self._closed = False
        self._again: Callable[[], None] | None = None  # the last request, if an engine failed it
        scheduler().engine_chosen.connect(self._retry)
        self.destroyed.connect(partial(_cancel, self._tasks))

    @property
    def busy(self) -> bool:
        return bool(self._tasks)

    @property
    def is_dragged(self) -> bool:
        """Whether a request made now would closely follow the last."""
        return time.monotonic() - self._asked_at < DRAG

    def submit(
        self, work: Callable[[CancelToken], T], deliver: Callable[[T], object], key: object = None
    ) -> None:
        """A request with the same key as the last one is not made again."""
        self._request(lambda token: [work(token)], deliver, key, is_single=True)

    def submit_stages(
        self,
        work: Callable[[CancelToken], Iterable[T]],
        deliver: Callable[[T], object],
        key: object = None,
    ) -> None:
        """For work that yields better and better results."""
        self._request(work, deliver, key, is_single=False)

    def cancel(self) -> None:
        """Nothing asked for so far will be delivered."""
        self._key = self._again = None
        if self._tasks:
            _cancel(self._tasks)
            scheduler().wake()

    def close(self) -> None:
        """Cancels, and takes no more requests. It does not wait."""
        self._closed = True
        self.cancel()

    def _retry(self) -> None:
        """A picture is asked for only once, so it would stay that of an older scene."""
        if again := self._again:
            self._key = None
            again()

    def _request(
        self,
        work: Callable[[CancelToken], Iterable[T]],
        deliver: Callable[[T], object],
        key: object,
        *,
        is_single: bool,
    ) -> None:
        if self._closed or (key is not None and key == self._key):
            return
        token, now = CancelToken(), time.monotonic()
        calm_from = now + DRAG if self.is_dragged else 0.0  # later stages wait for a drag to end
        self._key, self._asked_at, self._again = key, now, None
        if self._unanswered_since is None or not self._tasks:
            self._unanswered_since = scheduler().edits
        for older in self._tasks:
            left = (older.started_at or 0) + PATIENCE - now
            if older.is_first_stage and left > 0:
                QTimer.singleShot(int(1000 * left), self, older.token.cancel)
            else:
                older.token.cancel()
        task = Task(
            _stages(work, token),
            token,
            self._priority,
            self._lane,
            partial(self._after_stage, work, deliver, calm_from),
            is_single,
            calm_from > 0,
            self._unanswered_since,
            calm_from if self._after_drags else 0.0,
        )
        self._tasks.append(task)
        scheduler().queue(task)

    def _after_stage(
        self,
        work: Callable[[CancelToken], Iterable[T]],
        deliver: Callable[[T], object],
        calm_from: float,
        task: Task,
    ) -> None:
        """Holding `work` keeps any widget in it until this thread lets go."""
        if self._after_dialogs and task.results and QApplication.activeModalWidget():
            again = partial(self._after_stage, work, deliver, calm_from, task)
            QTimer.singleShot(DIALOG_POLL, self, again)
            return
        is_wanted, is_newest = not task.token.is_cancelled, task is self._tasks[-1]
        results, error, task.error = task.results, task.error, None
        if task.is_over:
            self._tasks.remove(task)
        else:
            if not is_newest:
                task.token.cancel()
            task.priority = self._priority.of_later_stages
            task.is_first_stage, task.not_before = False, calm_from
            scheduler().queue(task)
        if is_wanted and results:
            self._unanswered_since = None
            deliver(results[0])
        if isinstance(error, UserError):
            if is_wanted and is_newest:
                if isinstance(error, EngineError) and (key := self._key) is not None:
                    request = partial(self._request, is_single=task.is_single)
                    self._again = partial(request, work, deliver, key)
                self.failed.emit(error)
        elif error is not None and not isinstance(error, Cancelled):
            if is_wanted and is_newest:  # or the last result would pass for this one's
                name = type(error).__name__
                self.failed.emit(
                    UserError("an unexpected error stopped this: {reason}", reason=name)
                )
            raise error


def _stages(
    work: Callable[[CancelToken], Iterable[T]], token: CancelToken
) -> Generator[T, None, None]:
    yield from work(token)


def _cancel(tasks: list[Task], *_: object) -> None:
    for task in tasks:
        task.token.cancel()


def close_slots(owner: QObject) -> None:
    """For an owner that is deleted later, and must get no result meanwhile."""
    for slot in owner.findChildren(TaskSlot):
        slot.close()


def busy_slots(owner: QObject) -> list[TaskSlot]:
    return [slot for slot in owner.findChildren(TaskSlot) if slot.busy]
