"""A program for one trajectory: expressions, assignments and loops. Engines only translate it.

An engine may run many trajectories in lockstep, so a test on a condition asks whether it holds
for *any* of them, and the others may or may not come along. Programs mask their assignments, and
no result depends on its neighbours.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from itertools import count
from typing import Any, Literal, NamedTuple, TypeAlias, TypeVar

from core.expr.functions import expand
from core.expr.graph import ROW, ZERO, Kind, Node, Operand, apply, constant, ordered, variable
from core.expr.vector import Vector

T = TypeVar("T")
Form: TypeAlias = Literal["repeat", "rows", "when", "loop"]
Storage: TypeAlias = Literal["float64", "int32", "uint8"]


class Let(NamedTuple):
    """Names the value of one node, given the names of its arguments."""

    name: str
    node: Node
    args: tuple[str, ...]


class Assign(NamedTuple):
    local: Node
    value: str


class Accumulate(NamedTuple):
    local: Node
    value: str


class Store(NamedTuple):
    output: str
    row: str
    value: str


class LeaveUnless(NamedTuple):
    condition: str


class Block(NamedTuple):
    """`repeat` runs its body `head` times, `when` if `head` holds, `loop` until it is left.

    `rows` is a `repeat` whose body only accumulates, so its turns may run side by side.
    """

    form: Form
    head: str
    body: list[Statement]


class Call(NamedTuple):
    """Of a routine on arrays (core/engines/arrays). An array is a table and an offset."""

    routine: Hashable
    arrays: tuple[tuple[str, str], ...]
    scalars: tuple[str, ...]
    results: tuple[Node, ...]


Statement: TypeAlias = Let | Assign | Accumulate | Store | LeaveUnless | Block | Call
CELL = variable("cell", uniform=True)  # its number, in a program that runs a cell at a time


class Output(NamedTuple):
    storage: Storage
    per_step: bool


@dataclass(eq=False)
class Program:
    body: list[Statement] = field(default_factory=list)
    parameters: list[str] = field(default_factory=list)  # one number for the whole batch
    columns: list[str] = field(default_factory=list)  # one number for each trajectory
    tables: list[str] = field(default_factory=list)  # arrays that all of them can look into
    locals: list[Node] = field(default_factory=list)
    outputs: dict[str, Output] = field(default_factory=dict)
    routines: list[Hashable] = field(default_factory=list)
    subroutines: list[Program] = field(default_factory=list)
    operations: set[str] = field(default_factory=set)  # those that differ between trajectories

    @property
    def single(self) -> bool:
        return not self.columns

    @property
    def inputs(self) -> list[str]:
        """In the order in which a subroutine is given them."""
        return [*self.tables, *self.parameters, *self.columns]


class Subroutine(Node):
    """A program as the first argument of a `call`. Its inputs follow."""

    __slots__ = ("program",)

    def __init__(self, program: Program) -> None:
        super().__init__("subroutine", (), "real", True, "", 0.0)
        self.program = program


def callee_of(call: Node) -> Program:
    subroutine = call.args[0]
    assert isinstance(subroutine, Subroutine)
    return subroutine.program


def results_of(call: Node) -> list[Node]:
    return [apply("result", call, constant(i)) for i in range(len(callee_of(call).outputs))]


def split_inputs(call: Node, args: Sequence[T]) -> tuple[Sequence[T], Sequence[T], Sequence[T]]:
    """Of what stands for a call's arguments: the tables, the parameters and the columns."""
    callee = callee_of(call)
    first, last = 1 + len(callee.tables), len(args) - len(callee.columns)
    return args[1:first], args[first:last], args[last:]


