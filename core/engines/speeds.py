"""Decides from measured speeds whether a job is worth a GPU.

Compiling for a GPU takes as long as hundreds of small maps take the processor. So a kernel stays on
the processor until the time spent on it there would have paid for that, and it moves only if the
card is faster. A card that is weak in float64, as most are, is never tried.
"""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

from core.engines.arrays.job import ArrayJob
from core.engines.catalogue import ENGINES, ON_GPU
from core.engines.cores import CORES
from core.engines.job import Job

COMPILE_SECONDS = {Job: 0.6, ArrayJob: 2.0}
# Of one core, until a job has been timed: evaluations of a small gradient, and multiply-adds.
USUAL_SPEED, RATED_SPEED = 1e9, 2.4e10
MARGIN = 2  # by which a card's rating must beat the processor's, since ratings flatter


@dataclass
class _History:
    speeds: dict[bool, float] = field(default_factory=dict)  # by whether it was on the GPU
    spent: float = 0  # seconds on the processor, in jobs that could have filled a GPU


# Weak, or it would keep programs, and so their kernels, that nothing else wants.
_histories: WeakKeyDictionary[object, dict[Hashable, _History]] = WeakKeyDictionary()


def _history(job: Job | ArrayJob) -> _History:
    """A GPU has a kernel for each size of a program on arrays."""
    sizes = (*job.sizes.values(), job.rows) if isinstance(job, ArrayJob) else ()
    return _histories.setdefault(job.program, {}).setdefault(sizes, _History())


def note_speed(job: Job | ArrayJob, engine: str) -> None:
    """A job with few cells says little, since it fills neither a GPU nor the vector lanes."""
    if job.seconds and ENGINES[ON_GPU].suits(job.threads, job.cells * job.cost):
        history, on_gpu = _history(job), ENGINES[engine].needs_gpu
        history.speeds[on_gpu] = job.cells * (job.cost + 1) / job.seconds
        history.spent += 0 if on_gpu else job.seconds


def is_worth_a_gpu(job: Job | ArrayJob, rated_speed: Callable[[], float]) -> bool:
    """`rated_speed` is the card's, and is asked for only if needed, since that loads CuPy."""
    history = _history(job)
    on_processor = history.speeds.get(False, CORES * USUAL_SPEED)
    if True in history.speeds:
        return history.speeds[True] > on_processor
    if history.spent + job.cells * job.cost / on_processor < COMPILE_SECONDS[type(job)]:
        return False
    return rated_speed() > MARGIN * CORES * RATED_SPEED
