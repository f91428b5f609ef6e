"""The reference engine: a program becomes a Python function over NumPy arrays or scalars."""

from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from typing import Any

import numpy as np

from core.engines.job import Array, Job
from core.engines.program import (
    Accumulate,
    Assign,
    Block,
    LeaveUnless,
    Let,
    Program,
    Statement,
    Store,
)
from core.expr.graph import MEANING, ROW, SCALAR

TILE = 8192  # cells at a time: few enough to stay in the cache

# Operators are ten times faster than ufunc calls on the scalars of a single path.
_SYNTAX = {
    "add": "{} + {}",
    "sub": "{} - {}",
    "mul": "{} * {}",
    "div": "{} / {}",
    "neg": "-{}",
    "abs": "abs({})",
    "lt": "{} < {}",
    "le": "{} <= {}",
    "eq": "{} == {}",
    "and": "{} & {}",
    "or": "{} | {}",
    "not": "~{}",
    "xor": "{} ^ {}",
    "shl": "{} << {}",
    "shr": "{} >> {}",
    "load": "{}[{}.astype(int)]",
}


class NumpyEngine:
    def describe(self) -> str:
        return f"NumPy {np.__version__}"

    def run(self, job: Job) -> dict[str, Array]:
        function = _compile(job.program)
        parameters = dict(zip(job.program.parameters, job.parameters(), strict=True))
        parameters |= zip(job.program.tables, job.looked_up(), strict=True)
        columns = dict(zip(job.program.columns, job.columns(job.cells), strict=True))
        outputs = job.empty_outputs(job.cells)
        with np.errstate(all="ignore"):
            for first, last in job.chunks(TILE):
                inputs = parameters | {name: column[first:last] for name, column in columns.items()}
                rows = partial(_row_chunks, 0 if job.program.single else last - first)
                function(inputs, [out[:, first:last] for out in outputs], job.control.check, rows)
                job.control.finished(last - first)
        return job.results(outputs)


def _row_chunks(cells: int, count: float) -> Iterator[Array]:
    """Row numbers along the first axis, so that they broadcast against the cells."""
    size = 4 * TILE // max(cells, 1)
    for first in range(0, int(count), size):
        rows = np.arange(first, min(first + size, count), dtype=float)
        yield rows[:, None] if cells else rows


def _select(condition: Any, a: Any, b: Any) -> Any:
    if condition.ndim:
        return np.where(condition, a, b)
    return a if condition else b


@lru_cache(maxsize=128)
def _compile(program: Program) -> Callable[..., None]:
    source = "\n".join(
        ["def run(inputs, outputs, check, rows):", *_lines(program, program.body, " ")]
    )
    namespace: dict[str, Any] = {f"op_{op}": function for op, function in MEANING.items()}
    namespace |= {f"as_{kind}": scalar for kind, scalar in SCALAR.items()}
    namespace |= {"op_select": _select, "inf": np.inf, "nan": np.nan}
    namespace["holds"] = bool if program.single else np.any
    exec(source, namespace)  # only operation names, numbers and our own variable names
    run: Callable[..., None] = namespace["run"]
    return run


def _lines(program: Program, body: list[Statement], indent: str) -> Iterator[str]:
    for statement in body:
        match statement:
            case Let():
                yield f"{indent}{statement.name} = {_expression(program, statement)}"
            case Assign(local, value):
                yield f"{indent}{local.name} = {value}"
            case Accumulate(local, value):
                yield f"{indent}{local.name} = {local.name} + {value}.sum(0)"
            case Store(output, row, value):
                index = list(program.outputs).index(output)
                yield f"{indent}outputs[{index}][int({row})] = {value}"
            case LeaveUnless(condition):
                yield f"{indent}if not holds({condition}): break"
            case Block(form, head, inner):
                yield (
                    indent
                    + {
                        "repeat": f"for _ in range(int({head})):",
                        "rows": f"for row in rows({head}):",
                        "when": f"if holds({head}):",
                        "loop": "while True:",
                    }[form]
                )
                if form != "when":
                    yield f"{indent} check()"
                yield from _lines(program, inner, indent + " ")


def _expression(program: Program, let: Let) -> str:
    node = let.node
    if node.is_constant:
        return f"as_{node.kind}({node.value!r})"
    if node.op in ("var", "table"):
        return node.name if node is ROW or node in program.locals else f"inputs[{node.name!r}]"
    if node.op in _SYNTAX:
        return _SYNTAX[node.op].format(*let.args)
    return f"op_{node.op}({', '.join(let.args)})"
