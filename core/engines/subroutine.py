"""Makes a long graph a program of its own, which is compiled once for all that call it."""

from functools import lru_cache

from core.engines.program import Builder, Subroutine
from core.expr.graph import ROW, Node, apply, ordered, substitute, variable

LONGEST_COPIED = 400  # nodes; a shorter graph is written out wherever it is used, and runs faster


def _is_argument(node: Node) -> bool:
    return node.op == "var" or (node.op == "load" and node.args[1] is ROW)


@lru_cache(maxsize=64)
def as_call(graphs: tuple[Node, ...]) -> tuple[Node, ...]:
    """The same values, to the last bit. Those that need no work stay in sight, zeros above all."""
    wanted = [each for each in dict.fromkeys(graphs) if each.variables and not _is_argument(each)]
    nodes = ordered(wanted, _is_argument)
    if len(nodes) <= LONGEST_COPIED:
        return graphs
    arguments = dict.fromkeys(arg for node in nodes for arg in node.args if _is_argument(arg))
    code = Builder()
    values = substitute(wanted, {arg: variable(f"argument{i}") for i, arg in enumerate(arguments)})
    code.compute(*values)
    for index, value in enumerate(values):
        code.store(f"result{index}", value)
    program = code.finish()
    given = {f"argument{i}": arg for i, arg in enumerate(arguments)}
    given |= {node.name: node for node in nodes if node.op == "table"}
    call = apply(
        "call", Subroutine(program), *map(given.__getitem__, program.tables + program.columns)
    )
    results = dict(zip(wanted, Subroutine.results_of(call), strict=True))
    return tuple(results.get(each, each) for each in graphs)
