"""Translates a program to CUDA C. It needs no GPU and no CuPy."""

import math
from collections.abc import Iterator, Mapping, Sequence
from string import Template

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
    callee_of,
    split_inputs,
)
from core.engines.usage import stretches
from core.expr.graph import ROW, Node, apply, constant, variable
from shaders import read_source

# Unfused arithmetic rounds exactly as the other engines do.
COMPILE_OPTIONS = ("--fmad=false",)

INDENT = "    "
TYPE = {"real": "double", "bool": "bool", "word": "unsigned int"}
_STORED = {"float64": "double", "int32": "int", "uint8": "unsigned char"}
_SYNTAX = {
    "add": "{} + {}",
    "sub": "{} - {}",
    "mul": "{} * {}",
    "div": "{} / {}",
    "neg": "-{}",
    "abs": "fabs({})",
    "sigmoid_tail": "1 / (1 + exp(fabs({})))",
    "lt": "{} < {}",
    "le": "{} <= {}",
    "eq": "{} == {}",
    "and": "{} & {}",
    "or": "{} | {}",
    "not": "!{}",
    "xor": "{} ^ {}",
    "shl": "{} << {}",
    "shr": "{} >> {}",
    "load": "{}[(int){}]",
    "result": "{}[(int){}]",
    "select": "{} ? {} : {}",
    "to_word": "(unsigned int){}",
    "to_real": "(double){}",
}


def cuda_source(body: "CudaBody") -> str:
    subroutines = [
        Template(read_source("subroutine.cu")).substitute(
            name=f"subroutine{index}", arrays=_arrays(each), body=CudaBody(each).text()
        )
        for index, each in enumerate(body.program.subroutines)
    ]
    kernel = Template(read_source("kernel.cu")).substitute(
        arrays=_arrays(body.program) + body.arguments, body=body.text()
    )
    return "\n".join([*subroutines, kernel])


def _arrays(program: Program) -> str:
    arrays = [f"const double* __restrict__ table{i}" for i in range(len(program.tables))]
    arrays += [f"const double* __restrict__ column{i}" for i in range(len(program.columns))]
    arrays += [
        f"{_STORED[output.storage]}* __restrict__ output{i}"
        for i, output in enumerate(program.outputs.values())
    ]
    return "".join(f",\n    {array}" for array in arrays)


class CudaBody:
    """A kernel's statements. `sizes` are inputs that are compiled in, with all that they decide."""

    arguments = ""  # that the kernel needs besides the program's
    saved = 0  # numbers that a cell keeps between launches, once the text is written

    def __init__(self, program: Program, sizes: Mapping[str, int] = {}) -> None:
        self.program = program
        self.variables = {local.name: TYPE[local.kind] for local in program.locals}
        self._known = {variable(name, uniform=True): constant(n) for name, n in sizes.items()}

    def text(self) -> str:
        lines = list(self.lines(self.program.body, 1))
        return "\n".join([*self.declarations(), *lines])

    def declarations(self) -> list[str]:
        return [f"{INDENT}{kind} {name};" for name, kind in self.variables.items()]

    def lines(self, body: list[Statement], depth: int) -> Iterator[str]:
        for stretch in stretches(body):
            if isinstance(block := stretch[0], Block):
                yield INDENT * depth + self.opening(block, depth)
                yield from self.lines(block.body, depth + 1)
                yield INDENT * depth + "}"
            else:
                yield from (INDENT * depth + line for line in self.straight(stretch))

    def opening(self, block: Block, depth: int) -> str:
        head, left = block.head, f"left{depth}"
        match block.form:
            case "repeat":
                return f"for ({self.counter(left)} = (int){head}; {left} > 0; --{left}) {{"
            case "rows":
                return f"for ({self.counter('row')} = 0; row < (int){head}; ++row) {{"
            case "when":
                return f"if ({head}) {{"
        return "for (;;) {"

    def counter(self, name: str) -> str:
        return f"int {name}"

    def fixed(self, declaration: str) -> Iterator[str]:
        """Of a name whose value is known before the kernel runs."""
        yield declaration

    def named(self, let: Let) -> str:
        return f"const {TYPE[let.node.kind]} {let.name}"

    def straight(self, stretch: list[Statement]) -> Iterator[str]:
        program, known = self.program, self._known
        for statement in stretch:
            match statement:
                case Let(name, node, _) if node.op == "table":
                    table = f"table{program.tables.index(node.name)}"
                    yield from self.fixed(f"const auto {name} = {table};")
                case Let(_, Subroutine(), _):
                    pass
                case Let(_, node, _) if node.op == "call":
                    yield from _call(program, statement)
                case Let(name, node, _) if known and _is_fixed(node, known):
                    value = _literal(known[node])
                    yield from self.fixed(f"constexpr {TYPE[node.kind]} {name} = {value};")
                case Let(_, node, args):
                    yield f"{self.named(statement)} = {_value(program, node, args)};"
                case Accumulate(local, value):
                    yield f"{local.name} += {value};"
                case Assign(local, value):
                    yield f"{local.name} = {value};"
                case Store(output, row, value):
                    index = list(program.outputs).index(output)
                    yield f"output{index}[(long long){row} * stride + cell] = {value};"
                case Call(routine, arrays, scalars, results):
                    places = (f"{table} + (int){at}" for table, at in arrays)
                    args = (*places, *scalars, *(result.name for result in results))
                    yield f"routine{program.routines.index(routine)}({', '.join(args)});"
                case LeaveUnless(condition):
                    yield f"if (!{condition}) break;"


def _call(program: Program, call: Let) -> Iterator[str]:
    callee, (tables, parameters, columns) = callee_of(call.node), split_inputs(call.node, call.args)
    results = [f"{call.name} + {i}" for i in range(len(callee.outputs))]
    places = [f"{call.name}_parameters", *tables, *(f"&{column}" for column in columns), *results]
    yield f"const double {places[0]}[] = {{{', '.join(parameters) or 0}}};"
    yield f"double {call.name}[{len(results)}];"
    yield f"subroutine{program.subroutines.index(callee)}({', '.join(places)});"


def _is_fixed(node: Node, known: dict[Node, Node]) -> bool:
    if node.is_constant or (node.args and all(arg in known for arg in node.args)):
        value = apply(node.op, *map(known.__getitem__, node.args)) if node.args else node
        if math.isfinite(value.value):
            known[node] = value
    return node in known


def _value(program: Program, node: Node, args: tuple[str, ...]) -> str:
    if node is CELL:
        return "(double)cell"
    if node.op != "var":
        return cuda_expression(node, args)
    if node is ROW or node in program.locals:
        return node.name
    if node.uniform:
        return f"parameters[{program.parameters.index(node.name)}]"
    return f"column{program.columns.index(node.name)}[cell]"


def cuda_expression(node: Node, args: Sequence[str]) -> str:
    """Of a constant or an operation."""
    if node.is_constant:
        return _literal(node)
    if node.op in _SYNTAX:
        return _SYNTAX[node.op].format(*args)
    return f"{node.op}({', '.join(args)})"


def _literal(node: Node) -> str:
    if node.kind != "real":
        return f"{int(node.value)}u"
    if math.isnan(node.value):
        return "__longlong_as_double(0x7ff8000000000000LL)"
    return repr(node.value).replace("inf", "__longlong_as_double(0x7ff0000000000000LL)")
