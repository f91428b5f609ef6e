"""Runs one task at a time off the interface thread. The newest request wins."""

import math
import threading
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple, TypeVar

import numpy as np
from PySide6.QtCore import QObject, QTimer, Signal

from core.cancel import CancelToken
from core.errors import Cancelled, UserError

T = TypeVar("T")

# Seconds that a task gets for its first result, or a steady drag would never see one.
PATIENCE = 0.3
# Requests closer than this are a drag, and their later stages wait as long for it to end.
DRAG = 0.2
BRIEF = 0.025  # seconds that the interface may wait for a task


class _Request(NamedTuple):
    task: Callable[[CancelToken], Iterable[Any]]
    deliver: Callable[[Any], object]
    token: CancelToken
    ended: threading.Event


class Worker(QObject):
    failed = Signal(object)
    _produced = Signal(object)
    _ended = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._running: _Request | None = None
        self._waiting: _Request | None = None
        self._thread = ThreadPoolExecutor(1, "worker")
        self._closing = threading.Lock()
        self._key: object = None
        self._patient_until = 0.0
        self._asked_at = -DRAG
        self._last_took = math.inf
        self._closed = False
        self._produced.connect(self._deliver)
        self._ended.connect(self._finish)

    @property
    def busy(self) -> bool:
        return self._running is not None

    def submit(
        self, task: Callable[[CancelToken], T], deliver: Callable[[T], object], key: object = None
    ) -> None:
        """A request with the same key as the last one is not made again."""
        self.submit_stages(lambda token: [task(token)], deliver, key)

    def submit_stages(
        self,
        task: Callable[[CancelToken], Iterable[T]],
        deliver: Callable[[T], object],
        key: object = None,
    ) -> None:
        """For a task that yields better and better results."""
        if self._closed or (key is not None and key == self._key):
            return
        token, now = CancelToken(), time.monotonic()
        if now - self._asked_at < DRAG:
            token.refine_from = now + DRAG
        self._key, self._asked_at = key, now
        self._waiting = _Request(task, deliver, token, threading.Event())
        if self._running is None:
            self._start_next()
        elif (patience := self._patient_until - time.monotonic()) <= 0:
            self._running.token.cancel()
        else:
            QTimer.singleShot(int(patience * 1000), self, self._running.token.cancel)

    def hurry(self) -> None:
        """Gets a new, quick task's result into the next frame, and has refinements make way."""
        if self._running and not self._waiting and self._last_took < BRIEF:
            CancelToken.make_way_until = time.monotonic() + 2 * BRIEF
            self._running.ended.wait(BRIEF)

    def cancel(self) -> None:
        """Nothing asked for so far will be delivered."""
        self._waiting = self._key = None
        if self._running:
            self._running.token.cancel()

    def close(self) -> None:
        """Call before deleting. It does not wait: a task that ends later is dropped."""
        with self._closing:
            self._closed = True
        self.cancel()
        self._thread.shutdown(wait=False)

    def _start_next(self) -> None:
        self._running, self._waiting = self._waiting, None
        if self._running:
            self._patient_until = time.monotonic() + PATIENCE
            self._thread.submit(self._work, self._running)

    @np.errstate(all="ignore")  # divergence is a result here, and overflows in any sum
    def _work(self, request: _Request) -> None:
        failure, began = None, time.thread_time()
        try:
            for result in request.task(request.token):
                with self._closing:
                    request.token.check()
                    if not self._closed:
                        self._produced.emit([result])
        except Exception as error:  # handed to the interface thread, which raises what is a bug
            failure = error
        self._last_took = time.thread_time() - began
        with self._closing:
            if not self._closed:
                self._ended.emit(failure)
        request.ended.set()

    def _deliver(self, boxed: list[object]) -> None:
        request, self._patient_until = self._running, 0
        if request and not request.token.flag.value:
            if self._waiting:
                request.token.cancel()
            request.deliver(boxed[0])

    def _finish(self, error: Exception | None) -> None:
        wanted = self._running and not self._running.token.flag.value and not self._waiting
        self._start_next()
        if isinstance(error, UserError):
            if wanted:
                self.failed.emit(error)
        elif error is not None and not isinstance(error, Cancelled):
            if wanted:  # or the last result would pass for this one's
                name = type(error).__name__
                self.failed.emit(
                    UserError("an unexpected error stopped this: {reason}", reason=name)
                )
            raise error
