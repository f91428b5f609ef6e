"""python -m benchmarks [name ...]. The first three need no Qt."""

import os
import subprocess
import sys
import tempfile

NAMES = (
    *("sweeps", "clouds", "tables"),
    *("commands", "formulas", "maps", "frames", "sliders", "startup"),
)

for name in sys.argv[1:] or NAMES:
    if name not in NAMES:
        sys.exit(f"unknown benchmark {name}: choose from {', '.join(NAMES)}")
    print(f"\n== {name}", flush=True)
    # A process each, so that one's threads and caches do not slow the next.
    with tempfile.TemporaryDirectory() as settings:
        command = [sys.executable, "-m", f"benchmarks.{name}"]
        as_installed = {"DESCENT_LAB_HOME": settings, "PYTHONDONTWRITEBYTECODE": ""}
        subprocess.run(command, env=os.environ | as_installed, check=True)
