"""A first-order bound on how far rounding can move a graph's value."""

from core.expr.derivative import slope_of
from core.expr.graph import ONE, ZERO, Node, ordered, select

EPSILON = 2.0**-52


def rounding_error(root: Node) -> Node:
    """Each operation adds its own rounding to its arguments' errors, magnified by its slopes."""
    errors: dict[Node, Node] = {}
    for node in ordered([root]):
        if node.kind != "real" or node.is_constant or node.op in ("table", "load"):
            errors[node] = ZERO
        elif node.op == "select":
            errors[node] = select(node.args[0], errors[node.args[1]], errors[node.args[2]])
        else:
            errors[node] = EPSILON * abs(node)
            for index, arg in enumerate(node.args):
                if errors[arg] is not ZERO:
                    slopes = [ONE if i == index else ZERO for i in range(len(node.args))]
                    errors[node] += abs(slope_of(node, slopes)) * errors[arg]
    return errors[root]
