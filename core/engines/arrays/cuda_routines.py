"""Translates a program on arrays to CUDA C, with its sizes compiled in."""

from collections.abc import Hashable
from string import Template
from typing import NamedTuple

from core.engines.arrays.job import MEMORY, Layout
from core.engines.arrays.routines import Elementwise, Gather, OuterSum, Product
from core.engines.cuda_source import TYPE, CudaBody, cuda_expression
from core.expr.graph import Node, ordered
from shaders import read_source

_SIZES = "int(m), int(k), int(t), int(s)"


class Plan(NamedTuple):
    layout: Layout
    threads: int  # for each cell
    is_shared: bool  # whether a cell's memory fits on the multiprocessor


def array_source(body: CudaBody, plan: Plan) -> str:
    program = body.program
    own = "shared" if plan.is_shared else f"scratch + (long long)blockIdx.x * {plan.layout.memory}"
    tables = [f"table{index}" for index, name in enumerate(program.tables) if name != MEMORY]
    return Template(read_source("arrays.cu")).substitute(
        threads=plan.threads,
        routines="\n".join(
            _routine(f"routine{i}", each) for i, each in enumerate(program.routines)
        ),
        arrays="".join(f",\n    double* __restrict__ {table}" for table in tables) + body.arguments,
        memory=f"table{program.tables.index(MEMORY)} = {own}",
        body=body.text(),
    )


def _routine(name: str, routine: Hashable) -> str:
    match routine:
        case Elementwise():
            return _elementwise(name, routine)
        case Product(start, transposed):
            form = f"FROM_{start.upper()}, {int(transposed)}, {_SIZES}"
            return f"#define {name}(o, w, r, b, m, k, t, s) layer_product<{form}>(o, w, r, b)"
        case OuterSum():
            return f"#define {name}(o, l, r, m, k, t, s) outer_sum<{_SIZES}>(o, l, r)"
        case Gather():
            return f"#define {name}(o, a, r, w, t, s) gather<int(w), int(t), int(s)>(o, a, r)"
    return f"#define {name} put"


def _elementwise(name: str, routine: Elementwise) -> str:
    arrays, totals = range(len(routine.advances)), range(len(routine.totals))
    parameters = [
        *(f"double* array{i}" for i in arrays),
        "int count, int repeats, int stride",
        *(f"{TYPE[kind]} scalar{i}" for i, kind in enumerate(routine.scalars)),
        *(f"double& total{i}" for i in totals),
    ]
    places = [f"array{i}[i{' + repeat * stride' * routine.advances[i]}]" for i in arrays]
    body = [f"const double element{i} = {at};" for i, at in enumerate(places[: routine.reads])]
    names: dict[Node, str] = {}
    for node in ordered([*routine.values, *routine.totals]):
        names[node] = node.name if node.op == "var" else f"t{len(names)}"
        if node.op != "var":
            value = cuda_expression(node, [names[arg] for arg in node.args])
            body.append(f"const {TYPE[node.kind]} {names[node]} = {value};")
    body += [f"total{i} += {names[term]};" for i, term in enumerate(routine.totals)]
    written = zip(places[routine.reads :], routine.values, strict=True)
    body += [f"{place} = {names[value]};" for place, value in written]
    lines = [
        f"ROUTINE {name}({', '.join(parameters)}) {{",
        *(f"    total{i} = 0;" for i in totals),
        "#pragma unroll 2",
        "    for (int i = threadIdx.x; i < count; i += THREADS)",
        "    for (int repeat = 0; repeat < repeats; ++repeat) {",
        "        const double index = i;",
        *(f"        {line}" for line in body),
        "    }",
        *(f"    total{i} = block_sum(total{i});" for i in totals),
        "    __syncthreads();",
        "}",
    ]
    return "\n".join(lines)
