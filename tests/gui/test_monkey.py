"""The monkey: a short run by default, and longer ones with --actions or --minutes."""

import ctypes
import gc
import sys
import threading
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
from PySide6.QtCore import qInstallMessageHandler
from PySide6.QtWidgets import QApplication

from core.engines.native import compiler
from core.scene.edits import with_setting
from core.scene.gallery import GALLERY, gallery_scene
from gui.i18n.language import set_language
from tests.gui.monkey import Monkey
from tests.gui.staleness import changed_by_repainting, stale_results

READINGS = 120
SHORTEST_SOAK = 600  # seconds; before that, caches are still filling


class Reading(NamedTuple):
    megabytes: float
    threads: float
    kernels: float
    widgets: float


# How far the last third of a soak may lie above the middle third.
ALLOWED_SHARE = Reading(megabytes=0.02, threads=0, kernels=0.1, widgets=0.1)
ALLOWED_AMOUNT = Reading(megabytes=0, threads=4, kernels=8, widgets=150)


def reading():
    gc.collect()
    ctypes.CDLL(None).malloc_trim(0)  # as the app does now and then; else when it last did decides
    status = dict(line.split(":", 1) for line in Path("/proc/self/status").read_text().splitlines())
    return Reading(
        int(status["VmRSS"].split()[0]) // 1024,
        int(status["Threads"]),
        len(compiler.kernels),
        len(QApplication.allWidgets()),
    )


def thirds(readings):
    return [np.median(part, axis=0) for part in np.array_split(readings, 3)]


def still_rising(readings):
    _, middle, last = thirds(readings)
    rising = last > middle * (1 + np.array(ALLOWED_SHARE)) + ALLOWED_AMOUNT
    return [name for name, rises in zip(Reading._fields, rising, strict=True) if rises]


def test_a_leak_is_told_from_a_cache_that_fills():
    readings = [Reading(300 + n, 30 + n % 3, min(15 * n, 128), 400) for n in range(READINGS)]
    assert still_rising(readings) == ["megabytes"]


def test_results_that_lag_behind_the_scene_are_noticed(app):
    assert list(stale_results(app.window)) == []
    shown = app.scene
    app.session.document.scene = with_setting(shown, 0, "lr", 0.01)  # without telling anyone
    assert list(stale_results(app.window)) == ["the paths"]
    app.session.document.scene = shown


@pytest.mark.no_qt_log
@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_monkey(pytestconfig, tmp_path, monkeypatch):
    seed, actions, minutes = map(pytestconfig.getoption, ("seed", "actions", "minutes"))
    monkey, began, readings = Monkey(seed, tmp_path), time.monotonic(), []
    monkeypatch.setattr(sys, "excepthook", monkey.note_error)
    monkeypatch.setattr(threading, "excepthook", lambda failure: monkey.note_error(*failure[:3]))
    handler = qInstallMessageHandler(lambda _, __, text: monkey.note_fault(f"Qt: {text}"))
    print(f"\nseed {seed}\n{'seconds':>10}{'actions':>10}", *(f"{n:>9}" for n in Reading._fields))
    share = seconds = due = 0
    try:
        while share < 1:
            monkey.act()
            seconds, done = time.monotonic() - began, monkey.done.total()
            share = seconds / (60 * minutes) if minutes else done / actions
            if share >= 1 or (share >= due and seconds > 30):
                due = share + 1 / READINGS
                readings.append(reading())
                print(f"{seconds:10.0f}{done:10}", *(f"{n:9}" for n in readings[-1]), flush=True)
        monkey.finish()
    finally:
        qInstallMessageHandler(handler)
        set_language("en")
    for name, count in monkey.done.most_common():
        print(f"{name:>16}{count:7} in {monkey.seconds[name]:.0f} s")
    print(*(f"{count} checks {kind}" for kind, count in monkey.checks.items()), sep="\n")
    if len(readings) >= 3:
        print("medians of the thirds:", *thirds(readings))
    assert list(monkey.faults) == []
    assert monkey.checks["compared with the scene"]
    if minutes and seconds >= SHORTEST_SOAK:
        assert still_rising(readings) == []
        print("Memory, threads, kernels and widgets have levelled off.")


def test_a_changed_trail_returns_to_its_place_under_the_others(launch):
    app = launch(gallery_scene(GALLERY["bumpy"]))

    def settle():
        app.settle()
        app.qtbot.waitUntil(lambda: not app.plane.settling.isActive())
        app.settle()
        return True

    for step_size in (9, 10):  # the second reuses the other runs' trails
        app.session.document.edit(with_setting(app.scene, 0, "lr", step_size), "γ")
        app.settle()
    assert changed_by_repainting(app.window, settle) == []