class Builder:
    """Writes a program. A node means its value at the statement that uses it."""

    def __init__(self) -> None:
        self._program = Program()
        self._prologue: list[Statement] = []
        self._block = self._program.body
        self._numbers = count()
        self._mutable: set[str] = set()
        self._plain: dict[Node, Node] = {}
        self._fixed: dict[Node, str] = {}
        self._current: dict[Node, str] = {}

    def finish(self) -> Program:
        self._program.body[:0] = self._prologue
        return self._program

    def local(self, initial: Operand, *, uniform: bool = False) -> Node:
        local = self._declare(initial.kind if isinstance(initial, Node) else "real", uniform)
        self.set({local: initial})
        return local

    def _declare(self, kind: Kind, uniform: bool) -> Node:
        local = variable(f"local{len(self._mutable)}", kind, uniform=uniform)
        self._mutable.add(local.name)
        self._program.locals.append(local)
        return local

    def locals(self, initial: Iterable[Operand]) -> Vector:
        return Vector([self.local(part) for part in initial])

    def set(self, changes: Mapping[Any, Operand | Vector]) -> None:
        """Assigns to locals, or vectors of them, at once: each value is of the old ones."""
        pairs: list[tuple[Node, Operand]] = []
        for target, value in changes.items():
            pairs += (
                zip(target, value, strict=True) if isinstance(value, Vector) else [(target, value)]
            )
        names = self._evaluate(value for _, value in pairs)
        self._block += [Assign(local, name) for (local, _), name in zip(pairs, names, strict=True)]
        changed = {local.name for local, _ in pairs}
        self._current = {n: v for n, v in self._current.items() if changed.isdisjoint(n.variables)}

    def compute(self, *values: Node) -> None:
        """Evaluates here what a branch and the code after it will both need."""
        self._evaluate(values)

    def store(
        self, output: str, value: Operand, storage: Storage = "float64", row: Node | None = None
    ) -> None:
        self._program.outputs[output] = Output(storage, per_step=row is not None)
        self._block.append(Store(output, *self._evaluate([ZERO if row is None else row, value])))

    def leave_unless(self, condition: Node) -> None:
        self._block.append(LeaveUnless(*self._evaluate([condition])))
        self._current = {}  # only what predates the loop is sure to follow the cells that stay

    def repeat(self, times: Node) -> AbstractContextManager[None]:
        return self._nested("repeat", *self._evaluate([times]))

    def when(self, condition: Node) -> AbstractContextManager[None]:
        return self._nested("when", *self._evaluate([condition]))

    def loop(self) -> AbstractContextManager[None]:
        return self._nested("loop", "")

    @contextmanager
    def _nested(self, form: Form, head: str) -> Iterator[None]:
        outer, before = self._block, self._current
        self._block = []
        self._current = dict(before) if form == "when" else {}
        outer.append(Block(form, head, self._block))
        yield
        self._block = outer
        self._current = {n: v for n, v in before.items() if self._current.get(n) == v}

    def _evaluate(self, values: Iterable[Operand]) -> list[str]:
        roots = expand([v if isinstance(v, Node) else constant(v) for v in values], self._plain)
        self._require(roots)
        return [self._name(root) for root in roots]

    def _is_known(self, node: Node) -> bool:
        return node in self._fixed or node in self._current

    def _require(self, roots: list[Node]) -> None:
        nodes = [n for n in ordered(roots, self._is_known) if ROW.name not in n.variables]
        means = [node for node in nodes if node.op == "mean"]
        for node in nodes:
            if self._is_known(node):
                continue
            if node.op != "mean":
                self._remember(node, self._let(node, tuple(map(self._name, node.args))))
                if node.op == "call":  # so that engines need not keep it, only its results
                    self._require(results_of(node))
                continue
            # Means over the same rows share one loop, and the work inside it.
            together = [m for m in means if not self._is_known(m) and self._share_loop(node, m)]
            self._average(together)

    def _share_loop(self, first: Node, other: Node) -> bool:
        alike = other.args[1] is first.args[1] and self._home(other) is self._home(first)
        inner = ordered(other.args, self._is_known)
        return other is first or (alike and all(node.op != "mean" for node in inner))

    def _average(self, means: list[Node]) -> None:
        rows, terms = means[0].args[1], [each.args[0] for each in means]
        inner = ordered(terms, lambda node: ROW.name not in node.variables)
        outer = [a for node in inner for a in node.args if ROW.name not in a.variables]
        self._require([ZERO, rows, *outer])
        names: dict[Node, str] = {}
        body: list[Statement] = []
        for node in inner:
            let = self._let(node, tuple(names.get(a) or self._name(a) for a in node.args))
            names[node] = let.name
            body.append(let)
        totals = [self._declare("real", term.uniform) for term in terms]
        body += [Accumulate(total, names[t]) for total, t in zip(totals, terms, strict=True)]
        home = self._home(means[0])
        home += [Assign(total, self._name(ZERO)) for total in totals]
        home.append(Block("rows", self._name(rows), body))
        for each, total in zip(means, totals, strict=True):
            home.append(read := self._let(total, ()))
            self._remember(each, self._let(total / rows, (read.name, self._name(rows))))

    def _name(self, node: Node) -> str:
        return self._fixed.get(node) or self._current[node]

    def _home(self, node: Node) -> list[Statement]:
        """What never changes is computed once, ahead of every loop."""
        return self._prologue if self._mutable.isdisjoint(node.variables) else self._block

    def _let(self, node: Node, args: tuple[str, ...]) -> Let:
        if not node.uniform:
            self._program.operations.add(node.op)
        return Let(f"t{next(self._numbers)}", node, args)

    def _remember(self, node: Node, let: Let) -> None:
        program, home = self._program, self._home(node)
        home.append(let)
        (self._fixed if home is self._prologue else self._current)[node] = let.name
        if isinstance(node, Subroutine):
            program.subroutines.append(node.program)
            program.operations |= node.program.operations
        elif node.op == "table":
            program.tables.append(node.name)
        elif node.op == "var" and home is self._prologue and node is not CELL:
            (program.parameters if node.uniform else program.columns).append(node.name)
