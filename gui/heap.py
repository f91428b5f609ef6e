"""Keeps glibc from hoarding memory.

It gives each thread a heap of its own, which stays as large as it ever was. Each view has a worker,
so over a lecture the process would grow by a gigabyte that it does not use.
"""

import ctypes
import sys

M_ARENA_MAX = -8
HEAPS = 2


def share_heaps_between_threads() -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).mallopt(M_ARENA_MAX, HEAPS)
