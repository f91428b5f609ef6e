"""The machine form of each operation of the graph.

Nothing is reassociated or fused, so plain arithmetic matches the numpy engine bit for bit.
"""

from core.engines.native.assembly import Assembly, Value, literal, vector_type
from core.engines.native.vector_inverses import INVERSES
from core.engines.native.vector_math import ELEMENTARY
from core.engines.program import callee_of, split_inputs
from core.expr.graph import Node

ELEMENT = {"real": "double", "bool": "i1", "word": "i32"}

_ARITHMETIC = {"add": "fadd", "sub": "fsub", "mul": "fmul", "div": "fdiv"}
_BITWISE = {op: op for op in ("add", "mul", "and", "or", "xor", "shl")} | {"shr": "lshr"}
_COMPARISONS = {"lt": "fcmp olt", "le": "fcmp ole", "eq": "fcmp oeq"}
_INTRINSICS = {"abs": "fabs", "sqrt": "sqrt", "floor": "floor", "copysign": "copysign"}
VECTOR_FUNCTIONS = ELEMENTARY | INVERSES


def operate(code: Assembly, node: Node, args: list[Value], inline: bool) -> Value:
    op = node.op
    match op:
        case "select":
            return code.select(*args)
        case "load" | "result" if node.args[1].is_constant:
            return _pick(code, args[0], int(node.args[1].value))
        case "load":
            return _look_up(code, *args)
        case "call":
            return _call_subroutine(code, node, args)
        case "neg":
            return code.negate(args[0])
        case "not":
            return code.binary("xor", args[0], 1)
        case "to_word":
            return code.convert("fptoui", args[0], "i32")
        case "to_real":
            return code.convert("uitofp", args[0], "double")
    if op in _COMPARISONS:
        return code.compare(_COMPARISONS[op], *args)
    if node.kind != "real":
        return code.binary(_BITWISE[op], *args)
    if op in _ARITHMETIC:
        return code.binary(_ARITHMETIC[op], *args)
    if op in _INTRINSICS:
        return code.intrinsic(_INTRINSICS[op], *args)
    return VECTOR_FUNCTIONS[op](code, *args) if inline else _call(code, op, *args)


def _pick(code: Assembly, array: Value, index: int) -> Value:
    """A number of a table, or a vector of a subroutine's results."""
    element = "double" if array.element == "ptr" else array.element
    place = code.address(array.text, literal(index, "i64"), element)
    return code.read(Value(place.text, "double", array.lanes))


def _look_up(code: Assembly, table: Value, index: Value) -> Value:
    """A lane at a time: gather instructions are no faster on most processors."""
    index = code.convert("fptosi", index, "i32")
    if index.lanes == 1:
        return code.read(code.address(table.text, index, "double"))
    lanes = [code.pure(f"extractelement {index}, i32 {i}", "i32") for i in range(index.lanes)]
    return code.joined([code.read(code.address(table.text, place, "double")) for place in lanes])


def _call_subroutine(code: Assembly, call: Node, args: list[Value]) -> Value:
    """Returns where the results lie. The subroutine is a kernel, whose cells are these lanes."""
    kernel, (tables, parameters, columns) = args[0], split_inputs(call, args)
    lanes = max((column.lanes for column in columns), default=1)
    cells = max(lanes, kernel.lanes)

    shared = code.slot("double", len(parameters) + 1)
    for index, value in enumerate(parameters):
        code.write(code.address(shared.text, literal(index, "i64"), "double"), value)
    places = [code.slot("double", cells) for _ in columns]
    for place, column in zip(places, columns, strict=True):
        code.write(place, column)
    count, vector = len(callee_of(call).outputs), vector_type("double", cells)
    results = code.slot("double", count * cells).text
    places += [code.address(results, literal(index, "i64"), vector) for index in range(count)]
    arrays = ", ".join(f"ptr {array.text}" for array in (shared, *tables, *places))
    span = f"i64 0, i64 {cells}, i64 0, ptr null"
    code.lines.append(f"call void inttoptr (i64 {kernel.text} to ptr)({span}, {arrays})")
    return Value(results, vector, lanes)


def _call(code: Assembly, op: str, *operands: Value) -> Value:
    """One shared copy of a function compiles much faster than a copy at each use."""
    args = code.alike(*operands)
    name = f"{op}.{args[0].lanes}"
    if name not in code.declarations:
        body = Assembly(code.declarations)
        formal = [arg._replace(text=f"%x{index}") for index, arg in enumerate(args)]
        result = VECTOR_FUNCTIONS[op](body, *formal)
        code.declarations[name] = (
            f"define internal {result.type} @{name}({', '.join(map(str, formal))}) nounwind {{\n"
            f"{body.text()}\nret {result}\n}}"
        )
    return code.call(name, *args)
