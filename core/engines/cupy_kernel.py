"""A compiled CUDA kernel, and the many short launches that run a job on it.

A launch cannot be cancelled, and a display driver resets the card after two seconds of one.
"""

import time
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NamedTuple, TypeAlias

import cupy
import numpy as np

from core.arrays import Array
from core.engines.arrays.job import ArrayJob
from core.engines.job import Job

LAUNCH_SECONDS, LONGEST_LAUNCH = 0.05, 0.1
FIRST_PAUSE = 1e-4  # seconds: so soon that even the GPU report's small checks go through one
FIRST_LAUNCH_COST = 1e9  # gradient evaluations; later launches go by how long that one took
LARGEST_SCRATCH = 2**27  # numbers of working memory in one launch

Arguments: TypeAlias = Callable[[int, int], Sequence[object]]  # for the cells from first to last


class BlockShape(NamedTuple):
    threads: int
    cells: int
    shared_bytes: int = 0


class Kernel:
    def __init__(
        self, source: str, options: tuple[str, ...], block: BlockShape, saved: int
    ) -> None:
        """`saved` counts the numbers that a cell keeps over a pause: 0 if it cannot pause."""
        self.saved, self._block = saved, block
        self._function = cupy.RawKernel(source, "kernel", options=options)
        self._function.max_dynamic_shared_size_bytes = block.shared_bytes
        self._fewest = block.cells * cupy.cuda.runtime.getDeviceProperties(0)["multiProcessorCount"]
        self._full = self._fewest * cupy.cuda.driver.occupancyMaxActiveBlocksPerMultiprocessor(
            self._function.kernel.ptr, block.threads, block.shared_bytes
        )
        self._launch_cost = FIRST_LAUNCH_COST

    def most_cells(self, job: Job | ArrayJob, scratch: int = 0) -> int:
        """Of one launch, if each needs so many numbers of `scratch`."""
        most = min(job.cells, LARGEST_SCRATCH // max(scratch, self.saved, 1) + 1)
        # Cells that pause must all be on the card at once, to stop in time.
        return min(most, self._full) if self.saved else most

    def run(self, job: Job | ArrayJob, stream: Any, arguments: Arguments, most: int) -> None:
        if not self.saved:
            self._run_whole_cells(job, stream, arguments, most)
            return
        for first in range(0, job.cells, most):
            count = min(most, job.cells - first)
            self._run_with_pauses(job, stream, count, arguments(first, first + count))
            job.token.finished(count)

    def _launch(self, stream: Any, cells: int, *arguments: object) -> float:
        """Returns the seconds that it took."""
        began, (threads, in_block, shared) = time.perf_counter(), self._block
        self._function((-(-cells // in_block),), (threads,), arguments, shared_mem=shared)
        stream.synchronize()
        return time.perf_counter() - began

    def _run_whole_cells(
        self, job: Job | ArrayJob, stream: Any, arguments: Arguments, most: int
    ) -> None:
        """Each launch is sized by how long the last one took."""
        full, cost, first = self._full, job.cost + 10, 0
        while first < job.cells:
            wanted = int(self._launch_cost / cost)
            unit = full if wanted >= full else self._fewest
            planned = min(max(wanted // unit, 1) * unit, most)
            count = min(planned, job.cells - first)
            seconds = self._launch(stream, count, *arguments(first, first + count))
            job.seconds += seconds
            speed = count / seconds
            # A card that is half full takes nearly as long as a full one.
            following = max(speed * LAUNCH_SECONDS, min(full, speed * LONGEST_LAUNCH))
            if count >= min(planned, full):  # or the job's last few cells would set the size
                self._launch_cost = (min(following, 16 * count) + 1) * cost
            first += count
            job.token.finished(count)

    def _run_with_pauses(
        self, job: Job | ArrayJob, stream: Any, cells: int, arguments: Sequence[object]
    ) -> None:
        saved, seconds = cupy.zeros(self.saved * cells), FIRST_PAUSE
        while True:
            sizes = np.array([cells, seconds * _ticks_a_second()], np.int64)
            job.seconds += self._launch(stream, cells, *arguments, saved, *sizes)
            if (fetched(saved[:cells]) < 0).all():
                return
            job.token.check()
            seconds = LAUNCH_SECONDS


@cache
def _ticks_a_second() -> float:
    return float(1e3 * cupy.cuda.Device(0).attributes["ClockRate"])


def fetched(array: Any) -> Array:
    """Into page-locked memory, which the card fills several times faster."""
    memory = cupy.cuda.alloc_pinned_memory(array.nbytes)
    result = np.frombuffer(memory, array.dtype, array.size).reshape(array.shape)
    cupy.asnumpy(array, out=result)
    return result
