"""Lets one thread follow or call off a computation on another."""

import ctypes
import time
from collections.abc import Callable

from core.errors import Cancelled


class CancelToken:
    """Lets another thread follow a computation or call it off."""

    make_way_until = 0.0  # all refinements pause until then, while the window answers an edit

    def __init__(self, on_progress: Callable[[int], object] | None = None) -> None:
        self.flag = ctypes.c_uint8(0)  # compiled loops read this byte
        self.on_progress = on_progress
        self.refine_from = 0.0  # on the monotonic clock
        self._refining = False

    def cancel(self) -> None:
        self.flag.value = 1

    def check(self) -> None:
        if self.flag.value:
            raise Cancelled

    def before_refining(self) -> None:
        """Leaves the cores alone while a drag may still make a finer result useless."""
        self._refining = True
        while time.monotonic() < max(self.refine_from, CancelToken.make_way_until):
            self.check()
            time.sleep(0.005)

    def finished(self, cells: int) -> None:
        if self._refining:
            self.before_refining()
        self.check()
        if self.on_progress:
            self.on_progress(cells)
