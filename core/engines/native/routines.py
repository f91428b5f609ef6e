"""The routines on arrays, each as an LLVM module whose `kernel` a program calls.

Their arguments are the arrays, a place for each result, and then the scalars.
"""

from core.engines.arrays.routines import (
    INDEX,
    PADDING,
    TILE_MULTIPLE,
    Elementwise,
    Gather,
    OuterSum,
    Product,
    Routine,
    element,
    scalar,
)
from core.engines.native.assembly import Assembly, Value, literal
from core.engines.native.operations import ELEMENT, VECTOR_FUNCTIONS, operate
from core.engines.native.products import outer_sum, product
from core.expr.graph import ordered

_FIRST = literal(0, "i64")


def routine_source(routine: Routine) -> str:
    code, parameters = Assembly({}, fused=True), list[str]()

    def take(count: int, kind: str) -> list[Value]:
        values = [Value(f"%p{len(parameters) + i}", kind) for i in range(count)]
        parameters.extend(map(str, values))
        return values

    def sizes(count: int) -> list[Value]:
        return [code.convert("fptosi", value, "i64") for value in take(count, "double")]

    match routine:
        case Elementwise():
            arrays, results = take(len(routine.advances), "ptr"), take(len(routine.totals), "ptr")
            shape = sizes(3)
            scalars = [take(1, ELEMENT[kind])[0] for kind in routine.scalars]
            _elementwise(code, routine, arrays, results, shape, scalars)
        case Product():
            product(code, routine, take(4, "ptr"), sizes(4))
        case OuterSum():
            outer_sum(code, take(3, "ptr"), sizes(4))
        case Gather():
            _gather(code, take(3, "ptr"), sizes(3))
        case _:
            code.write(take(1, "ptr")[0], take(1, "double")[0])
    head = f"define void @kernel({', '.join(parameters)}) nounwind"
    return "\n".join([*code.declarations.values(), f"{head} {{\n{code.text()}\nret void\n}}"])


def _elementwise(
    code: Assembly,
    routine: Elementwise,
    arrays: list[Value],
    results: list[Value],
    sizes: list[Value],
    scalars: list[Value],
) -> None:
    count, repeats, stride = sizes
    nodes = ordered([*routine.values, *routine.totals])
    # A long chain of operations needs more vectors in flight.
    is_long = any(node.op in VECTOR_FUNCTIONS for node in nodes) and not any(routine.advances)
    lanes = PADDING if is_long else TILE_MULTIPLE
    sums = [code.slot("double", lanes) for _ in results]
    for total in sums:
        code.write(total, literal(0, "double"))
    known = {scalar(i, kind): scalars[i] for i, kind in enumerate(routine.scalars)}
    with code.counting(_FIRST, repeats) as repeat, code.counting(_FIRST, count, lanes) as first:
        moved = code.binary("add", first, code.binary("mul", repeat, stride))
        places = [
            code.address(array.text, moved if advances else first, "double", lanes)
            for array, advances in zip(arrays, routine.advances, strict=True)
        ]
        known |= {element(i): code.read(place) for i, place in enumerate(places[: routine.reads])}
        known[INDEX] = code.ascending(first, lanes)
        for node in nodes:
            if node.is_constant:
                known[node] = literal(node.value, ELEMENT[node.kind])
            elif node not in known:
                known[node] = operate(code, node, [known[arg] for arg in node.args], True)
        inside = code.compare("fcmp olt", known[INDEX], code.convert("sitofp", count, "double"))
        for total, term in zip(sums, routine.totals, strict=True):
            counted = code.select(inside, known[term], 0)
            code.write(total, code.binary("fadd", code.read(total), counted))
        for place, value in zip(places[routine.reads :], routine.values, strict=True):
            code.write(place, known[value])
    for result, total in zip(results, sums, strict=True):
        code.write(result, code.add_in_order(literal(0, "double"), code.read(total)))


def _gather(code: Assembly, arrays: list[Value], sizes: list[Value]) -> None:
    (out, table, rows), (width, tile, stride) = arrays, sizes
    lanes = 4  # of examples, so that each store is a whole vector
    with code.counting(_FIRST, tile, lanes) as first:
        starts = []
        for lane in range(lanes):
            row = code.read(code.address(rows.text, code.binary("add", first, lane), "double"))
            offset = code.binary("mul", code.convert("fptosi", row, "i64"), width)
            starts.append(code.address(table.text, offset, "double"))
        with code.counting(_FIRST, width) as column:
            cells = [code.read(code.address(start.text, column, "double")) for start in starts]
            place = code.binary("add", first, code.binary("mul", column, stride))
            code.write(code.address(out.text, place, "double", lanes), code.joined(cells))
