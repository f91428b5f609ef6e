"""The GPU engine: one fused kernel, with a thread for each trajectory or a block for a network."""

import threading
from dataclasses import replace
from functools import lru_cache
from typing import Any

import cupy
import numpy as np

from core.arrays import Array
from core.engines.arrays.cuda_routines import Plan, array_source
from core.engines.arrays.job import MEMORY, ArrayJob
from core.engines.cuda_pausing import PausableBody
from core.engines.cuda_source import COMPILE_OPTIONS, CudaBody, cuda_source
from core.engines.cupy_kernel import BlockShape, Kernel, fetched
from core.engines.job import CellFunction, Job
from core.engines.program import Program

BLOCK = 128
SINGLE_LANES = 128  # of a multiprocessor, for float32
# A cell of a greater cost may be too long for one launch, so its kernel can pause.
LONG_CELL = {Job: 50_000, ArrayJob: 10_000_000}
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

            def arguments(first: int, last: int) -> list[object]:
                return [*np.array([first, last, job.cells], np.int64), *arrays]

            kernel.run(job, self._stream(), arguments, kernel.most_cells(job))
            return job.results(list(map(fetched, outputs)))

    def as_function(self, job: Job) -> CellFunction:
        def function(parameters: Array) -> Array:
            inputs = dict(zip(job.program.parameters, parameters, strict=True))
            return np.array(list(self.run(replace(job, inputs=inputs)).values()))

        return function

    def run_arrays(self, job: ArrayJob) -> dict[str, Array]:
        program, plan = job.program.code, self._plan(job)
        kernel = _compile_arrays(program, plan, max(job.cost, job.run_cost) > LONG_CELL[ArrayJob])
        memory = 0 if plan.is_shared and not kernel.saved else plan.layout.memory
        most = kernel.most_cells(job, memory)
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
            kernel.run(job, self._stream(), lambda first, _: [np.int64(first), *arrays], most)
            return job.results({name: fetched(output) for name, output in outputs.items()})

    def _plan(self, job: ArrayJob) -> Plan:
        """Small tiles and few threads, so that many cells share a multiprocessor."""
        room = self._card["sharedMemPerBlockOptin"] // 8 - 256
        for rows in (32, 16):
            if (layout := job.layout(rows, 8, GAP)).memory <= room:
                threads = min(max(2 ** (layout.memory // NUMBERS_A_THREAD).bit_length(), 32), 512)
                return Plan(layout, threads, True)
        return Plan(job.layout(64, 8, GAP), 256, False)


@lru_cache(maxsize=128)
def _compile(program: Program, pauses: bool) -> Kernel:
    body = PausableBody(program) if pauses else CudaBody(program)
    source = cuda_source(body)
    return Kernel(source, COMPILE_OPTIONS, BlockShape(BLOCK, BLOCK), body.saved)


@lru_cache(maxsize=32)
def _compile_arrays(program: Program, plan: Plan, pauses: bool) -> Kernel:
    body = PausableBody(program, plan) if pauses else CudaBody(program, dict(plan.layout.sizes))
    source, shared = array_source(body, plan), 8 * plan.layout.memory * plan.is_shared
    return Kernel(source, (), BlockShape(plan.threads, 1, shared), body.saved)
