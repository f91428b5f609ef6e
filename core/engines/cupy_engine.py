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
from core.engines.cuda_source import COMPILE_OPTIONS, CudaBody, cuda_source
from core.engines.job import Job
from core.engines.program import Program

BLOCK = 128
SINGLE_LANES = 128  # of a multiprocessor, for float32
# A launch cannot be cancelled, and a display driver resets the card after two seconds of one.
LAUNCH_SECONDS, LONGEST_LAUNCH = 0.05, 0.8
FIRST_LAUNCH_COST = 1e9  # gradient evaluations; later launches go by how long that one took
LARGEST_SCRATCH = 2**27  # numbers of working memory in one launch, for networks that need it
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
        kernel = _compile(job.program)
        with self._stream():
            outputs = job.empty_outputs(job.cells, cupy)
            shared = map(cupy.asarray, (job.parameters(), *job.looked_up()))
            arrays = [*shared, *job.columns(job.cells, cupy), *outputs]

            def launch(first: int, last: int) -> None:
                kernel(last - first, *np.array([first, last, job.cells], np.int64), *arrays)

            self._launch_all(job, kernel, launch, job.cells)
            return job.results(list(map(_fetched, outputs)))

    def run_arrays(self, job: ArrayJob) -> dict[str, Array]:
        program, plan = job.program.code, self._plan(job)
        kernel, memory = _compile_arrays(program, plan), plan.layout.memory
        most = job.cells if plan.is_shared else min(job.cells, LARGEST_SCRATCH // memory + 1)
        with self._stream():
            outputs = job.empty_outputs(cupy)
            tables = {
                name: cupy.asarray(table) for name, table in job.looked_up().items()
            } | outputs
            arrays = [
                cupy.zeros(1 if plan.is_shared else most * memory),
                cupy.asarray(job.parameters(plan.layout)),
                *(tables[name] for name in program.tables if name != MEMORY),
            ]

            def launch(first: int, last: int) -> None:
                kernel(last - first, np.int64(first), *arrays)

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

    def _launch_all(
        self, job: Job | ArrayJob, kernel: "_Kernel", launch: Callable[[int, int], None], most: int
    ) -> None:
        """Each launch is sized by how long the last one with this kernel took."""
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


class _Kernel:
    def __init__(
        self, source: str, options: tuple[str, ...], threads: int, cells: int, shared: int = 0
    ) -> None:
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
def _compile(program: Program) -> _Kernel:
    return _Kernel(cuda_source(CudaBody(program)), COMPILE_OPTIONS, BLOCK, BLOCK)


@lru_cache(maxsize=32)
def _compile_arrays(program: Program, plan: Plan) -> _Kernel:
    shared = 8 * plan.layout.memory * plan.is_shared
    return _Kernel(
        array_source(CudaBody(program, dict(plan.layout.sizes)), plan), (), plan.threads, 1, shared
    )
