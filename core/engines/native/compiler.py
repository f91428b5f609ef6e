"""Compiles a program for this processor: quickly for a small job, well for a large one.

Both kernels do the same arithmetic in the same order, so they give the same bits.
"""

import ctypes
import threading
from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import llvmlite.binding as llvm

from core.engines.lengths import lengths_of
from core.engines.native import processor
from core.engines.native.operations import VECTOR_FUNCTIONS
from core.engines.native.routines import routine_source
from core.engines.native.translate import Shape, translate
from core.engines.program import Program

# Optimising a statement takes about as long as it saves in so many runs of that statement.
RUNS_TO_REPAY = 2_000_000
MANY_OUTPUTS = 32  # as in a large Hessian, whose entries keep the processor busy in any case
MANY_LOCALS = 55  # the same, in a run with many weights
TILE = 32


class _MachineCode(NamedTuple):
    address: int
    owner: object


class Kernel(NamedTuple):
    call: Callable[..., None]
    tile: int
    optimised: bool
    owner: object  # the machine code lives as long as this does


# A kernel goes when its program does, and the caches of programs are bounded.
kernels: WeakKeyDictionary[Program, Kernel] = WeakKeyDictionary()
_subroutines: WeakKeyDictionary[Program, dict[tuple[Shape, bool], _MachineCode]] = (
    WeakKeyDictionary()
)
_evaluations: WeakKeyDictionary[Program, float] = WeakKeyDictionary()
_llvm_lock = threading.Lock()


def kernel_for(program: Program, cells: int, cost: float) -> Kernel:
    """Optimised once the jobs so far, this one included, would have repaid that."""
    lengths = lengths_of(program)
    evaluations = _evaluations[program] = _evaluations.get(program, 0) + cells * cost
    large = evaluations * lengths.evaluation >= RUNS_TO_REPAY * lengths.whole
    kernel = kernels.get(program)
    if kernel is None or (large and not kernel.optimised):
        kernel = kernels[program] = compile_program(program, optimised=large)
    return kernel


def _shape(program: Program, optimised: bool) -> Shape:
    if program.single:
        return Shape(tile=1, lanes=1, hot_lanes=1)
    lanes = processor.this_processor().lanes if optimised else 4
    hot_lanes = lanes * (_vectors_in_flight(program) if optimised else 1)
    return Shape(TILE * lanes // 4, hot_lanes if program.subroutines else lanes, hot_lanes)


def _vectors_in_flight(program: Program) -> int:
    """Enough to keep the processor busy while one operation waits for the last."""
    if program.operations & VECTOR_FUNCTIONS.keys():
        return 4 if len(program.outputs) <= MANY_OUTPUTS else 1
    return 2 if 0 < len(program.locals) <= MANY_LOCALS and not program.subroutines else 1


def compile_program(program: Program, *, optimised: bool) -> Kernel:
    shape, called = _shape(program, optimised), list(map(_routine, program.routines))
    called += [
        _subroutine(each, shape.of_subroutine(each), optimised) for each in program.subroutines
    ]
    source = translate(program, shape, [each.address for each in called], inlined=optimised)
    code = _compile(source, optimised)
    pointers = 2 + len(program.tables) + len(program.columns) + len(program.outputs)
    prototype = ctypes.CFUNCTYPE(None, *[ctypes.c_int64] * 3, *[ctypes.c_void_p] * pointers)
    return Kernel(prototype(code.address), shape.tile, optimised, (code, called))


@lru_cache(maxsize=128)
def _routine(routine: Any) -> _MachineCode:
    """Shared between programs, so that a new architecture compiles only the calls to them."""
    return _compile(routine_source(routine), optimised=True)


def _subroutine(program: Program, shape: Shape, optimised: bool) -> _MachineCode:
    compiled = _subroutines.setdefault(program, {})
    if (shape, optimised) not in compiled:
        source = translate(program, shape, inlined=False)
        compiled[shape, optimised] = _compile(source, optimised)
    return compiled[shape, optimised]


def _compile(source: str, optimised: bool) -> _MachineCode:
    """Of the module's function `kernel`."""
    target = processor.this_processor()
    with _llvm_lock, llvm.create_context() as context:
        machine = _shared_machine(target, optimised)
        with llvm.parse_assembly(source, context) as module:
            if optimised:
                passes = llvm.create_new_module_pass_manager()
                passes.add_sroa_pass()  # locals into registers; the graph has done the rest
                tuning = llvm.create_pipeline_tuning_options()
                passes.run(module, llvm.create_pass_builder(machine, tuning))
            image = machine.emit_object(module)
        # This engine only loads the code. Had it compiled it too, it would keep a megabyte.
        owner = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _machine(target, False))
        owner.add_object_file(llvm.ObjectFileRef.from_data(image))
        owner.finalize_object()
        return _MachineCode(owner.get_function_address("kernel"), owner)


def _machine(target: processor.Processor, optimised: bool) -> llvm.TargetMachine:
    return llvm.Target.from_default_triple().create_target_machine(
        cpu=target.name, features=target.features, opt=2 if optimised else 0, jit=True
    )


_shared_machine = cache(_machine)
