"""Functions built from the graph's operations."""

import math
from collections.abc import Callable

from core.expr.graph import ONE, Node, Operand, apply, ordered, select

LONGEST_PRODUCT = 64  # whole powers up to this are multiplied out


def sqrt(x: Operand) -> Node:
    return apply("sqrt", x)


def exp(x: Operand) -> Node:
    return apply("exp", x)


def log(x: Node) -> Node:
    exponent = _exponent_beside_one(x)
    return apply("log", x) if exponent is None else softplus(exponent)


def divide(a: Node, b: Node) -> Node:
    exponent = _exponent_beside_one(b)
    if exponent is None:
        return a / b
    return sigmoid(exponent) if a is exp(exponent) else a * sigmoid(-exponent)


def _exponent_beside_one(x: Node) -> Node | None:
    """u, if x is 1 + exp(u): as typed, its log and its inverse overflow long before they need."""
    if x.op == "add":
        for one, other in (x.args, x.args[::-1]):
            if one.equals(1) and other.op == "exp":
                return other.args[0]
    return None


def sign(x: Node) -> Node:
    return select(x > 0, 1, select(x < 0, -1, 0 * x))  # 0 * x keeps a NaN


def larger(a: Operand, b: Operand) -> Node:
    """The larger value, or b when either is NaN: one instruction on most processors."""
    return select(apply("lt", b, a), a, b)


def smaller(a: Operand, b: Operand) -> Node:
    return select(apply("lt", a, b), a, b)


def is_finite(x: Node) -> Node:
    return abs(x) < math.inf


def power(base: Node, exponent: Node) -> Node:
    if base.equals(math.e):
        return exp(exponent)
    if base.is_constant or not exponent.is_constant or not abs(exponent.value) <= LONGEST_PRODUCT:
        return apply("pow", base, exponent)
    n = exponent.value
    if n == 0:
        return ONE
    if n == 1:
        return base
    if n == 0.5:
        return sqrt(base)
    return apply("raise", base, exponent) if (2 * n).is_integer() else apply("pow", base, exponent)


def _multiply_out(base: Node, exponent: Node) -> Node:
    whole, half = divmod(abs(exponent.value), 1)
    result = ONE
    for bit in f"{int(whole):b}":
        result = result * result * base if bit == "1" else result * result
    if half:
        result = result * sqrt(base)
    return 1 / result if exponent.value < 0 else result


def _expand_sigmoid(x: Node) -> Node:
    tail = exp(-abs(x))
    return select(x >= 0, 1, tail) * (1 / (1 + tail))


def _expand_bell(x: Node) -> Node:
    """The sigmoid's slope."""
    tail = exp(-abs(x))
    share = 1 / (1 + tail)
    return tail * share * share


def _expand_maximum(a: Node, b: Node) -> Node:
    return select(a > b, a, select(a <= b, b, math.nan))


# These stay whole while the graph is differentiated, and are spelled out before it runs.
_COMPOSITES: dict[str, Callable[..., Node]] = {
    "raise": _multiply_out,
    "sigmoid": _expand_sigmoid,
    "bell": _expand_bell,
    "softplus": lambda x: larger(x, 0) + apply("log1p", exp(-abs(x))),
    "max": _expand_maximum,
    "relu": lambda x: select(x <= 0, 0, x),
    "sign": sign,
}


def composite(op: str, *args: Node) -> Node:
    return _COMPOSITES[op](*args) if all(a.is_constant for a in args) else apply(op, *args)


def sigmoid(x: Node) -> Node:
    return composite("sigmoid", x)


def softplus(x: Node) -> Node:
    return composite("softplus", x)


def expand(roots: list[Node], plain: dict[Node, Node]) -> list[Node]:
    """The same values, in the operations that engines know. `plain` keeps what has been done."""
    for node in ordered(roots, plain.__contains__):
        args = [plain[a] for a in node.args]
        if node.op in _COMPOSITES:
            plain[node] = _COMPOSITES[node.op](*args)
        else:
            plain[node] = apply(node.op, *args) if args else node
    return [plain[root] for root in roots]
