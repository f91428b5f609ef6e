"""Runs all of the window's work on one pool of threads, in the order that the eye needs it.

A task runs a stage at a time, and holds no thread between its stages. The pool's threads borrow a
task and never own it, since letting go of it there could destroy a widget off the interface thread.
"""

import threading
import time
from collections.abc import Callable, Generator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cache, partial
from itertools import count
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, Qt, QTimer, Signal

from core.cancel import CancelToken


class Priority(IntEnum):
    """Each may use one thread fewer than the one before, so long work never shuts out short."""

    PATHS = 0
    LANDSCAPE = 1
    FIRST_MAP = 2  # coarse
    VERDICTS = 3
    DETAILS = 4  # typeset mathematics, overlays, advice, files
    SWEEPS = 5  # basins, clouds and tuning; and the later stages of all but these and maps
    REFINEMENT = 6  # their later stages

    @property
    def of_later_stages(self) -> "Priority":
        is_sweep = self in (Priority.FIRST_MAP, Priority.SWEEPS)
        return Priority.REFINEMENT if is_sweep else Priority.SWEEPS


THREADS = 9
URGENT = Priority.LANDSCAPE  # and above: what the frame that answers an edit must show
# Python runs one thread at a time, so a task pauses for any that comes before it.
RIGHT_OF_WAY = 0.25  # seconds, after which a task counts as a long one and pauses no other
LONGEST_HANDOVER = 2.0  # seconds that an urgent result keeps it, while the interface is busy
FRAME = 17  # milliseconds
GATHERING = 25  # milliseconds that an edit's urgent results wait for each other, to share a frame
DRAG = 0.2  # seconds; requests closer than this are a drag
MOST_EDITS = 6  # that all but a refinement pauses for, or a steady drag would never see it


@dataclass(eq=False)
class Task:
    stages: Generator[Any, None, None]
    token: CancelToken
    priority: Priority
    lane: object  # tasks with the same lane run one at a time
    report: Callable[["Task"], object]  # called on the interface thread after each stage
    is_single: bool  # whether its first result is known to be its last
    is_dragged: bool  # whether it closely follows its slot's last request
    asked_at_edit: int
    not_before: float = 0.0  # on the monotonic clock
    started_at: float | None = None
    is_first_stage: bool = True
    is_over: bool = False
    results: list[Any] = field(default_factory=list)  # of the latest stage: none or one
    error: Exception | None = None


