"""Programs that judge nothing: one resumes runs from saved state, one names a minibatch's rows."""

from functools import lru_cache

from core.engines.program import Builder, Program
from core.expr.graph import variable
from core.kernels.stepping import Recipe


@lru_cache(maxsize=16)
def advance_program(recipe: Recipe, resumed: bool) -> Program:
    """Runs from step `first` for `count` steps. Its outputs are the inputs that resume it."""
    code = Builder()
    initial = recipe.initial_state()
    names = [f"state{index}" for index in range(len(initial))]
    state = code.locals(map(variable, names) if resumed else initial)
    k = code.local(recipe.input("first"), uniform=True)
    with code.repeat(recipe.input("count")):
        code.set({state: recipe.trace(state, k).state, k: k + 1})
    for name, value in zip(names, state, strict=True):
        code.store(name, value)
    return code.finish()


@lru_cache(maxsize=16)
def minibatch_program(recipe: Recipe) -> Program:
    code = Builder()
    code.store("row", recipe.drawn_row(recipe.input("first"), variable("slot")), "int32")
    return code.finish()
