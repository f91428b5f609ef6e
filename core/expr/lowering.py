"""From a formula's syntax to its graph, refusing constant parts that have no value."""

import math
from collections.abc import Callable, Mapping
from functools import reduce

from core.errors import FormulaError
from core.expr import functions as fn
from core.expr.grammar import Syntax
from core.expr.graph import NAN, Node, apply, constant, equal
from core.expr.tokens import Token
from core.expr.vocabulary import FUNCTIONS, NUMBERS, as_condition, as_number

_ARITHMETIC: dict[str, Callable[[Node, Node], Node]] = {
    "+": Node.__add__,
    "-": fn.subtract,
    "*": Node.__mul__,
    "/": fn.divide,
}
_COMPARE: dict[str, Callable[[Node, Node], Node]] = {
    "<": lambda a, b: a < b,
    "<=": lambda a, b: a <= b,
    ">": lambda a, b: a > b,
    ">=": lambda a, b: a >= b,
    "==": equal,
    "!=": lambda a, b: ~equal(a, b),
}


def graph_of(tree: Syntax, meanings: Mapping[str, Node]) -> Node:
    return as_number(_lower(tree, meanings))


def _lower(tree: Syntax, meanings: Mapping[str, Node]) -> Node:
    if tree.form in ("symbol", "column") and tree.text in meanings:
        return meanings[tree.text]
    return node_of(tree, [_lower(part, meanings) for part in tree.parts])


def node_of(tree: Syntax, parts: list[Node]) -> Node:
    """Of one piece of a formula, given those of its parts."""
    numbers = [as_number(part) for part in parts]
    match tree.form:
        case "symbol":
            return constant(NUMBERS[tree.text])
        case "undefined":
            return NAN
        case "number":
            node = constant(float(tree.text))
        case "negative":
            node = -numbers[0]
        case "not":
            node = ~as_condition(parts[0])
        case "power":
            node = fn.power(*numbers)
        case "call":
            node = FUNCTIONS[tree.text].build(
                *(parts[:1] + numbers[1:] if tree.text == "if" else numbers)
            )
        case _:
            node = _lower_chain(tree.operators, parts, numbers)
    return _checked(node, tree.position)


def _lower_chain(operators: tuple[Token, ...], parts: list[Node], numbers: list[Node]) -> Node:
    if operators[0].text in ("and", "or"):
        return reduce(lambda a, b: apply(operators[0].text, a, b), map(as_condition, parts))
    if operators[0].text in _COMPARE:
        pairs = zip(operators, numbers, numbers[1:], strict=False)
        return reduce(Node.__and__, (_COMPARE[op.text](a, b) for op, a, b in pairs))
    result = numbers[0]
    for (_, text, position), operand in zip(operators, numbers[1:], strict=True):
        if text == "/" and operand.equals(0):
            raise FormulaError("this divides by zero", position)
        result = _checked(_ARITHMETIC[text](result, operand), position)
    return result


def _checked(node: Node, position: int) -> Node:
    if node.is_constant and math.isnan(node.value):
        raise FormulaError("this constant is not a real number", position)
    if node.is_constant and math.isinf(node.value):
        raise FormulaError("this constant overflows: it is beyond ±1.8e308", position)
    return node
