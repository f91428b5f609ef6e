"""Turns a graph's numbers into inputs, so that formulas of one shape share their kernels."""

import math
from collections.abc import Sequence

from core.expr.graph import Node, apply, constant, load, ordered

NUMBERS = "numbers"  # the table that holds them


def lift_numbers(roots: Sequence[Node]) -> tuple[list[Node], list[float]]:
    """Each use of a number gets its own input, since two that are equal now may differ later.

    Exponents stay, since they decide how a power is computed; so do zeros, which leave work out.
    """
    numbers: list[float] = []
    lifted: dict[Node, Node] = {}

    def use(node: Node) -> Node:
        if node.is_constant and node.kind == "real" and 0 < abs(node.value) < math.inf:
            numbers.append(node.value)
            return load(NUMBERS, constant(len(numbers) - 1))
        return lifted.get(node, node)

    for node in ordered(roots):
        if node.op in ("pow", "raise") and node.args[1].is_constant:
            lifted[node] = apply(node.op, use(node.args[0]), node.args[1])
        elif node.args:
            lifted[node] = apply(node.op, *map(use, node.args))
    return list(map(use, roots)), numbers
