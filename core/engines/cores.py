"""Shares a job's cells among the processor's cores."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait

from core.engines.job import Job

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1

_pool = ThreadPoolExecutor(CORES, "core")


def share_out(job: Job, size: int, run: Callable[[int, int], object], threads: int = CORES) -> None:
    """Calls `run(first, last)` for each chunk of so many cells. It should release the GIL."""
    chunks = job.chunks(size)

    def work() -> None:
        for first, last in chunks:
            run(first, last)
            job.control.finished(last - first)

    helpers = [_pool.submit(work) for _ in range(min(threads - 1, (job.cells - 1) // size))]
    try:
        work()
    except KeyboardInterrupt:
        job.control.cancel()
        raise
    finally:
        started = [helper for helper in helpers if not helper.cancel()]
        wait(started)  # the arrays must outlive their writers
    for helper in started:
        helper.result()
    job.control.check()
