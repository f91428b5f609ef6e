"""All the slopes of a graph, with the work that they share done once."""

from collections.abc import Sequence, Set

from core.expr.derivative import derivative, times
from core.expr.graph import ROW, Node, ordered, substitute, variable


def gradient(root: Node, weights: Sequence[Node], first: int = 0) -> list[Node]:
    """By each weight from the `first` on.

    Where the weights meet a table's row in a few sums, such as a x + b, the rest of the formula
    is differentiated once for each sum, and not once for each weight.
    """
    sums = _weighted_sums(root, {weight.name for weight in weights})
    wanted = weights[first:]
    # A sum in a branch that is not taken may be NaN, and 0 times that would not be 0.
    if not 0 < len(sums) < len(weights) or any(node.op == "select" for node in ordered([root])):
        return [derivative(root, weight) for weight in wanted]
    named = {variable(f"sum{index}"): each for index, each in enumerate(sums)}
    (outer,) = substitute([root], dict(zip(sums, named, strict=True)))
    slopes = substitute([derivative(outer, weight) for weight in wanted], named)
    for name, each in named.items():
        (by_sum,) = substitute([derivative(outer, name)], named)
        for axis, weight in enumerate(wanted):
            slopes[axis] += times(by_sum, derivative(each, weight))
    return slopes


def _weighted_sums(root: Node, weights: Set[str]) -> list[Node]:
    """The largest parts that read a row and are linear in several weights."""
    if ROW.name not in root.variables:
        return []
    linear: set[Node] = set()
    for node in ordered([root], lambda node: weights.isdisjoint(node.variables)):
        moving = [arg for arg in node.args if not weights.isdisjoint(arg.variables)]
        scales = node.op == "mul" or (node.op == "div" and moving[0] is node.args[0])
        adds = node.op in ("var", "add", "sub", "neg")
        if linear.issuperset(moving) and (adds or (scales and len(moving) == 1)):
            linear.add(node)
    parts = (arg for node in ordered([root], linear.__contains__) for arg in node.args)
    return [
        part
        for part in dict.fromkeys(parts)
        if part in linear and ROW.name in part.variables and len(part.variables & weights) > 1
    ]
