"""Runs one task at a time off the interface thread. The newest request wins."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple, TypeVar

from PySide6.QtCore import QObject, QTimer, Signal

from core.engines.job import Control
from core.errors import Cancelled, UserError

T = TypeVar("T")

# A task younger than this is left to finish, or a steady drag would never see a result.
PATIENCE = 0.3


class _Request(NamedTuple):
    task: Callable[[Control], Any]
    deliver: Callable[[Any], object]
    control: Control


class Worker(QObject):
    failed = Signal(object)
    _ended = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._running: _Request | None = None
        self._waiting: _Request | None = None
        self._thread = ThreadPoolExecutor(1, "worker")
        self._closing = threading.Lock()
        self._started = 0.0
        self._closed = False
        self._ended.connect(self._finish)

    @property
    def busy(self) -> bool:
        return self._running is not None

    def submit(self, task: Callable[[Control], T], deliver: Callable[[T], object]) -> None:
        if self._closed:
            return
        self._waiting = _Request(task, deliver, Control())
        if self._running is None:
            self._start_next()
        elif time.monotonic() - self._started > PATIENCE:
            self._running.control.cancel()
        else:
            QTimer.singleShot(int(PATIENCE * 1000), self, self._running.control.cancel)

    def cancel(self) -> None:
        """Nothing asked for so far will be delivered."""
        self._waiting = None
        if self._running:
            self._running.control.cancel()

    def close(self) -> None:
        """Call before deleting. It does not wait: a task that ends later is dropped."""
        with self._closing:
            self._closed = True
        self.cancel()
        self._thread.shutdown(wait=False)

    def _start_next(self) -> None:
        self._running, self._waiting = self._waiting, None
        if self._running:
            self._started = time.monotonic()
            self._thread.submit(self._work, self._running)

    def _work(self, request: _Request) -> None:
        ending: tuple[object, Exception | None]
        try:
            ending = request.task(request.control), None
        except Exception as error:  # handed to the interface thread, which raises what is a bug
            ending = None, error
        with self._closing:
            if not self._closed:
                self._ended.emit(ending)

    def _finish(self, ending: tuple[object, Exception | None]) -> None:
        result, error = ending
        request = self._running
        assert request is not None
        wanted = not request.control.flag.value
        try:
            if error is None and wanted:
                request.deliver(result)
            elif isinstance(error, UserError) and wanted:
                self.failed.emit(error)
            elif error is not None and not isinstance(error, Cancelled | UserError):
                raise error
        finally:
            self._start_next()
