"""The GPU engine: one fused kernel, with a thread for each trajectory or a block for a network."""

import threading
import time
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import cupy
import numpy as np

from core.arrays import Array
from core.engines.arrays.cuda_routines import Plan, array_source
from core.engines.arrays.job import MEMORY, ArrayJob
from core.engines.cuda_pausing import PausableBody
from core.engines.cuda_source import COMPILE_OPTIONS, CudaBody, cuda_source
from core.engines.job import Job
from core.engines.program import Program

BLOCK = 128
SINGLE_LANES = 128  # of a multiprocessor, for float32
# A launch cannot be cancelled, and a display driver resets the card after two seconds of one.
LAUNCH_SECONDS, LONGEST_LAUNCH = 0.05, 0.1
# A cell of a greater cost may need longer than that by itself, so its kernel can pause.
LONG_CELL = {Job: 50_000, ArrayJob: 10_000_000}
FIRST_PAUSE = 1e-4  # seconds: so soon that even the GPU report's small checks go through one
FIRST_LAUNCH_COST = 1e9  # gradient evaluations; later launches go by how long that one took
LARGEST_SCRATCH = 2**27  # numbers of working memory in one launch
NUMBERS_A_THREAD = 64  # of a cell's memory
GAP = 4  # after a tile's row, so that the rows fall in different banks of shared memory


