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
from core.expr.graph import ROW, Node, apply, constant, variable
from shaders import read_source

# Unfused arithmetic rounds exactly as the other engines do.
COMPILE_OPTIONS = ("--fmad=false",)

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


def cuda_source(program: Program) -> str:
    subroutines = [
        Template(read_source("subroutine.cu")).substitute(
            name=f"subroutine{index}", arrays=_arrays(each), body=cuda_body(each)
        )
        for index, each in enumerate(program.subroutines)
    ]
    kernel = Template(read_source("kernel.cu")).substitute(
        arrays=_arrays(program), body=cuda_body(program)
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


def cuda_body(program: Program, sizes: Mapping[str, int] = {}) -> str:
    """`sizes` are inputs that are compiled in, with all that follows from them alone."""
    declared = [f"    {TYPE[local.kind]} {local.name};" for local in program.locals]
    known = {variable(name, uniform=True): constant(size) for name, size in sizes.items()}
    return "\n".join([*declared, *_lines(program, program.body, "    ", known)])


def _lines(
    program: Program, body: list[Statement], indent: str, known: dict[Node, Node]
) -> Iterator[str]:
    for statement in body:
        match statement:
            case Let(name, node, _) if node.op == "table":
                yield f"{indent}const auto {name} = table{program.tables.index(node.name)};"
            case Let(_, Subroutine(), _):
                pass
            case Let(_, node, _) if node.op == "call":
                yield from (indent + line for line in _call(program, statement))
            case Let(name, node, _) if known and _is_fixed(node, known):
                yield f"{indent}constexpr {TYPE[node.kind]} {name} = {_literal(known[node])};"
            case Accumulate(local, value):
                yield f"{indent}{local.name} += {value};"
            case Let(name, node, args):
                yield f"{indent}const {TYPE[node.kind]} {name} = {_value(program, node, args)};"
            case Assign(local, value):
                yield f"{indent}{local.name} = {value};"
            case Store(output, row, value):
                index = list(program.outputs).index(output)
                yield f"{indent}output{index}[(long long){row} * stride + cell] = {value};"
            case Call(routine, arrays, scalars, results):
                args = (
                    *(f"{t} + (int){at}" for t, at in arrays),
                    *scalars,
                    *(r.name for r in results),
                )
                yield f"{indent}routine{program.routines.index(routine)}({', '.join(args)});"
            case LeaveUnless(condition):
                yield f"{indent}if (!{condition}) break;"
            case Block(form, head, inner):
                yield (
                    indent
                    + {
                        "repeat": f"for (int left = (int){head}; left > 0; --left) {{",
                        "rows": f"for (int row = 0; row < (int){head}; ++row) {{",
                        "when": f"if ({head}) {{",
                        "loop": "for (;;) {",
                    }[form]
                )
                yield from _lines(program, inner, indent + "    ", known)
                yield indent + "}"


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
