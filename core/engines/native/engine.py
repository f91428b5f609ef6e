"""Runs a compiled kernel on every core."""

import ctypes

import llvmlite
import llvmlite.binding as llvm
import numpy as np

from core.arrays import Array
from core.engines.arrays.job import MEMORY, ArrayJob
from core.engines.arrays.routines import TILE_MULTIPLE
from core.engines.cores import CORES, share_out
from core.engines.job import CellFunction, Job
from core.engines.lengths import lengths_of
from core.engines.native.compiler import kernel_for

CHUNK_COST = 1_000_000  # gradient evaluations: about a millisecond
USUAL_LENGTH = 25  # statements in such an evaluation; a longer one counts as several
MOST_ROWS = 64  # in hand at once, so that a small network's tile stays in the nearest cache
CACHE_LINE = 64
USUAL_CALLS = 100  # of a job that is made a function


class NativeEngine:
    def __init__(self) -> None:
        llvm.initialize_native_target()
        llvm.initialize_native_asmprinter()

    def describe(self) -> str:
        processor = llvm.get_host_cpu_name()
        return f"llvmlite {llvmlite.__version__}, {processor}, {CORES} threads"

    def run(self, job: Job) -> dict[str, Array]:
        kernel = kernel_for(job.program, job.cells, job.cost)
        tile = kernel.tile
        padded = -(-job.cells // tile) * tile
        outputs = job.empty_outputs(padded)
        arrays = [job.parameters(), *job.looked_up(), *job.columns(padded), *outputs]
        pointers = [ctypes.addressof(job.token.flag), *(a.ctypes.data for a in arrays)]
        cost = job.cost * max(1, lengths_of(job.program).evaluation / USUAL_LENGTH)
        tiles = max(1, int(CHUNK_COST / (cost + 10) / tile))
        share_out(job, tiles * tile, lambda *span: kernel.call(*span, padded, *pointers))
        return job.results(outputs)

    def as_function(self, job: Job) -> CellFunction:
        kernel = kernel_for(job.program, 1, USUAL_CALLS * job.cost)
        tables = [table.ctypes for table in job.looked_up()]
        flag, count = ctypes.byref(job.token.flag), len(job.program.outputs)

        def function(parameters: Array) -> Array:
            outputs = np.empty(count)
            places = range(first := outputs.ctypes.data, first + outputs.nbytes, outputs.itemsize)
            kernel.call(0, 1, 1, flag, parameters.ctypes.data, *tables, *places)
            return outputs

        return function

    def run_arrays(self, job: ArrayJob) -> dict[str, Array]:
        program, layout = job.program.code, job.layout(MOST_ROWS, TILE_MULTIPLE)
        kernel, outputs = kernel_for(program, job.cells, job.cost), job.empty_outputs()
        parameters, arrays = job.parameters(layout), job.looked_up() | outputs
        addresses = {name: array.ctypes.data for name, array in arrays.items()}
        flag = ctypes.addressof(job.token.flag)

        def run(first: int, last: int) -> None:
            memory = np.zeros(layout.memory + CACHE_LINE)
            own = addresses | {MEMORY: memory.ctypes.data + -memory.ctypes.data % CACHE_LINE}
            kernel.call(first, last, 0, flag, parameters.ctypes.data, *map(own.get, program.tables))

        share_out(job, max(1, int(CHUNK_COST / (job.cost + 10))), run)
        return job.results(outputs)
