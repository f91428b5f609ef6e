"""Time and peak memory for a two-column CSV, each in a fresh process, beside numpy.loadtxt."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

MEASURE = """
import time, numpy
from pathlib import Path
from core.data.reader import open_table
from main import main
began = time.perf_counter()
{}
print(f"{{time.perf_counter() - began:6.2f}} s", end=", ")
print(next(line for line in open("/proc/self/status") if "VmHWM" in line).split(None, 1)[1].strip())
"""


def main():
    with tempfile.TemporaryDirectory() as folder:
        table, scene = Path(folder, "table.csv"), Path(folder, "scene.descent")
        for rows in (100_000, 1_000_000):
            x = np.random.default_rng(0).normal(size=(rows, 2)) @ [[1, 2], [0, 1]]
            np.savetxt(table, x, "%.8g", ",", header="x,y", comments="")
            print(f"{rows:,} rows")
            for name, code in {
                "numpy.loadtxt": f"numpy.loadtxt({str(table)!r}, delimiter=',', skiprows=1)",
                "our reader": f"open_table(Path({str(table)!r}))",
                "save --data": f"main(['save', '--data', {str(table)!r}, '-o', {str(scene)!r}])",
                "run the scene": f"main(['run', {str(scene)!r}, '--json'])",
            }.items():
                command = [sys.executable, "-c", MEASURE.format(code)]
                done = subprocess.run(command, capture_output=True, text=True, check=True)
                print(f"  {name:16}", done.stdout.splitlines()[-1])


if __name__ == "__main__":
    main()
