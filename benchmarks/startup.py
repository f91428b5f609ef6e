"""From a new process to the first painted path, its memory, and its cost at rest."""

import statistics
import subprocess
import sys
import time

from benchmarks.timing import report

STARTS = 7

# Each prints a line at its first frame, and its resident megabytes a little later.
_ENDING = """
import os
def first_frame():
    from PySide6.QtCore import QTimer
    QTimer.singleShot(0, lambda: print(flush=True))
    QTimer.singleShot(2500, finish)
def finish():
    print(int(open("/proc/self/statm").read().split()[1]) / 256, flush=True)
    os._exit(0)
"""
BARE = f"""{_ENDING}
from PySide6.QtCore import Qt
from benchmarks.peers.with_pyqtgraph import bare_window
application, view = bare_window()
view.frameSwapped.connect(first_frame, Qt.ConnectionType.SingleShotConnection)
application.exec()
"""
OURS = f"""{_ENDING}
import main
from core.commands import loading
def load(name, load=loading.import_module):
    module = load(name)
    if name == "gui.app":
        from gui.views.trail_plot import TrailPlot
        def once(*arguments, paint=TrailPlot._paint_head):
            TrailPlot._paint_head = paint
            paint(*arguments)
            first_frame()
        TrailPlot._paint_head = once
    return module
loading.import_module = load
main.main([])
"""


def start_once(script):
    began = time.perf_counter()
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        return 1e3 * (time.perf_counter() - began), float(process.stdout.readline())


def at_rest():
    from PySide6.QtWidgets import QWidget

    from benchmarks import screen

    screen.start()
    window, repaints = screen.opened(screen.six_runs()), []
    screen.play(window.session)
    screen.wait(1)
    window.session.playback.set_playing(False)
    screen.wait(2)
    signals = [screen.Paints(widget).shown for widget in window.findChildren(QWidget)]
    for shown in (*signals, window.views.panels["surface"].view.view.frameSwapped):
        shown.connect(lambda: repaints.append(1))
    began = time.process_time()
    screen.wait(5)
    print(f"paused: {20 * (time.process_time() - began):.2f}% of a core, {len(repaints)} repaints")
    screen.close(window)


if __name__ == "__main__":
    runs = [(*start_once(OURS), *start_once(BARE)) for _ in range(STARTS)]
    ours, our_memory, bare, bare_memory = map(statistics.median, zip(*runs, strict=True))
    report("start to first painted path", ours, "bare window", bare, 1 / 1.15)
    report("memory", our_memory, "bare window", bare_memory, 1 / 1.5, "MB")
    at_rest()
