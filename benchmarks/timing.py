import time

from core.engines.catalogue import ENGINES
from core.engines.choice import load_engine

LONG = 4000  # milliseconds; compiling is a small part of a call this long


def timed(action):
    """Milliseconds, and the result."""
    began = time.perf_counter()
    result = action()
    return 1e3 * (time.perf_counter() - began), result


def quickest(action):
    """Of up to ten calls within about a second, after one that compiles."""
    first, result = timed(action)
    times = [first] if first > LONG else []
    while len(times) < 10 and sum(times) < 700:
        times.append(timed(action)[0])
    return min(times), result


def available_engines():
    names = []
    for name in ENGINES:
        engine = load_engine(name)
        absent = isinstance(engine, str)
        print(f"{name}: {f'not measured ({engine})' if absent else engine.describe()}")
        names += [] if absent else [name]
    return names


def report(work, ours, peer_name, peer, target=None, unit="ms"):
    """One row. The target is how many times faster than the peer we mean to be."""
    ratio = peer / ours
    verdict = f"  (aim {target:.2f}x: {'met' if ratio >= target else 'SHORT'})" if target else ""
    print(
        f"{work:46} {ours:8.1f} {unit}; {peer_name} {peer:.1f}; {ratio:.2f}x{verdict}", flush=True
    )
    return ratio
