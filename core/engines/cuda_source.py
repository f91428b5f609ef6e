"""Translates a program to CUDA C. It needs no GPU and no CuPy."""

import math
from collections.abc import Iterator
from string import Template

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
from core.expr.graph import ROW, Node
from shaders import read_source

# Unfused arithmetic rounds exactly as the other engines do.
COMPILE_OPTIONS = ("--fmad=false",)

_TYPE = {"real": "double", "bool": "bool", "word": "unsigned int"}
_STORED = {"float64": "double", "int32": "int", "uint8": "unsigned char"}
_SYNTAX = {
    "add": "{} + {}",
    "sub": "{} - {}",
    "mul": "{} * {}",
    "div": "{} / {}",
    "neg": "-{}",
    "abs": "fabs({})",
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
    "select": "{} ? {} : {}",
    "to_word": "(unsigned int){}",
    "to_real": "(double){}",
}


def cuda_source(program: Program) -> str:
    arrays = [f"const double* __restrict__ table{i}" for i in range(len(program.tables))]
    arrays += [f"const double* __restrict__ column{i}" for i in range(len(program.columns))]
    arrays += [
        f"{_STORED[output.storage]}* __restrict__ output{i}"
        for i, output in enumerate(program.outputs.values())
    ]
    lines = [f"    {_TYPE[local.kind]} {local.name};" for local in program.locals]
    lines += _lines(program, program.body, "    ")
    return Template(read_source("kernel.cu")).substitute(
        arrays="".join(f",\n    {array}" for array in arrays), body="\n".join(lines)
    )


def _lines(program: Program, body: list[Statement], indent: str) -> Iterator[str]:
    for statement in body:
        match statement:
            case Let(name, node, _) if node.op == "table":
                yield f"{indent}const double* {name} = table{program.tables.index(node.name)};"
            case Accumulate(local, value):
                yield f"{indent}{local.name} += {value};"
            case Let(name, node, args):
                yield f"{indent}const {_TYPE[node.kind]} {name} = {_value(program, node, args)};"
            case Assign(local, value):
                yield f"{indent}{local.name} = {value};"
            case Store(output, row, value):
                index = list(program.outputs).index(output)
                yield f"{indent}output{index}[(long long){row} * stride + cell] = {value};"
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
                yield from _lines(program, inner, indent + "    ")
                yield indent + "}"


def _value(program: Program, node: Node, args: tuple[str, ...]) -> str:
    if node.is_constant:
        return _literal(node)
    if node.op == "var":
        if node is ROW or node in program.locals:
            return node.name
        if node.uniform:
            return f"parameters[{program.parameters.index(node.name)}]"
        return f"column{program.columns.index(node.name)}[cell]"
    if node.op in _SYNTAX:
        return _SYNTAX[node.op].format(*args)
    return f"{node.op}({', '.join(args)})"


def _literal(node: Node) -> str:
    if node.kind != "real":
        return f"{int(node.value)}u"
    if math.isnan(node.value):
        return "NOT_A_NUMBER"
    return repr(node.value).replace("inf", "POSITIVE_INFINITY")
