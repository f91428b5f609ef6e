"""Compiles a program for this processor: quickly for a small job, well for a large one.

Both kernels do the same arithmetic in the same order, so they give the same bits.
"""

import ctypes
import threading
from collections.abc import Callable
from typing import NamedTuple
from weakref import WeakKeyDictionary

import llvmlite.binding as llvm

from core.engines.job import Job
from core.engines.native.translate import Shape, translate
from core.engines.native.vector_math import VECTOR_FUNCTIONS
from core.engines.program import Program

# From either of these, a job is long enough, or repeated often enough, to repay optimising.
LARGE_CELLS = 8192
LARGE_COST = 5_000_000
TILE = 32


class Kernel(NamedTuple):
    call: Callable[..., None]
    tile: int
    optimised: bool
    owner: object  # the machine code lives as long as this does


# A kernel goes when its program does, and the caches of programs are bounded.
kernels: WeakKeyDictionary[Program, Kernel] = WeakKeyDictionary()
_llvm_lock = threading.Lock()


def kernel_for(job: Job) -> Kernel:
    large = job.cells >= LARGE_CELLS or job.cells * job.cost >= LARGE_COST
    kernel = kernels.get(job.program)
    if kernel is None or (large and not kernel.optimised):
        kernel = kernels[job.program] = compile_program(job.program, optimised=large)
    return kernel


def _shape(program: Program, optimised: bool) -> Shape:
    if program.single:
        return Shape(tile=1, lanes=1, hot_lanes=1)
    long_chains = optimised and program.operations & VECTOR_FUNCTIONS.keys()
    return Shape(TILE, lanes=4, hot_lanes=16 if long_chains else 4)


def compile_program(program: Program, *, optimised: bool) -> Kernel:
    shape = _shape(program, optimised)
    source = translate(program, shape, inlined=optimised)
    with _llvm_lock:
        machine = llvm.Target.from_default_triple().create_target_machine(
            cpu=llvm.get_host_cpu_name(),
            features=llvm.get_host_cpu_features().flatten(),
            opt=2 if optimised else 0,
            jit=True,
        )
        module = llvm.parse_assembly(source)
        if optimised:
            passes = llvm.create_new_module_pass_manager()
            passes.add_sroa_pass()  # locals into registers; the graph has done the rest
            tuning = llvm.create_pipeline_tuning_options()
            passes.run(module, llvm.create_pass_builder(machine, tuning))
        owner = llvm.create_mcjit_compiler(module, machine)
        owner.finalize_object()
        address = owner.get_function_address("kernel")
    pointers = 2 + len(program.tables) + len(program.columns) + len(program.outputs)
    prototype = ctypes.CFUNCTYPE(None, *[ctypes.c_int64] * 3, *[ctypes.c_void_p] * pointers)
    return Kernel(prototype(address), shape.tile, optimised, owner)
