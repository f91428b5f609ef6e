"""Makes a long graph a program of its own, which is compiled once for all that call it."""

from collections.abc import Callable
from functools import lru_cache

from core.engines.program import Builder, Subroutine, results_of
from core.expr.graph import Node, apply, ordered, substitute, variable
from core.expr.vector import Vector

LONGEST_COPIED = 250  # nodes; a shorter graph is written out wherever it is used, and runs faster


@lru_cache(maxsize=64)
def as_call(graphs: tuple[Node, ...]) -> tuple[Node, ...]:
    """The same values, to the last bit. Those that need no work stay in sight, zeros above all.

    A row's number may appear only inside a mean.
    """
    wanted = [each for each in dict.fromkeys(graphs) if each.variables and each.args]
    nodes = ordered(wanted)
    if len(nodes) <= LONGEST_COPIED:
        return graphs
    code = Builder()
    code.compute(*wanted)
    for index, value in enumerate(wanted):
        code.store(f"result{index}", value)
    program, leaves = code.finish(), {node.name: node for node in nodes if node.name}
    call = apply("call", Subroutine(program), *(leaves[name] for name in program.inputs))
    results = dict(zip(wanted, results_of(call), strict=True))
    return tuple(results.get(each, each) for each in graphs)


def called(function: Callable[..., Vector], *vectors: Vector) -> Vector:
    """The function's value. If it is long, one subroutine serves for all arguments of a shape."""
    formal = [
        Vector(
            part if part.is_constant else variable(f"argument{i}.{j}")
            for j, part in enumerate(each)
        )
        for i, each in enumerate(vectors)
    ]
    pairs = (pair for both in zip(formal, vectors, strict=True) for pair in zip(*both, strict=True))
    return Vector(substitute(as_call(tuple(function(*formal))), dict(pairs)))
