"""Runs a compiled kernel on every core."""

import ctypes

import llvmlite
import llvmlite.binding as llvm

from core.arrays import Array
from core.engines.cores import CORES, share_out
from core.engines.job import Job
from core.engines.native.compiler import kernel_for

CHUNK_COST = 1_000_000  # gradient evaluations: about a millisecond


class NativeEngine:
    def __init__(self) -> None:
        llvm.initialize_native_target()
        llvm.initialize_native_asmprinter()

    def describe(self) -> str:
        processor = llvm.get_host_cpu_name()
        return f"llvmlite {llvmlite.__version__}, {processor}, {CORES} threads"

    def run(self, job: Job) -> dict[str, Array]:
        kernel = kernel_for(job)
        tile = kernel.tile
        padded = -(-job.cells // tile) * tile
        outputs = job.empty_outputs(padded)
        arrays = [job.parameters(), *job.looked_up(), *job.columns(padded), *outputs]
        pointers = [ctypes.addressof(job.token.flag), *(a.ctypes.data for a in arrays)]
        tiles = max(1, int(CHUNK_COST / (job.cost + 10) / tile))
        share_out(job, tiles * tile, lambda *span: kernel.call(*span, padded, *pointers))
        return job.results(outputs)
