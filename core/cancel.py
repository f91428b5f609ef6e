"""Lets one thread follow, pause or call off a computation on another."""

import ctypes
from collections.abc import Callable

from core.errors import Cancelled


class CancelToken:
    def __init__(self, on_progress: Callable[[int], object] | None = None) -> None:
        self.flag = ctypes.c_uint8(0)  # compiled loops read this byte
        self.on_progress = on_progress
        self.on_check: Callable[[], object] | None = None  # may block, to pause the computation

    @property
    def is_cancelled(self) -> bool:
        return bool(self.flag.value)

    def cancel(self) -> None:
        self.flag.value = 1

    def check(self) -> None:
        if self.on_check:
            self.on_check()
        if self.flag.value:
            raise Cancelled

    def finished(self, cells: int) -> None:
        self.check()
        if self.on_progress:
            self.on_progress(cells)
