"""The scalar expression graph. Equal expressions are one node, so shared work is done once."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal, TypeAlias
from weakref import WeakValueDictionary

import numpy as np

# A word is an unsigned 32-bit integer; only the random generator uses them.
Kind: TypeAlias = Literal["real", "bool", "word"]
Operand: TypeAlias = "Node | float"

# What each operation means. Constants fold through this table, and the numpy engine runs on it.
MEANING: dict[str, Callable[..., Any]] = {
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "div": np.divide,
    "neg": np.negative,
    "abs": np.abs,
    "copysign": np.copysign,
    "sqrt": np.sqrt,
    "cbrt": np.cbrt,
    "floor": np.floor,
    "pow": np.power,
    "exp": np.exp,
    "log": np.log,
    "log1p": np.log1p,
    "sin": np.sin,
    "cos": np.cos,
    "tan": np.tan,
    "asin": np.arcsin,
    "acos": np.arccos,
    "atan": np.arctan,
    "atan2": np.arctan2,
    "sinh": np.sinh,
    "cosh": np.cosh,
    "tanh": np.tanh,
    "sigmoid_tail": lambda x: 1 / (1 + np.exp(np.abs(x))),  # the smaller of sigmoid(±x)
    "asinh": np.arcsinh,
    "acosh": np.arccosh,
    "atanh": np.arctanh,
    "lt": np.less,
    "le": np.less_equal,
    "eq": np.equal,
    "and": np.bitwise_and,
    "or": np.bitwise_or,
    "not": np.invert,
    "select": np.where,
    "xor": np.bitwise_xor,
    "shl": np.left_shift,
    "shr": np.right_shift,
    "to_word": np.uint32,
    "to_real": np.float64,
}
SCALAR: dict[Kind, Any] = {"real": np.float64, "bool": np.bool_, "word": np.uint32}
_RESULT_KIND: dict[str, Kind] = {
    "lt": "bool",
    "le": "bool",
    "eq": "bool",
    "to_word": "word",
    "to_real": "real",
}


class Node:
    """One value. `uniform` says that all trajectories of a batch share it."""

    __slots__ = (
        "__weakref__",
        "args",
        "is_constant",
        "kind",
        "name",
        "op",
        "uniform",
        "value",
        "variables",
    )
    __array_ufunc__ = None  # so that NumPy scalars defer to our reflected operators

    def __init__(
        self, op: str, args: tuple[Node, ...], kind: Kind, uniform: bool, name: str, value: float
    ) -> None:
        self.op = op
        self.args = args
        self.kind: Kind = kind
        self.uniform = uniform
        self.name = name
        self.value = value
        self.is_constant = op == "const"
        self.variables: frozenset[str] = args[0].variables if args else frozenset()
        for arg in args[1:]:  # most nodes share an argument's set, which outweighs the node
            if not arg.variables <= self.variables:
                within = self.variables <= arg.variables
                self.variables = arg.variables if within else self.variables | arg.variables
        if op == "var":
            self.variables = frozenset([name])
        elif op == "mean":
            self.variables -= {"row"}

    def equals(self, value: float) -> bool:
        return self.is_constant and self.value == value

    def __bool__(self) -> bool:
        raise TypeError("a node has no truth value until it runs: use select()")

    def __add__(self, other: Operand) -> Node:
        return apply("add", self, other)

    def __radd__(self, other: Operand) -> Node:
        return apply("add", other, self)

    def __sub__(self, other: Operand) -> Node:
        return apply("sub", self, other)

    def __rsub__(self, other: Operand) -> Node:
        return apply("sub", other, self)

    def __mul__(self, other: Operand) -> Node:
        if not isinstance(other, Node | float | int):
            return NotImplemented  # a vector scales itself
        return apply("mul", self, other)

    def __rmul__(self, other: Operand) -> Node:
        return apply("mul", other, self)

    def __truediv__(self, other: Operand) -> Node:
        return apply("div", self, other)

    def __rtruediv__(self, other: Operand) -> Node:
        return apply("div", other, self)

    def __neg__(self) -> Node:
        return apply("neg", self)

    def __abs__(self) -> Node:
        return apply("abs", self)

    def __lt__(self, other: Operand) -> Node:
        return apply("lt", self, other)

    def __le__(self, other: Operand) -> Node:
        return apply("le", self, other)

    def __gt__(self, other: Operand) -> Node:
        return apply("lt", other, self)

    def __ge__(self, other: Operand) -> Node:
        return apply("le", other, self)

    def __and__(self, other: Operand) -> Node:
        return apply("and", self, other)

    def __or__(self, other: Operand) -> Node:
        return apply("or", self, other)

    def __xor__(self, other: Operand) -> Node:
        return apply("xor", self, other)

    def __invert__(self) -> Node:
        return apply("not", self)


_nodes: WeakValueDictionary[tuple[object, ...], Node] = WeakValueDictionary()


def _leaf(op: str, kind: Kind, uniform: bool, name: str = "", value: float = 0.0) -> Node:
    key = (op, kind, uniform, name, value.hex())
    node = _nodes.get(key)
    if node is None:
        node = _nodes[key] = Node(op, (), kind, uniform, name, value)
    return node


def constant(value: float, kind: Kind = "real") -> Node:
    return _leaf("const", kind, True, value=float(value))


def variable(name: str, kind: Kind = "real", *, uniform: bool = False) -> Node:
    return _leaf("var", kind, uniform, name=name)


ZERO, ONE, NAN = constant(0), constant(1), constant(math.nan)
TRUE, FALSE = constant(1, "bool"), constant(0, "bool")
ROW = variable("row", uniform=True)  # counts from 0 inside a mean


def load(table: str, index: Node) -> Node:
    return apply("load", _leaf("table", "real", True, name=table), index)


def mean(term: Node, rows: Node) -> Node:
    """Of the term, as ROW runs over so many rows."""
    if ROW.name not in term.variables:
        return term
    if term.op == "mul" and ROW.name not in term.args[0].variables:
        return term.args[0] * mean(term.args[1], rows)
    return apply("mean", term, rows)


def apply(op: str, *operands: Operand) -> Node:
    """The node for an operation, simplified only in ways that change no result."""
    args: Any = operands
    kind: Kind = "real"
    for value in operands[op == "select" :]:
        if isinstance(value, Node):
            kind = value.kind
            break
    if set(map(type, operands)) != {Node}:
        args = tuple([a if isinstance(a, Node) else constant(a, kind) for a in operands])
    key = (op, *map(id, args))
    node = _nodes.get(key)
    if node is not None:
        return node
    kind = _RESULT_KIND.get(op, kind)
    if args[0].is_constant and op in MEANING and all(a.is_constant for a in args):
        with np.errstate(all="ignore"):
            return constant(MEANING[op](*(SCALAR[a.kind](a.value) for a in args)), kind)
    node = _simplify(op, args)
    if node is None:
        node = _nodes[key] = Node(op, args, kind, all(a.uniform for a in args), "", 0.0)
    return node


def _simplify(op: str, args: tuple[Node, ...]) -> Node | None:
    first, last = args[0], args[-1]
    match op:
        case "add" | "sub" | "or" | "xor" if last.equals(0):
            return first
        case "add" | "or" | "xor" if first.equals(0):
            return last
        case "sub" if first.equals(0):
            return -last
        case "add" if last.op == "neg":
            return first - last.args[0]
        case "sub" if last.op == "neg":
            return first + last.args[0]
        case "mul" | "div" if last.equals(1):
            return first
        case "mul" if first.equals(1):
            return last
        case "mul" if last.is_constant:
            return last * first
        case "mul" if first.equals(-1):
            return -last
        case "div" if last.is_constant and abs(math.frexp(last.value)[0]) == 0.5:
            inverse = 1 / last.value  # exact, since the divisor is a power of two
            return inverse * first if math.isfinite(inverse) else None
        case "abs" if first.op == "neg":
            return abs(first.args[0])
        case "neg" | "not" if first.op == op:
            return first.args[0]
        case "and" if first is TRUE or last is FALSE:
            return last
        case "and" if last is TRUE or first is FALSE:
            return first
        case "or" if first is TRUE or last is TRUE:
            return TRUE
        case "select" if first is TRUE or args[1] is last:
            return args[1]
        case "select" if first is FALSE:
            return last
    return None


def select(condition: Node, if_true: Operand, if_false: Operand) -> Node:
    return apply("select", condition, if_true, if_false)


def equal(a: Operand, b: Operand) -> Node:
    return apply("eq", a, b)


def ordered(roots: Iterable[Node], known: Callable[[Node], bool] | None = None) -> list[Node]:
    """Every node under the roots, arguments first, leaving out what is already known."""
    order: list[Node] = []
    seen: set[Node] = set()
    path: list[Node] = []  # the nodes whose arguments are being visited
    pending = [iter(roots)]
    while pending:
        for node in pending[-1]:
            if node not in seen and not (known and known(node)):
                seen.add(node)
                path.append(node)
                pending.append(iter(node.args))
                break
        else:
            pending.pop()
            if path:
                order.append(path.pop())
    return order


def substitute(roots: Iterable[Node], replacements: Mapping[Node, Node]) -> list[Node]:
    roots = list(roots)
    rebuilt = dict(replacements)
    for node in ordered(roots, replacements.__contains__):
        rebuilt[node] = apply(node.op, *[rebuilt[a] for a in node.args]) if node.args else node
    return [rebuilt[root] for root in roots]
