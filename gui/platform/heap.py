"""Keeps glibc from hoarding memory.

It gives each thread a heap of its own, which stays as large as it ever was. Any thread of the pool
may make a large map, so the process would keep room for one on each of them.
"""

import ctypes
import sys

from PySide6.QtCore import QObject, QTimer

M_ARENA_MAX = -8
HEAPS = 2
TRIM_EVERY = 30_000  # milliseconds


def keep_heaps_small(application: QObject) -> None:
    if sys.platform == "linux":
        glibc = ctypes.CDLL(None)
        glibc.mallopt(M_ARENA_MAX, HEAPS)
        timer = QTimer(application, interval=TRIM_EVERY)
        timer.timeout.connect(lambda: glibc.malloc_trim(0))
        timer.start()
