import statistics
import time

from core.engines.choice import ENGINE_NAMES, load_engine


def measure(action, repeats=7):
    """The first call's time and the median of the later ones, in milliseconds."""
    times = []
    for _ in range(repeats + 1):
        began = time.perf_counter()
        action()
        times.append(1e3 * (time.perf_counter() - began))
    return times[0], statistics.median(times[1:])


def available_engines():
    names = []
    for name in ENGINE_NAMES:
        engine = load_engine(name)
        absent = isinstance(engine, str)
        print(f"{name}: {f'not measured ({engine})' if absent else engine.describe()}")
        names += [] if absent else [name]
    return names
