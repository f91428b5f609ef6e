"""Collects garbage only on the interface thread, between events.

Python would do it on whichever thread allocates next, and so destroy Qt's objects off their thread.
"""

import gc

from PySide6.QtCore import QAbstractEventDispatcher

THRESHOLDS = 2000, 10, 10  # as gc.set_threshold means them


def _collect_if_due() -> None:
    due = [count > most for count, most in zip(gc.get_count(), THRESHOLDS, strict=True)]
    if due[0]:
        gc.collect(2 if due[2] else 1 if due[1] else 0)


def collect_between_events() -> None:
    gc.set_threshold(0)
    QAbstractEventDispatcher.instance().awake.connect(_collect_if_due)
