"""python -m benchmarks [name ...]. Only `window` and `maps` need Qt."""

import subprocess
import sys

NAMES = ("sweeps", "clouds", "tables", "window", "maps")

for name in sys.argv[1:] or NAMES:
    if name not in NAMES:
        sys.exit(f"unknown benchmark {name}: choose from {', '.join(NAMES)}")
    # A process each, so that one's threads and caches do not slow the next.
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=True)