class Scheduler(QObject):
    gathered = Signal()  # an edit's urgent results have been delivered, or are late
    engine_chosen = Signal()
    _stage_ended = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.edits = 0  # how many times urgent work has been asked for
        self._edited_at = -DRAG
        self._is_dragged = False
        self._tasks: dict[int, Task] = {}  # changed only on the interface thread
        self._numbers = count()
        self._changed = threading.Condition()  # guards the three below
        self._queued: list[int] = []
        self._running: dict[int, object] = {}  # their lanes
        self._right_of_way: dict[int, tuple[Priority, float]] = {}  # and until when
        self._pool = ThreadPoolExecutor(THREADS, "scheduler")
        self._clock = QTimer(self, singleShot=True, interval=FRAME)
        self._clock.timeout.connect(self.wake)
        self._ended: list[int] = []  # urgent tasks, waiting for the others
        self._gathering = QTimer(self, singleShot=True, interval=GATHERING)
        self._gathering.timeout.connect(self._report_gathered)
        self._stage_ended.connect(self._receive, Qt.ConnectionType.QueuedConnection)

    @property
    def is_idle(self) -> bool:
        return not self._tasks

    @property
    def is_gathering(self) -> bool:
        """Whether an edit's results are about to come, so that painting had better wait."""
        return self._gathering.isActive()

    @property
    def is_answering(self) -> bool:
        """Whether urgent work is under way, and has not yet taken long."""
        return self._urgent_tasks() > 0 and time.monotonic() < self._edited_at + RIGHT_OF_WAY

    def _urgent_tasks(self) -> int:
        return sum(task.priority <= URGENT for task in self._tasks.values())

    def queue(self, task: Task) -> None:
        """Its next stage."""
        number, now = next(self._numbers), time.monotonic()
        task.token.on_check = partial(self._give_way, number)
        with self._changed:
            self._tasks[number] = task
            self._queued.append(number)
            if task.priority <= URGENT:
                self._right_of_way[number] = task.priority, now + RIGHT_OF_WAY
        if task.priority <= URGENT and not self.is_gathering:
            self.edits += 1
            self._is_dragged = task.is_dragged
            self._edited_at = now
            self._gathering.start()
        self.wake()

    def wake(self) -> None:
        """Call after cancelling a task, so that it does not wait for its turn to end."""
        with self._changed:
            self._dispatch()
            if self._queued and not self._clock.isActive():
                self._clock.start()

    def _must_give_way(self, number: int) -> bool:
        task, now = self._tasks[number], time.monotonic()
        has_waited = self.edits - task.asked_at_edit >= MOST_EDITS
        is_owed = has_waited and task.priority < Priority.REFINEMENT
        if task.priority <= URGENT or task.token.is_cancelled or is_owed:
            return False
        return any(
            ahead < task.priority and now < until for ahead, until in self._right_of_way.values()
        )

    def _give_way(self, number: int) -> None:
        with self._changed:
            while self._must_give_way(number):
                self._changed.wait(RIGHT_OF_WAY / 5)

    def _may_start(self, number: int) -> bool:
        task = self._tasks[number]
        if task.token.is_cancelled:
            return len(self._running) < THREADS
        return (
            len(self._running) < THREADS - task.priority
            and task.lane not in self._running.values()
            and task.not_before <= time.monotonic()
            and not self._must_give_way(number)
        )

    def _dispatch(self) -> None:
        self._changed.notify_all()
        for number in sorted(self._queued, key=lambda number: self._tasks[number].priority):
            if self._may_start(number):
                task = self._tasks[number]
                self._queued.remove(number)
                self._running[number], task.started_at = task.lane, time.monotonic()
                if task.is_first_stage:
                    self._right_of_way[number] = task.priority, task.started_at + RIGHT_OF_WAY
                self._pool.submit(self._work, number)

    def _work(self, number: int) -> None:
        _run_stage(self._tasks[number])
        with self._changed:
            del self._running[number]
            self._right_of_way.pop(number, None)
            if (priority := self._tasks[number].priority) <= URGENT:
                self._right_of_way[number] = priority, time.monotonic() + LONGEST_HANDOVER
            self._stage_ended.emit(number)
            self._dispatch()

    def _receive(self, number: int) -> None:
        if self._tasks[number].priority > URGENT:
            self._report(number)
            return
        self._ended.append(number)
        if len(self._ended) == self._urgent_tasks() or not self.is_gathering:
            self._report_gathered()

    def _report_gathered(self) -> None:
        self._gathering.stop()
        try:
            while self._ended:
                # It keeps the right of way for the frame that shows it, and for a drag's next move.
                number, frames = self._ended.pop(0), 4 if self._is_dragged else 1
                QTimer.singleShot(frames * FRAME, self, partial(self._end_right_of_way, number))
                self._report(number)
        finally:
            if self._ended:  # a bug in one receiver must not strand the others
                self._gathering.start()
            self.gathered.emit()

    def _report(self, number: int) -> None:
        with self._changed:
            task = self._tasks.pop(number)
        task.token.on_check = None
        task.report(task)

    def _end_right_of_way(self, number: int) -> None:
        with self._changed:
            del self._right_of_way[number]
        self.wake()


@np.errstate(all="ignore")  # divergence is a result here, and overflows in any sum
def _run_stage(task: Task) -> None:
    task.results, task.is_over = [], True
    try:
        if not task.token.is_cancelled:
            task.results = [next(task.stages)]
            task.is_over = task.is_single
        if task.is_over:
            task.stages.close()
    except StopIteration:
        pass
    except Exception as error:  # handed to the interface thread, which raises what is a bug
        task.error = error


@cache
def scheduler() -> Scheduler:
    return Scheduler()
