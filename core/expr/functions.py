"""Functions built from the graph's operations."""

import math
from collections.abc import Callable

from core.expr.graph import ONE, Node, Operand, apply, ordered, select

LONGEST_PRODUCT = 64  # whole powers up to this are multiplied out
DEEPEST_REWRITE = 8  # of the operations under a logarithm


def sqrt(x: Operand) -> Node:
    return apply("sqrt", x)


def exp(x: Operand) -> Node:
    return apply("exp", x)


def log(x: Node) -> Node:
    """Of exponentials and sigmoids, in a form that is finite wherever the true value is."""
    saturates = any(
        node.op in ("exp", "sigmoid", "tanh", "cosh")
        or (node.op == "pow" and node.args[0].is_constant)
        for node in ordered([x])
    )
    stable = _log_of_positive(x, DEEPEST_REWRITE) if saturates else None
    return apply("log", x) if stable is None else stable


def log1p(x: Node) -> Node:
    whole = log(1 + x) if x.op in ("exp", "pow", "neg") else ONE
    return apply("log1p", x) if whole.op in ("log", "const") else whole


def _log_of_positive(x: Node, depth: int) -> Node | None:
    """None unless the way that x is built shows it to be above 0."""
    if x.is_constant:
        return apply("log", x) if x.value > 0 else None
    if not depth:
        return None
    if x.op == "exp":
        return x.args[0]
    if x.op == "cosh":
        return x.args[0] + softplus(-2 * x.args[0]) - math.log(2)
    if scaled := _as_sigmoid(x):
        return math.log(scaled[0]) - softplus(-scaled[1])
    operands = {"add": x.args, "mul": x.args, "div": x.args, "select": x.args[1:]}.get(
        x.op, x.args[:1] if x.op in ("pow", "raise") else ()
    )
    logs = [log for a in operands if (log := _log_of_positive(a, depth - 1)) is not None]
    if not logs or len(logs) < len(operands):
        return None
    match x.op:
        case "add":
            return logaddexp(*logs)
        case "mul":
            return logs[0] + logs[1]
        case "div":
            return logs[0] - logs[1]
        case "select":
            return select(x.args[0], *logs)
    return x.args[1] * logs[0]


def _as_sigmoid(x: Node) -> tuple[float, Node] | None:
    """c and u, if x is c·sigmoid(u) with c > 0, as 1 − sigmoid(v) and (1 + tanh(v))/2 are."""
    offset, factor = 0.0, 1.0  # the whole is offset + factor·x
    while x.op not in ("sigmoid", "tanh"):
        numbers = [a.value for a in x.args if a.is_constant]
        if x.op == "neg":
            factor = -factor
        elif not numbers:
            return None
        elif x.op == "mul":
            factor *= numbers[0]
        elif x.op == "div" and x.args[1].is_constant:
            factor /= numbers[0]
        elif x.op == "sub" and x.args[0].is_constant:
            offset, factor = offset + factor * numbers[0], -factor
        elif x.op in ("add", "sub"):
            offset += factor * (numbers[0] if x.op == "add" else -numbers[0])
        else:
            return None
        x = next(a for a in x.args if not a.is_constant)
    u = x.args[0]
    if x.op == "tanh":  # which is 2·sigmoid(2u) − 1
        offset, factor, u = offset - factor, 2 * factor, 2 * u
    if offset == 0 and factor > 0:
        return factor, u
    return (offset, -u) if offset == -factor > 0 else None


def logaddexp(a: Node, b: Node) -> Node:
    if a.is_constant or b.is_constant:
        fixed, other = (a, b) if a.is_constant else (b, a)
        return fixed + softplus(other - fixed)
    gap = a - b  # once, so that both branches share their exponential
    return select(a > b, a + softplus(-gap), b + softplus(gap))


def subtract(a: Node, b: Node) -> Node:
    """1 − sigmoid(u) would round to 0 long before sigmoid(−u) does."""
    return sigmoid(-b.args[0]) if a.equals(1) and b.op == "sigmoid" else a - b


def divide(a: Node, b: Node) -> Node:
    """As typed, a sigmoid's exponentials overflow long before it needs them to."""
    if b.op == "add":
        for one, other in (b.args, b.args[::-1]):
            if one.equals(1) and other.op == "exp":
                return sigmoid(other.args[0]) if a is other else a * sigmoid(-other.args[0])
            if one is a and one.op == other.op == "exp":
                return sigmoid(one.args[0] - other.args[0])
    return a / b


def sign(x: Node) -> Node:
    return select(abs(x) > 0, apply("copysign", 1, x), x)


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
    if n == -1 and (inverse := divide(ONE, base)).op == "sigmoid":
        return inverse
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
    tail = apply("sigmoid_tail", x)
    return select(x >= 0, 1 - tail, tail)


def _expand_bell(x: Node) -> Node:
    """The sigmoid's slope."""
    tail = apply("sigmoid_tail", x)
    return tail * (1 - tail)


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
