"""Translates a program to an LLVM module whose `kernel` runs a range of cells, a tile at a time.

A tile's locals live in small arrays, and each straight stretch of the program is a loop over
them, a vector at a time. One step of one trajectory is a chain of dependent operations; the other
vectors of the tile are the independent work that keeps the processor busy meanwhile.
"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from core.engines.native.assembly import Assembly, Value, literal
from core.engines.native.operations import ELEMENT, operate
from core.engines.program import (
    CELL,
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
from core.engines.usage import stretches, stretches_using
from core.expr.graph import ROW, Node

_STORED = {"float64": "double", "int32": "i32", "uint8": "i8"}
_IN_MEMORY = {"real": "double", "bool": "i64", "word": "i32"}
ROW_LANES = 8
LONGEST_INLINED = 1500  # statements in a stretch


class Shape(NamedTuple):
    tile: int
    lanes: int
    hot_lanes: int  # in the loops that only step, where long chains need more vectors in flight

    def of_subroutine(self, program: Program) -> "Shape":
        """A single run fills four lanes with copies, and so shares a small map's subroutines,
        unless it can fill them with a table's rows.
        """
        is_alone = program.single or (self.tile == 1 and program.locals)
        lanes = 1 if is_alone else max(self.hot_lanes, 4)
        return Shape(lanes, lanes, lanes)


def translate(
    program: Program, shape: Shape, routines: Sequence[int] = (), *, inlined: bool
) -> str:
    """`inlined` copies exp and its like into the hot loops, which compiles slower.

    `routines` has the address of each routine that the program calls, then of each subroutine.
    """
    return _Translation(program, shape, routines, inlined).module()


class _Translation:
    def __init__(
        self, program: Program, shape: Shape, routines: Sequence[int], inlined: bool
    ) -> None:
        self.program, self.routines, self.inlined = program, routines, inlined
        self.shape, self.tile, self.single = shape, shape.tile, shape.tile == 1
        self.code = Assembly({})
        self.scalars: dict[str, Value] = {}
        self.arrays: dict[str, tuple[Value, Node]] = {}
        self.slots: dict[Node, Value] = {}
        for local in program.locals:
            if self.is_scalar(local):
                self.slots[local] = self.code.slot(ELEMENT[local.kind], 1)
            else:
                self.reserve(local.name, local)
        self.uses = Counter[str]() if self.single else stretches_using(program.body)
        self.cell = Value("%first", "i64")
        self.row = literal(0, "i64")  # the first of the rows in hand; its lanes say how many
        self.exits: list[str] = []
        self.hot = not program.locals

    @property
    def lanes(self) -> int:
        return self.shape.hot_lanes if self.hot else self.shape.lanes

    def is_scalar(self, node: Node) -> bool:
        return node.uniform or self.single

    def reserve(self, name: str, node: Node) -> None:
        self.arrays[name] = self.code.slot(_IN_MEMORY[node.kind], self.tile), node

    def module(self) -> str:
        code = self.code
        with code.counting(self.cell, Value("%last", "i64"), self.tile) as self.cell:
            self.block(self.program.body)
        arrays = [f"ptr %table{i}" for i in range(len(self.program.tables))]
        arrays += [f"ptr %column{i}" for i in range(len(self.program.columns))]
        arrays += [f"ptr %output{i}" for i in range(len(self.program.outputs))]
        signature = ", ".join(
            ["i64 %first, i64 %last, i64 %stride, ptr %cancelled, ptr %parameters", *arrays]
        )
        kernel = f"define void @kernel({signature}) nounwind {{\n{code.text()}\nret void\n}}"
        return "\n".join([*code.declarations.values(), kernel])

    def block(self, body: list[Statement]) -> None:
        code = self.code
        for stretch in stretches(body):
            match stretch[0]:
                case LeaveUnless(condition):
                    stay, test = code.fresh("stay"), self.any(condition)
                    code.lines += [f"br {test}, label %{stay}, label %{self.exits[-1]}", f"{stay}:"]
                case Block("when", head, inner):
                    with code.when_any(self.any(head)):
                        self.block(inner)
                case Block("repeat" | "rows" as form, head, inner):
                    was_hot, self.hot = self.hot, True
                    first, last = literal(0, "i64"), self.whole(head)
                    if form == "rows" and self.single:
                        # One trajectory cannot fill the lanes, but its rows can.
                        first = code.binary("and", last, -ROW_LANES)
                        self.turns(inner, literal(0, "i64"), first, ROW_LANES)
                    self.turns(inner, first, last, 1)
                    self.hot = was_hot
                case Block("loop", _, inner):
                    self.loop(inner)
                case _:
                    self.straight(stretch)

    def turns(self, body: list[Statement], first: Value, last: Value, lanes: int) -> None:
        with self.code.counting(first, last, lanes) as index:
            self.row = index._replace(lanes=lanes)
            self.block(body)

    def whole(self, name: str) -> Value:
        return self.code.convert("fptosi", self.scalars[name], "i64")

    def any(self, name: str) -> Value:
        if name in self.scalars:
            return self.scalars[name]
        code, found = self.code, literal(0, "i64")
        for first in range(0, self.tile, self.lanes):
            found = code.binary("or", found, code.read(self.place(name, literal(first, "i64"))))
        return code.any(code.compare("icmp slt", found, 0))

    def loop(self, body: list[Statement]) -> None:
        code = self.code
        head, go, stop, after = map(code.fresh, ("head", "go", "stop", "after"))
        code.lines += [f"br label %{head}", f"{head}:"]
        with code.branch():
            flag = code.effect("load volatile i8, ptr %cancelled", "i8")
            wanted = code.compare("icmp eq", flag, 0)
            code.lines += [
                f"br {wanted}, label %{go}, label %{stop}",
                f"{stop}: ret void",
                f"{go}:",
            ]
            self.exits.append(after)
            self.block(body)
            self.exits.pop()
        code.lines += [f"br label %{head}", f"{after}:"]

    def straight(self, stretch: list[Statement]) -> None:
        code, scalars = self.code, self.scalars
        inline = self.inlined and self.hot and len(stretch) <= LONGEST_INLINED
        varying: list[Statement] = []
        for statement in stretch:
            match statement:
                case Let(name, node, args) if self.is_scalar(node):
                    scalars[name] = self.shared(node, [scalars[arg] for arg in args], inline)
                case Accumulate(local, value) if local in self.slots:
                    total = code.add_in_order(code.read(self.slots[local]), scalars[value])
                    code.write(self.slots[local], total)
                case Assign(local, value) if local in self.slots:
                    code.write(self.slots[local], scalars[value])
                case Store(_, _, value) if self.single:
                    self.store(statement, scalars[value], self.cell)
                case Call():
                    self.call(statement)
                case _:
                    varying.append(statement)
        if varying:
            with code.counting(literal(0, "i64"), literal(self.tile, "i64"), self.lanes) as offset:
                self.vectors(varying, offset, inline)

    def call(self, call: Call) -> None:
        places = [
            self.code.address(self.scalars[table].text, self.whole(offset), "double")
            for table, offset in call.arrays
        ]
        places += [self.slots[local] for local in call.results]
        args = [
            *(f"ptr {place.text}" for place in places),
            *(self.scalars[s] for s in call.scalars),
        ]
        address = self.routines[self.program.routines.index(call.routine)]
        self.code.lines.append(
            f"call void inttoptr (i64 {address} to ptr)({', '.join(map(str, args))})"
        )

    def vectors(self, stretch: list[Statement], offset: Value, inline: bool) -> None:
        code = self.code
        cell = code.binary("add", self.cell, offset)
        known: dict[str, Value] = {}

        def value(name: str) -> Value:
            if name not in known:
                known[name] = self.scalars.get(name) or self.fetch(name, offset)
            return known[name]

        for statement in stretch:
            match statement:
                case Let(name, node, args):
                    if node.op != "var":
                        known[name] = operate(code, node, list(map(value, args)), inline)
                    elif node.name in self.arrays:
                        known[name] = self.fetch(node.name, offset)
                    else:
                        column = f"%column{self.program.columns.index(node.name)}"
                        known[name] = code.read(code.address(column, cell, "double", self.lanes))
                    if self.uses[name] > 1:
                        self.reserve(name, node)
                        self.keep(name, offset, known[name])
                case Assign(local, name):
                    self.keep(local.name, offset, value(name))
                case Accumulate(local, name):
                    total = code.binary("fadd", self.fetch(local.name, offset), value(name))
                    self.keep(local.name, offset, total)
                case Store(_, _, name):
                    self.store(statement, value(name), cell)

    def place(self, name: str, offset: Value) -> Value:
        array, _ = self.arrays[name]
        return self.code.address(array.text, offset, array.element, self.lanes)

    def fetch(self, name: str, offset: Value) -> Value:
        value = self.code.read(self.place(name, offset))
        is_mask = self.arrays[name][1].kind == "bool"
        return self.code.compare("icmp slt", value, 0) if is_mask else value

    def keep(self, name: str, offset: Value, value: Value) -> None:
        if value.element == "i1":
            value = self.code.convert("sext", value, "i64")
        # LLVM would make a masked store of a choice between old and new, and those can be slow.
        self.code.write(self.place(name, offset), value, volatile=True)

    def store(self, statement: Store, value: Value, cell: Value) -> None:
        code = self.code
        element = _STORED[self.program.outputs[statement.output].storage]
        if element != "double":
            value = code.convert("fptosi", value, element)
        row = code.binary("mul", self.whole(statement.row), Value("%stride", "i64"))
        array = f"%output{list(self.program.outputs).index(statement.output)}"
        code.write(code.address(array, code.binary("add", row, cell), element, self.lanes), value)

    def shared(self, node: Node, args: list[Value], inline: bool) -> Value:
        """A value that is the same for the whole tile."""
        code = self.code
        if node.args and not (node.op == "load" and node.args[1] is ROW):
            return operate(code, node, args, inline)
        row = self.row._replace(lanes=1)
        if node is ROW:
            return code.ascending(row, self.row.lanes)
        if node is CELL:
            return code.convert("sitofp", self.cell, "double")
        if node.op == "load":
            return code.read(code.address(args[0].text, row, "double", self.row.lanes))
        if isinstance(node, Subroutine):
            number = len(self.program.routines) + self.program.subroutines.index(node.program)
            return Value(
                str(self.routines[number]), "i64", self.shape.of_subroutine(node.program).tile
            )
        if node.op == "table":
            return Value(f"%table{self.program.tables.index(node.name)}", "ptr")
        if node.is_constant:
            return literal(node.value, ELEMENT[node.kind])
        if node in self.slots:
            return code.read(self.slots[node])
        if not node.uniform:
            column = f"%column{self.program.columns.index(node.name)}"
            return code.read(code.address(column, self.cell, "double"))
        index = literal(self.program.parameters.index(node.name), "i64")
        return code.read(code.address("%parameters", index, "double"))
