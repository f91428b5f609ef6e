"""The reference engine: a program becomes a Python function over NumPy arrays or scalars."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any

import numpy as np

from core.engines.job import Array, Job
from core.engines.program import Assign, Block, LeaveUnless, Let, Program, Statement, Store
from core.expr.graph import MEANING, SCALAR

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
}


class NumpyEngine:
    def describe(self) -> str:
        return f"NumPy {np.__version__}"

    def run(self, job: Job) -> dict[str, Array]:
        function = _compile(job.program)
        parameters = dict(zip(job.program.parameters, job.parameters(), strict=True))
        columns = dict(zip(job.program.columns, job.columns(job.cells), strict=True))
        outputs = job.empty_outputs(job.cells)
        with np.errstate(all="ignore"):
            for first, last in job.chunks(TILE):
                inputs = parameters | {name: column[first:last] for name, column in columns.items()}
                function(inputs, [output[:, first:last] for output in outputs], job.control.check)
                job.control.finished(last - first)
        return job.results(outputs)


def _select(condition: Any, a: Any, b: Any) -> Any:
    if condition.ndim:
        return np.where(condition, a, b)
    return a if condition else b


@lru_cache(maxsize=128)
def _compile(program: Program) -> Callable[..., None]:
    source = "\n".join(["def run(inputs, outputs, check):", *_lines(program, program.body, " ")])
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
    if node.op == "var":
        return node.name if node in program.locals else f"inputs[{node.name!r}]"
    if node.op in _SYNTAX:
        return _SYNTAX[node.op].format(*let.args)
    return f"op_{node.op}({', '.join(let.args)})"
