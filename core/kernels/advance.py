"""Programs that judge nothing: one resumes runs from saved state, one names a minibatch's rows."""

from functools import lru_cache

from core.engines.program import Builder, Program
from core.expr.graph import variable
from core.kernels.stepping import KernelSpec


@lru_cache(maxsize=16)
def advance_program(spec: KernelSpec, resumed: bool) -> Program:
    """Runs from step `first` for `count` steps. Its outputs are the inputs that resume it."""
    code = Builder()
    initial = spec.initial_state()
    names = [f"state{index}" for index in range(len(initial))]
    state = code.locals(map(variable, names) if resumed else initial)
    k = code.local(spec.input("first"), uniform=True)
    with code.repeat(spec.input("count")):
        code.set({state: spec.trace(state, k).state, k: k + 1})
    for name, value in zip(names, state, strict=True):
        code.store(name, value)
    return code.finish()


@lru_cache(maxsize=16)
def minibatch_program(spec: KernelSpec) -> Program:
    code = Builder()
    code.store("row", spec.drawn_row(spec.input("first"), variable("slot")), "int32")
    return code.finish()