class CupyEngine:
    def __init__(self) -> None:
        self._card = cupy.cuda.runtime.getDeviceProperties(0)
        self._of_thread = threading.local()

    def describe(self) -> str:
        return f"CuPy {cupy.__version__}, {self._card['name'].decode()}"

    def rated_speed(self) -> float:
        """Multiply-adds of float64 a second, by the card's own figures."""
        rated = cupy.cuda.Device(0).attributes
        lanes = SINGLE_LANES * self._card["multiProcessorCount"]
        return float(1e3 * rated["ClockRate"] * lanes / rated["SingleToDoublePrecisionPerfRatio"])

    def _stream(self) -> Any:
        """One for each thread, so that a short job does not wait for a long one."""
        if not hasattr(self._of_thread, "stream"):
            self._of_thread.stream = cupy.cuda.Stream(non_blocking=True)
        return self._of_thread.stream

    def run(self, job: Job) -> dict[str, Array]:
        kernel = _compile(job.program, job.cost > LONG_CELL[Job] or bool(job.program.subroutines))
        with self._stream():
            outputs = job.empty_outputs(job.cells, cupy)
            shared = map(cupy.asarray, (job.parameters(), *job.looked_up()))
            arrays = [*shared, *job.columns(job.cells, cupy), *outputs]

            def launch(first: int, last: int, *pausing: object) -> None:
                span = np.array([first, last, job.cells], np.int64)
                kernel(last - first, *span, *arrays, *pausing)

            self._launch_all(job, kernel, launch, self._most_cells(kernel, job))
            return job.results(list(map(_fetched, outputs)))

    def run_arrays(self, job: ArrayJob) -> dict[str, Array]:
        program, plan = job.program.code, self._plan(job)
        kernel = _compile_arrays(program, plan, max(job.cost, job.run_cost) > LONG_CELL[ArrayJob])
        memory = 0 if plan.is_shared and not kernel.saved else plan.layout.memory
        most = min(self._most_cells(kernel, job), LARGEST_SCRATCH // max(memory, 1) + 1)
        with self._stream():
            outputs = job.empty_outputs(cupy)
            tables = {
                name: cupy.asarray(table) for name, table in job.looked_up().items()
            } | outputs
            arrays = [
                cupy.zeros(most * memory + 1),
                cupy.asarray(job.parameters(plan.layout)),
                *(tables[name] for name in program.tables if name != MEMORY),
            ]

            def launch(first: int, last: int, *pausing: object) -> None:
                kernel(last - first, np.int64(first), *arrays, *pausing)

            self._launch_all(job, kernel, launch, most)
            return job.results({name: _fetched(output) for name, output in outputs.items()})

    def _plan(self, job: ArrayJob) -> Plan:
        """Small tiles and few threads, so that many cells share a multiprocessor."""
        room = self._card["sharedMemPerBlockOptin"] // 8 - 256
        for rows in (32, 16):
            if (layout := job.layout(rows, 8, GAP)).memory <= room:
                threads = min(max(2 ** (layout.memory // NUMBERS_A_THREAD).bit_length(), 32), 512)
                return Plan(layout, threads, True)
        return Plan(job.layout(64, 8, GAP), 256, False)

    def _most_cells(self, kernel: "_Kernel", job: Job | ArrayJob) -> int:
        """Of one launch. Those that pause must all be on the card at once, to stop in time."""
        if not kernel.saved:
            return job.cells
        full = kernel.cells_in_block * kernel.resident_blocks * self._card["multiProcessorCount"]
        return int(min(job.cells, full, LARGEST_SCRATCH // kernel.saved))

    def _launch_all(
        self, job: Job | ArrayJob, kernel: "_Kernel", launch: Callable[..., None], most: int
    ) -> None:
        """Each launch is sized by how long the last one with this kernel took."""
        if kernel.saved:
            for first in range(0, job.cells, most):
                self._launch_until_done(job, kernel, launch, first, min(first + most, job.cells))
            return
        fewest = kernel.cells_in_block * self._card["multiProcessorCount"]
        full, cost, first = fewest * kernel.resident_blocks, job.cost + 10, 0
        while first < job.cells:
            wanted = int(kernel.launch_cost / cost)
            unit = full if wanted >= full else fewest
            planned = min(max(wanted // unit, 1) * unit, most)
            count = min(planned, job.cells - first)
            began = time.perf_counter()
            launch(first, first + count)
            self._stream().synchronize()
            job.seconds += (seconds := time.perf_counter() - began)
            speed = count / seconds
            # A card that is half full takes nearly as long as a full one.
            following = max(speed * LAUNCH_SECONDS, min(full, speed * LONGEST_LAUNCH))
            if count >= min(planned, full):  # or the job's last few cells would set the size
                kernel.launch_cost = (min(following, 16 * count) + 1) * cost
            first += count
            job.token.finished(count)

    def _launch_until_done(
        self,
        job: Job | ArrayJob,
        kernel: "_Kernel",
        launch: Callable[..., None],
        first: int,
        last: int,
    ) -> None:
        """Of a kernel that pauses."""
        count, rate = last - first, 1e3 * cupy.cuda.Device(0).attributes["ClockRate"]
        saved, seconds = cupy.zeros(kernel.saved * count), FIRST_PAUSE
        while True:
            began = time.perf_counter()
            launch(first, last, saved, np.int64(count), np.int64(seconds * rate))
            places = _fetched(saved[:count])
            job.seconds += time.perf_counter() - began
            if (places < 0).all():
                break
            job.token.check()
            seconds = LAUNCH_SECONDS
        job.token.finished(count)


class _Kernel:
    def __init__(
        self,
        source: str,
        options: tuple[str, ...],
        threads: int,
        cells: int,
        saved: int,
        shared: int = 0,
    ) -> None:
        """`saved` counts the numbers that a cell keeps over a pause: 0 if it cannot pause."""
        self.saved = saved
        self._function = cupy.RawKernel(source, "kernel", options=options)
        self._function.max_dynamic_shared_size_bytes = shared
        self._threads, self._shared, self.cells_in_block = threads, shared, cells
        self.resident_blocks = cupy.cuda.driver.occupancyMaxActiveBlocksPerMultiprocessor(
            self._function.kernel.ptr, threads, shared
        )
        self.launch_cost = FIRST_LAUNCH_COST

    def __call__(self, cells: int, *arguments: object) -> None:
        blocks = -(-cells // self.cells_in_block)
        self._function((blocks,), (self._threads,), arguments, shared_mem=self._shared)


def _fetched(array: Any) -> Array:
    """Into page-locked memory, which the card fills several times faster."""
    memory = cupy.cuda.alloc_pinned_memory(array.nbytes)
    result = np.frombuffer(memory, array.dtype, array.size).reshape(array.shape)
    cupy.asnumpy(array, out=result)
    return result


@lru_cache(maxsize=128)
def _compile(program: Program, pauses: bool) -> _Kernel:
    body = PausableBody(program) if pauses else CudaBody(program)
    source = cuda_source(body)
    return _Kernel(source, COMPILE_OPTIONS, BLOCK, BLOCK, body.saved)


@lru_cache(maxsize=32)
def _compile_arrays(program: Program, plan: Plan, pauses: bool) -> _Kernel:
    body = PausableBody(program, plan) if pauses else CudaBody(program, dict(plan.layout.sizes))
    source, shared = array_source(body, plan), 8 * plan.layout.memory * plan.is_shared
    return _Kernel(source, (), plan.threads, 1, body.saved, shared)
