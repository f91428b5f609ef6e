"""A linear rule's characteristic polynomial, found by applying the rule to λ(w − w*)²/2."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from itertools import combinations, permutations
from typing import Any

import numpy as np

from core.expr.functions import expand
from core.expr.graph import MEANING, SCALAR, Node, ordered, substitute, variable
from core.optimizers.notation.polynomial import Polynomial, TooLarge
from core.optimizers.notation.template import K, Template, W, after_first_step, setting_variable

CURVATURE, _MINIMUM = variable("λ", uniform=True), variable("w*")
LARGEST_STATE = 4


class _NotLinear(Exception):
    pass


@dataclass(frozen=True)
class Characteristic:
    """z² − bz + c, whose roots are the rates at which the error shrinks along a direction."""

    b: Polynomial
    c: Polynomial

    def __call__(self, settings: Any, curvature: Any) -> tuple[Any, Any]:
        """b and c. The settings and the curvature may be numbers, arrays or nodes."""
        given = {setting_variable(key): value for key, value in settings.items()}
        values = _evaluated(self.b.factors | self.c.factors, given | {CURVATURE: curvature})
        return self.b.at(values), self.c.at(values)

    @property
    def has_two_roots(self) -> bool:
        return bool(self.c.terms)

    def is_affine_in(self, key: str) -> bool:
        return all(each.is_affine_in(setting_variable(key).name) for each in (self.b, self.c))

    @property
    def is_affine_in_curvature(self) -> bool:
        """Not for a rule that takes a gradient at a point which another gradient chose."""
        return all(each.is_affine_in(CURVATURE.name) for each in (self.b, self.c))


@np.errstate(all="ignore")
def _evaluated(factors: set[Node], given: dict[Node, Any]) -> dict[Node, Any]:
    """With the values of factors such as √β added."""
    others = [factor for factor in factors if factor.op != "var"]
    if not others:
        return given
    if any(isinstance(value, Node) for value in given.values()):
        return given | dict(zip(others, substitute(others, given), strict=True))
    values, roots = dict(given), expand(others, {})
    for node in ordered(roots, values.__contains__):
        arguments = (values[argument] for argument in node.args)
        values[node] = MEANING[node.op](*arguments) if node.args else SCALAR[node.kind](node.value)
    return given | {factor: values[root] for factor, root in zip(others, roots, strict=True)}


def characteristic_of(template: Template) -> Characteristic | None:
    """None unless the rule is linear, rests only at the minimum, and has at most two roots."""
    try:
        rows = _transition(template)
        matrix = [[row.coefficient(part) for part in rows] for row in rows.values()]
        sums = [_sum_of_minors(matrix, size) for size in range(1, max(len(rows), 2) + 1)]
    except (_NotLinear, TooLarge):
        return None
    b, c, *higher = sums
    if any(each.terms for each in higher) or not _rests_at_minimum(template, rows):
        return None
    return Characteristic(b, c)


def _transition(template: Template) -> dict[Node, Polynomial]:
    """The next value of w, and of all the memory that it depends on."""
    following = {W: template.iterate} | {m.before: m.after for m in template.memory.values()}
    calls = {call.result: call for call in template.calls}
    changing = {node.name for node in (*following, *calls, K)}
    known: dict[Node, Polynomial] = {}

    def polynomial(root: Node) -> Polynomial:
        root = after_first_step(root)
        for node in ordered([root], known.__contains__):
            known[node] = of_node(node, [known[argument] for argument in node.args])
        return known[root]

    def of_node(node: Node, parts: list[Polynomial]) -> Polynomial:
        if node in calls and calls[node].function in ("grad", "hvp"):
            point = polynomial(calls[node].arguments[0])
            point -= Polynomial.of(_MINIMUM if calls[node].function == "grad" else 0)
            return Polynomial.of(CURVATURE) * point
        if node.is_constant and math.isfinite(node.value):
            return Polynomial.of(Fraction(repr(node.value)))
        match node.op:
            case "add" | "sub":
                return parts[0] + (parts[1] if node.op == "add" else -parts[1])
            case "neg":
                return -parts[0]
            case "mul":
                return parts[0] * parts[1]
            case "div" if node.args[1].is_constant:
                return parts[0] * Polynomial.of(1 / Fraction(repr(node.args[1].value)))
            case "div" if changing.isdisjoint(node.args[1].variables):
                return parts[0] * Polynomial.of(1 / node.args[1])
        if node not in following and not changing.isdisjoint(node.variables):
            raise _NotLinear
        return Polynomial.of(node)

    rows: dict[Node, Polynomial] = {}
    wanted = [W]
    while wanted:
        row = rows[wanted[0]] = polynomial(following[wanted[0]])
        for monomial in row.terms:
            if sum(factor in following or factor is _MINIMUM for factor in monomial) != 1:
                raise _NotLinear
        needed = set[Node]().union(*(each.factors for each in rows.values()))
        wanted = [part for part in following if part in needed and part not in rows]
    if len(rows) > LARGEST_STATE:
        raise _NotLinear
    return rows


def _sum_of_minors(matrix: list[list[Polynomial]], size: int) -> Polynomial:
    """Of the principal minors of one size: the trace for 1, and the determinant for all rows."""
    total = Polynomial()
    for chosen in combinations(range(len(matrix)), size):
        for order in permutations(chosen):
            product = reduce(
                Polynomial.__mul__, (matrix[i][j] for i, j in zip(chosen, order, strict=True))
            )
            is_odd = sum(a > b for a, b in combinations(order, 2)) % 2
            total += -product if is_odd else product
    return total


@np.errstate(all="ignore")
def _rests_at_minimum(template: Template, rows: dict[Node, Polynomial]) -> bool:
    """At settings with no special relation. Weight decay, for one, rests elsewhere."""
    unknowns = CURVATURE, *map(setting_variable, template.keys)
    given = {node: 0.2 + 0.6 * (math.sqrt(2) * n % 1) for n, node in enumerate(unknowns, 1)}
    entries = [[row.coefficient(part) for part in (*rows, _MINIMUM)] for row in rows.values()]
    values = _evaluated({f for row in entries for each in row for f in each.factors}, given)
    table = np.array([[each.at(values) for each in row] for row in entries], float)
    system = np.eye(len(rows)) - table[:, :-1]
    if not np.isfinite(table).all() or not np.linalg.cond(system) < 1e12:
        return False
    return bool(abs(np.linalg.solve(system, table[:, -1])[0] - 1) < 1e-9)
