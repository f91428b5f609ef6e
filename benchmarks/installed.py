"""How fast the tarball in dist/ starts from a read-only folder, beside the checkout."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from PIL import ImageGrab

from installers.targets import DIST, FILE_NAMES, ROOT
from tests.installers.using import shows_runs

REPEATS = 9


def runs_are_drawn():
    screen = ImageGrab.grab()
    window = screen.crop(screen.getbbox())
    width, height = window.size
    return shows_runs(window.crop((width // 4, 0, width // 2, height // 2)))  # past the sidebar


def start(command, *, window):
    """Seconds on the clock and on the processor, until it ends or its window shows the runs."""
    with tempfile.TemporaryDirectory() as home:
        fresh = {"DESCENT_LAB_HOME": home}  # or the next start would offer to recover this one
        began = time.perf_counter()
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, env=os.environ | fresh)
        if window:
            while not runs_are_drawn():
                assert process.poll() is None
                time.sleep(0.02)
            drawn = time.perf_counter()
            process.kill()
        usage = os.wait4(process.pid, 0)[2]
        return (drawn if window else time.perf_counter()) - began, usage.ru_utime + usage.ru_stime


def compare(copies):
    for title, words in (
        ("window, until the runs are drawn", []),
        ("run --json", ["run", "--json"]),
    ):
        # In turns, so that a change of load falls on both. The first round warms the caches.
        rounds = [
            [start([*command, *words], window=not words) for command in copies.values()]
            for _ in range(REPEATS + 1)
        ][1:]
        print(title)
        for name, times in zip(copies, zip(*rounds, strict=True), strict=True):
            clock, processor = map(statistics.median, zip(*times, strict=True))
            print(f"  {name:9} {clock:.2f} s, {processor:.2f} s of processor time")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["tar", "-xf", DIST / FILE_NAMES["tarball"], "-C", folder], check=True)
        subprocess.run(["chmod", "-R", "a-w", folder], check=True)
        (launcher,) = Path(folder).glob("*/descent-lab")
        compare({"checkout": [sys.executable, ROOT / "main.py"], "tarball": [launcher]})
