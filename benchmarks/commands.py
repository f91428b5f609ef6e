"""Each command in a new process, small and ten times as large: its time and its peak memory."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.cases import LONG_TERMS, TYPED_LOSSES, long_formula
from benchmarks.timing import report

FORMULA = next(iter(TYPED_LOSSES))
SCENE = ["--loss", FORMULA, "--start=2,-1"]
GRID = "--optimizer momentum --vary lr=0.001:1:{}:log --vary beta=0:0.99:512 -o map.npz --steps {}"
CLOUD = "--optimizer sgd:lr=0.05,noise=1 --particles {} --steps {} -o cloud.npz"
COMMANDS = {
    "run, steps": ("run --steps {}", 10_000),
    "sweep, cells": ("sweep " + GRID.format("{}", 300), 512),
    "sweep, steps": ("sweep " + GRID.format(512, "{}"), 300),
    "cloud, particles": ("cloud " + CLOUD.format("{}", 1000), 100_000),
    "cloud, steps": ("cloud " + CLOUD.format(100_000, "{}"), 1000),
    "render PNG, steps": ("render --steps {} -o out.png", 1000),
    "render SVG, steps": ("render --view contour --steps {} -o out.svg", 1000),
    "render MP4, steps": ("render --size 1280x720 --steps {} -o out.mp4", 200),
    "save, steps": ("save --steps {} -o out.descent", 1000),
}
JAX_SCRIPT = f"""
import numpy
from benchmarks.cases import case_of
from benchmarks.peers.with_jax import jax_sweep
numpy.savez("map.npz", jax_sweep(case_of({FORMULA!r}, "momentum"), 1)())
"""


def in_new_process(arguments):
    """Milliseconds and megabytes."""
    with tempfile.TemporaryDirectory() as folder:
        began, quiet = time.perf_counter(), subprocess.DEVNULL
        environment = os.environ | {"PYTHONPATH": str(Path.cwd())}
        process = subprocess.Popen(
            [sys.executable, *arguments], cwd=folder, env=environment, stdout=quiet, stderr=quiet
        )
        _, status, usage = os.wait4(process.pid, 0)
        assert status == 0, arguments
        return 1e3 * (time.perf_counter() - began), usage.ru_maxrss / 1024


def ours(words):
    command, *options = words.split()
    return in_new_process(["-m", "main", command, *SCENE, *options])


if __name__ == "__main__":
    for name, (words, size) in COMMANDS.items():
        (small, little), (large, much) = (ours(words.format(n)) for n in (size, 10 * size))
        print(
            f"{name:18} {size:7,}: {small:6.0f} ms, {little:4.0f} MB; "
            f"ten times: {large:6.0f} ms, {much:4.0f} MB"
        )
    for term in LONG_TERMS:
        arguments = ["-m", "main", "run", "--loss", long_formula(term)]
        least = min(in_new_process(arguments)[0] for _ in range(3))
        print(f"run, 2,000 characters of {term:40} {least:5.0f} ms (aim 1,000)")
    peer = min(in_new_process(["-c", JAX_SCRIPT])[0] for _ in range(3))
    report(
        "sweep, whole command",
        min(ours("sweep " + GRID.format(512, 300))[0] for _ in range(3)),
        "a JAX script",
        peer,
    )
