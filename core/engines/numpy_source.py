"""Translates a program to a Python function over NumPy arrays, or over scalars for one cell."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from core.engines.program import (
    Accumulate,
    Assign,
    Block,
    Call,
    LeaveUnless,
    Let,
    Program,
    Statement,
    Store,
    Subroutine,
)
from core.engines.usage import names_in, stretches, stretches_using
from core.expr.graph import MEANING, ROW, SCALAR, Node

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
_HEADS = {
    "repeat": "for _ in range(int({})):",
    "rows": "for row in rows({}):",
    "when": "if holds({}):",
    "loop": "while True:",
}


def numpy_source(program: Program) -> str:
    lines = _Source(program).lines(program.body, " ", set(), "")
    return "\n".join(["def run(inputs, outputs, check, rows):", *lines])


class _Source:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.uses = stretches_using(program.body)

    def lines(
        self, body: list[Statement], indent: str, varying: set[str], narrowed: str
    ) -> Iterator[str]:
        """`varying` gathers the names that hold a value for each cell so far."""
        for stretch in stretches(body):
            match stretch[0]:
                case LeaveUnless(condition):
                    yield f"{indent}if not holds({condition}): break"
                    if narrowed:
                        few = f"few{len(indent) - 1}"
                        yield f"{indent}{narrowed} = {few}.keep({condition}, {narrowed})"
                case Block() as block:
                    yield from self.block(block, indent, varying)
                case _:
                    yield from (indent + line for line in self.straight(stretch))
                    varying.update(
                        s.name if isinstance(s, Let) else s.local.name
                        for s in stretch
                        if isinstance(s, Let | Assign)
                        and not (s.node if isinstance(s, Let) else s.local).uniform
                    )

    def block(self, block: Block, indent: str, varying: set[str]) -> Iterator[str]:
        """A branch or a loop that few of the cells need runs on those alone."""
        form, head, body = block
        narrows = form == "loop" or (form == "when" and head in varying)
        names = "".join(f"{name}, " for name in sorted(varying & stretches_using(body).keys()))
        names, few = names if narrows and not self.program.single else "", f"few{len(indent)}"
        if names:
            yield f"{indent}{few} = Narrowing()"
        yield indent + _HEADS[form].format(head)
        if form != "when":
            yield f"{indent} check()"
        elif names:
            yield f"{indent} {names} = {few}.keep({head}, {names})"
        yield from self.lines(body, indent + " ", set(varying), names)
        if names:
            yield f"{indent}{names} = {few}.restore({names})"

    def straight(self, stretch: list[Statement]) -> Iterator[str]:
        """An array is freed at its last use, so that the next one finds its memory in the cache."""
        last = {name: statement for statement in stretch for name in names_in(statement)}
        own = {s.name for s in stretch if isinstance(s, Let) and self.uses[s.name] == 1}
        for statement in stretch:
            yield self.statement(statement)
            spent = [
                name for name in own.intersection(names_in(statement)) if last[name] is statement
            ]
            if spent and not self.program.single:
                yield f"del {', '.join(spent)}"

    def statement(self, statement: Statement) -> str:
        match statement:
            case Let():
                return f"{statement.name} = {self.expression(statement)}"
            case Assign(local, value):
                return f"{local.name} = {value}"
            case Accumulate(local, value):
                return f"{local.name} = {local.name} + {value}.sum(0)"
            case Call(routine, arrays, scalars, results):
                args = ", ".join([*(f"{name}[int({at}):]" for name, at in arrays), *scalars])
                call = f"inputs['routines'][{self.program.routines.index(routine)}]({args})"
                return "".join(f"{local.name}, " for local in results) + "= " * bool(results) + call
        assert isinstance(statement, Store)
        index = list(self.program.outputs).index(statement.output)
        return f"outputs[{index}][int({statement.row})] = {statement.value}"

    def expression(self, let: Let) -> str:
        node = let.node
        if node.op in ("var", "table"):
            is_local = node is ROW or node in self.program.locals
            return node.name if is_local else f"inputs[{node.name!r}]"
        if isinstance(node, Subroutine):
            return f"subroutines[{self.program.subroutines.index(node.program)}]"
        if node.op == "call":
            return f"{let.args[0]}(check, rows, {', '.join(let.args[1:])})"
        if node.op in ("load", "result") and node.args[1].is_constant:
            return f"{let.args[0]}[{int(node.args[1].value)}]"
        return numpy_expression(node, let.args)


def numpy_expression(node: Node, args: Sequence[str]) -> str:
    """Of a constant or an operation."""
    if node.is_constant:
        return f"as_{node.kind}({node.value!r})"
    if node.op in _SYNTAX:
        return _SYNTAX[node.op].format(*args)
    return f"op_{node.op}({', '.join(args)})"


def defined(source: str, **names: object) -> Callable[..., Any]:
    """The function `run` of a source, which holds only operations, numbers and our own names."""
    namespace: dict[str, Any] = {f"op_{op}": function for op, function in MEANING.items()}
    namespace |= {f"as_{kind}": scalar for kind, scalar in SCALAR.items()}
    namespace |= {"op_select": _select, "inf": np.inf, "nan": np.nan, **names}
    exec(source, namespace)
    run: Callable[..., Any] = namespace["run"]
    return run


def _select(condition: Any, a: Any, b: Any) -> Any:
    if condition.ndim:
        return np.where(condition, a, b)
    return a if condition else b
