"""Compiles kernels for this processor, and shares a job's cells among its cores."""

import ctypes
import os
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from functools import lru_cache
from typing import NamedTuple

import llvmlite
import llvmlite.binding as llvm

from core.engines.job import Array, Job
from core.engines.native.translate import Shape, translate
from core.engines.native.vector_math import VECTOR_FUNCTIONS
from core.engines.program import Program

CHUNK_COST = 1_000_000  # gradient evaluations: about a millisecond

_llvm_lock = threading.Lock()  # LLVM's context is shared


class _Kernel(NamedTuple):
    call: Callable[..., None]
    tile: int
    owner: object  # the machine code lives as long as this does


class NativeEngine:
    def __init__(self) -> None:
        llvm.initialize_native_target()
        llvm.initialize_native_asmprinter()
        affinity = getattr(os, "sched_getaffinity", None)
        self.threads = len(affinity(0)) if affinity else os.cpu_count() or 1
        self._pool = ThreadPoolExecutor(self.threads, "native")

    def describe(self) -> str:
        processor = llvm.get_host_cpu_name()
        return f"llvmlite {llvmlite.__version__}, {processor}, {self.threads} threads"

    def run(self, job: Job) -> dict[str, Array]:
        kernel = _compile(job.program)
        tile = kernel.tile
        padded = -(-job.cells // tile) * tile
        outputs = job.empty_outputs(padded)
        arrays = [job.parameters(), *job.looked_up(), *job.columns(padded), *outputs]
        pointers = [ctypes.addressof(job.control.flag), *(a.ctypes.data for a in arrays)]
        tiles = max(1, int(CHUNK_COST / (job.cost + 10) / tile))
        chunks = job.chunks(tiles * tile)

        def work() -> None:
            for first, last in chunks:
                kernel.call(first, last, padded, *pointers)  # ctypes releases the GIL
                job.control.finished(last - first)

        helpers = min(self.threads - 1, (job.cells - 1) // (tiles * tile))
        futures = [self._pool.submit(work) for _ in range(helpers)]
        try:
            work()
        except KeyboardInterrupt:
            job.control.cancel()
            raise
        finally:
            wait([f for f in futures if not f.cancel()])  # the arrays must outlive their writers
        job.control.check()
        return job.results(outputs)


def _shape(program: Program) -> Shape:
    if program.single:
        return Shape(tile=1, lanes=1)
    # A polynomial's long chain needs two vectors in flight; plain arithmetic runs best on one.
    return Shape(tile=32, lanes=8 if program.operations & VECTOR_FUNCTIONS.keys() else 4)


@lru_cache(maxsize=128)
def _compile(program: Program) -> _Kernel:
    shape = _shape(program)
    source = translate(program, shape)
    with _llvm_lock:
        machine = llvm.Target.from_default_triple().create_target_machine(
            cpu=llvm.get_host_cpu_name(),
            features=llvm.get_host_cpu_features().flatten(),
            opt=2,
            jit=True,
        )
        module = llvm.parse_assembly(source)
        passes = llvm.create_new_module_pass_manager()
        passes.add_sroa_pass()  # locals into registers; the graph has done the rest
        passes.run(module, llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options()))
        owner = llvm.create_mcjit_compiler(module, machine)
        owner.finalize_object()
        address = owner.get_function_address("kernel")
    pointers = 2 + len(program.tables) + len(program.columns) + len(program.outputs)
    prototype = ctypes.CFUNCTYPE(None, *[ctypes.c_int64] * 3, *[ctypes.c_void_p] * pointers)
    return _Kernel(prototype(address), shape.tile, owner)
