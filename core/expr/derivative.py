"""Exact derivatives, in forward mode so that a branch not taken cannot leak a NaN.

At a kink or a cusp the slope is 0, and a tie in max or min shares it equally, as in PyTorch.
Outside the formula's domain the slope is NaN, which is how a run notices that it has left.
"""

from core.expr.functions import composite, power, sigmoid, sqrt
from core.expr.graph import NAN, ONE, ZERO, Node, apply, constant, equal, ordered, select


def derivative(root: Node, by: Node) -> Node:
    slopes: dict[Node, Node] = {by: ONE}
    for node in ordered([root], lambda n: n is by or by.name not in n.variables):
        if node.kind == "real":
            slopes[node] = slope_of(node, [slopes.get(a, ZERO) for a in node.args])
    return slopes.get(root, ZERO)


def _coefficient(node: Node) -> tuple[float, Node]:
    if node.is_constant:
        return node.value, ONE
    if node.op == "neg":
        factor, rest = _coefficient(node.args[0])
        return -factor, rest
    if node.op == "mul" and node.args[0].is_constant:
        return node.args[0].value, node.args[1]
    return 1.0, node


def times(a: Node, b: Node) -> Node:
    """A product with its numbers gathered in front, as one would write it by hand."""
    if a.equals(0) or b.equals(0):
        return ZERO
    (p, u), (q, v) = _coefficient(a), _coefficient(b)
    return (p * q) * (u * v) if 1e-300 < abs(p * q) < 1e300 else a * b


def slope_of(node: Node, slopes: list[Node]) -> Node:
    """Of one operation, given the slopes of its arguments."""
    a, b = node.args[0], node.args[-1]
    da, db = slopes[0], slopes[-1]
    match node.op:
        case "add":
            return da + db
        case "sub":
            return da - db
        case "mul":
            return times(da, b) + times(a, db)
        case "div":
            top = da - times(node, db)
            return ZERO if top.equals(0) else top / b
        case "select":
            return select(a, slopes[1], NAN if b is NAN else db)
        case "max":
            return select(a > b, da, select(a < b, db, 0.5 * (da + db)))
        case "atan2":
            return (times(b, da) - times(a, db)) / (a * a + b * b)
        case "pow" | "raise":
            by_base = _flat_where(equal(a, 0) & (b < 1), times(b, power(a, b - 1)))
            by_exponent = _flat_where(equal(a, 0), times(apply("log", a), node))
            return times(by_base, da) + times(by_exponent, db)
    return times(_outer_slope(node, a), da)


def _flat_where(cusp: Node, slope: Node) -> Node:
    return select(cusp, 0, slope)


def _outer_slope(node: Node, u: Node) -> Node:
    match node.op:
        case "neg":
            return constant(-1)
        case "abs":
            return composite("sign", u)
        case "relu":
            return select(u > 0, 1, select(u <= 0, 0, NAN))
        case "floor" | "sign":
            return ZERO
        case "sqrt":
            return 0.5 * _flat_where(equal(u, 0), 1 / node)
        case "cbrt":
            return _flat_where(equal(u, 0), 1 / (3 * node * node))
        case "exp":
            return node
        case "log":
            return 1 / select(u > 0, u, NAN)
        case "log1p":
            return 1 / select(u > -1, 1 + u, NAN)
        case "sin":
            return apply("cos", u)
        case "cos":
            return -apply("sin", u)
        case "tan":
            return 1 + node * node
        case "asin":
            return 1 / sqrt((1 - u) * (1 + u))
        case "acos":
            return -(1 / sqrt((1 - u) * (1 + u)))
        case "atan":
            return 1 / (1 + u * u)
        case "sinh":
            return apply("cosh", u)
        case "cosh":
            return apply("sinh", u)
        case "tanh":  # 1 - tanh² would round to 0 on a plateau
            return 4 * _bell(u + u)
        case "asinh":
            return 1 / sqrt(1 + u * u)
        case "acosh":
            return 1 / (sqrt(u - 1) * sqrt(u + 1))
        case "atanh":
            return 1 / select(abs(u) < 1, (1 - u) * (1 + u), NAN)
        case "sigmoid":
            return _bell(u)
        case "bell":
            return times(node, -apply("tanh", 0.5 * u))
        case "softplus":
            return sigmoid(u)
    raise NotImplementedError(f"no derivative for {node.op}")


def _bell(u: Node) -> Node:
    return composite("bell", u)
