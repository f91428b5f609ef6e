"""What can be read off a loss's graph without running it."""

from collections.abc import Set

from core.expr.graph import FALSE, NAN, TRUE, ZERO, Node, apply, equal, ordered, select


def outside_domain(root: Node) -> Node:
    """True where the formula or its slope has no value, as opposed to one too large to hold."""
    outside: dict[Node, Node] = {}
    for node in ordered([root]):
        inner = [outside[a] for a in node.args]
        if node.op == "select":
            outside[node] = select(node.args[0], inner[1], inner[2])
            continue
        result = _own_fault(node) if node.args else TRUE if node is NAN else FALSE
        for fault in inner:
            result = result | fault
        outside[node] = result
    return outside[root]


def _own_fault(node: Node) -> Node:
    a, b = node.args[0], node.args[-1]
    match node.op:
        case "div":
            return equal(b, 0)
        case "sqrt":
            return a < 0
        case "log":
            return a <= 0
        case "log1p":
            return a <= -1
        case "asin" | "acos" | "atanh":
            return abs(a) >= 1
        case "acosh":
            return a <= 1
        case "atan2":
            return equal(a, 0) & equal(b, 0)
        case "pow" | "raise":
            fractional = apply("floor", b) < b
            return ((a < 0) & fractional) | (equal(a, 0) & (b < 0))
    return FALSE


def without_offset(root: Node, weights: Set[str]) -> Node:
    """The loss less its constant terms, whose size would round away small differences."""
    varying: dict[Node, Node] = {}
    for node in ordered([root]):
        parts = [varying[a] for a in node.args]
        if not node.variables & weights:
            varying[node] = ZERO
        elif node.op in ("add", "sub", "neg"):
            varying[node] = apply(node.op, *parts)
        elif node.op == "mul" and parts[0] is ZERO:
            varying[node] = node.args[0] * parts[1]
        elif node.op in ("mul", "div") and parts[1] is ZERO:
            varying[node] = apply(node.op, parts[0], node.args[1])
        else:
            varying[node] = node
    return varying[root]
