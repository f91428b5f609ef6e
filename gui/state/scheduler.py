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
    VERDICTS = 2
    DETAILS = 3  # typeset mathematics, overlays, advice, files
    SWEEPS = 4  # maps, clouds and tuning; and any other task's later stages
    REFINEMENT = 5  # a sweep's later stages


THREADS = 8
# Paths and the landscape are urgent: other work pauses for them, and for the frame that shows them.
URGENT = Priority.LANDSCAPE
RIGHT_OF_WAY = 0.25  # seconds, after which an urgent task counts as a long one
LONGEST_HANDOVER = 2.0  # seconds that its result may wait for a busy interface
FRAME = 17  # milliseconds
GATHERING = 20  # milliseconds that an edit's urgent results wait for each other, to share a frame
MOST_EDITS = 3  # that all but a refinement gives way to, or a steady drag would never see it


@dataclass(eq=False)
class Task:
    stages: Generator[Any, None, None]
    token: CancelToken
    priority: Priority
    lane: object  # tasks with the same lane run one at a time
    report: Callable[["Task"], object]  # called on the interface thread after each stage
    is_single: bool  # whether its first result is known to be its last
    asked_at_edit: int
    not_before: float = 0.0  # on the monotonic clock
    started_at: float | None = None
    is_first_stage: bool = True
    is_over: bool = False
    results: list[Any] = field(default_factory=list)  # of the latest stage: none or one
    error: Exception | None = None


class Scheduler(QObject):
    _stage_ended = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.edits = 0  # how many have had their urgent results
        self._tasks: dict[int, Task] = {}  # changed only on the interface thread
        self._numbers = count()
        self._changed = threading.Condition()  # guards the three below
        self._queued: list[int] = []
        self._running: dict[int, object] = {}  # their lanes
        self._urgent_until: dict[int, float] = {}
        self._pool = ThreadPoolExecutor(THREADS, "scheduler")
        self._clock = QTimer(self, singleShot=True, interval=FRAME)
        self._clock.timeout.connect(self.wake)
        self._gathered: list[int] = []
        self._gathering = QTimer(self, singleShot=True, interval=GATHERING)
        self._gathering.timeout.connect(self._report_gathered)
        self._stage_ended.connect(self._receive, Qt.ConnectionType.QueuedConnection)

    @property
    def is_idle(self) -> bool:
        return not self._tasks

    @property
    def is_gathering(self) -> bool:
        """Whether an edit's results are about to come, and the next frame had better wait."""
        return self._gathering.isActive()

    def queue(self, task: Task) -> None:
        """Its next stage."""
        number = next(self._numbers)
        task.token.on_check = partial(self._give_way, number)
        with self._changed:
            self._tasks[number] = task
            self._queued.append(number)
            if task.priority <= URGENT:
                self._urgent_until[number] = time.monotonic() + RIGHT_OF_WAY
                if not self.is_gathering:
                    self._gathering.start()
        self.wake()

    def wake(self) -> None:
        """Call after cancelling a task, so that it does not wait for its turn to end."""
        with self._changed:
            self._dispatch()
            if self._queued and not self._clock.isActive():
                self._clock.start()

    def _must_give_way(self, number: int) -> bool:
        task = self._tasks[number]
        has_waited = self.edits - task.asked_at_edit >= MOST_EDITS
        is_owed = has_waited and task.priority < Priority.REFINEMENT
        if task.priority <= URGENT or task.token.is_cancelled or is_owed:
            return False
        return max(self._urgent_until.values(), default=0) > time.monotonic()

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
                self._queued.remove(number)
                self._running[number] = self._tasks[number].lane
                self._tasks[number].started_at = time.monotonic()
                self._pool.submit(self._work, number)

    def _work(self, number: int) -> None:
        _run_stage(self._tasks[number])
        with self._changed:
            del self._running[number]
            if number in self._urgent_until:
                self._urgent_until[number] = time.monotonic() + LONGEST_HANDOVER
            self._stage_ended.emit(number)
            self._dispatch()

    def _receive(self, number: int) -> None:
        if self._tasks[number].priority > URGENT:
            self._report(number)
            return
        self._gathered.append(number)
        urgent = sum(task.priority <= URGENT for task in self._tasks.values())
        if len(self._gathered) == urgent or not self.is_gathering:
            self._report_gathered()

    def _report_gathered(self) -> None:
        self._gathering.stop()
        self.edits += bool(self._gathered)
        try:
            while self._gathered:
                self._report(self._gathered.pop(0))
        finally:
            if self._gathered:  # a bug in one receiver must not strand the others
                self._gathering.start()

    def _report(self, number: int) -> None:
        with self._changed:
            task = self._tasks.pop(number)
        task.token.on_check = None
        if task.priority <= URGENT:
            QTimer.singleShot(FRAME, self, partial(self._end_right_of_way, number))
        task.report(task)

    def _end_right_of_way(self, number: int) -> None:
        with self._changed:
            del self._urgent_until[number]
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
