"""The machine form of each operation of the graph.

Nothing is reassociated or fused, so plain arithmetic matches the numpy engine bit for bit.
"""

from core.engines.native.assembly import Assembly, Value
from core.engines.native.vector_math import VECTOR_FUNCTIONS
from core.expr.graph import Node

ELEMENT = {"real": "double", "bool": "i1", "word": "i32"}

_ARITHMETIC = {"add": "fadd", "sub": "fsub", "mul": "fmul", "div": "fdiv"}
_BITWISE = {op: op for op in ("add", "mul", "and", "or", "xor", "shl")} | {"shr": "lshr"}
_COMPARISONS = {"lt": "fcmp olt", "le": "fcmp ole", "eq": "fcmp oeq"}
_INTRINSICS = {"abs": "fabs", "sqrt": "sqrt", "floor": "floor", "copysign": "copysign"}


def operate(code: Assembly, node: Node, args: list[Value], inline: bool) -> Value:
    op = node.op
    match op:
        case "select":
            return code.select(*args)
        case "load":
            return _look_up(code, *args)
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
    if op in VECTOR_FUNCTIONS:
        return VECTOR_FUNCTIONS[op](code, *args) if inline else _call(code, op, *args)
    return code.each_lane(op, *args)


def _look_up(code: Assembly, table: Value, index: Value) -> Value:
    """A lane at a time: gather instructions are no faster on most processors."""
    index = code.convert("fptosi", index, "i32")
    if index.lanes == 1:
        return code.read(code.address(table.text, index, "double"))
    lanes = [code.pure(f"extractelement {index}, i32 {i}", "i32") for i in range(index.lanes)]
    return code.joined([code.read(code.address(table.text, place, "double")) for place in lanes])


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
