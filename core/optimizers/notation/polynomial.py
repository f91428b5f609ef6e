"""Polynomials with exact coefficients, so that terms which cancel leave no rounding behind."""

from __future__ import annotations

from collections.abc import Mapping
from fractions import Fraction
from typing import Any, TypeAlias

from core.expr.graph import Node

Monomial: TypeAlias = tuple[Node, ...]  # its factors
MOST_MONOMIALS, HIGHEST_DEGREE = 200, 12


class TooLarge(Exception):
    pass


def _in_order(factors: Monomial) -> Monomial:
    return tuple(sorted(factors, key=lambda node: (node.name, id(node))))


class Polynomial:
    def __init__(self, terms: Mapping[Monomial, Fraction] = {}) -> None:
        self.terms = {monomial: value for monomial, value in terms.items() if value}
        if len(self.terms) > MOST_MONOMIALS or any(
            len(monomial) > HIGHEST_DEGREE or abs(value) > 1e300
            for monomial, value in self.terms.items()
        ):
            raise TooLarge

    @classmethod
    def of(cls, value: Node | Fraction | int) -> Polynomial:
        return cls({(value,): Fraction(1)} if isinstance(value, Node) else {(): Fraction(value)})

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Polynomial) and self.terms == other.terms

    def __add__(self, other: Polynomial) -> Polynomial:
        both = self.terms | other.terms
        return Polynomial({m: self.terms.get(m, Fraction()) + other.terms.get(m, 0) for m in both})

    def __neg__(self) -> Polynomial:
        return Polynomial({monomial: -value for monomial, value in self.terms.items()})

    def __sub__(self, other: Polynomial) -> Polynomial:
        return self + -other

    def __mul__(self, other: Polynomial) -> Polynomial:
        product: dict[Monomial, Fraction] = {}
        for left, a in self.terms.items():
            for right, b in other.terms.items():
                monomial = _in_order(left + right)
                product[monomial] = product.get(monomial, 0) + a * b
        return Polynomial(product)

    @property
    def factors(self) -> set[Node]:
        return {factor for monomial in self.terms for factor in monomial}

    def coefficient(self, factor: Node) -> Polynomial:
        """Of its first power."""
        return Polynomial(
            {
                tuple(each for each in monomial if each is not factor): value
                for monomial, value in self.terms.items()
                if sum(each is factor for each in monomial) == 1
            }
        )

    def is_affine_in(self, name: str) -> bool:
        """Whether the variable of this name stands at most once in each term, and bare."""
        uses = ([each for each in monomial if name in each.variables] for monomial in self.terms)
        return all(len(used) <= 1 and all(each.op == "var" for each in used) for used in uses)

    def at(self, values: Mapping[Node, Any]) -> Any:
        """For numbers, arrays or nodes. The lowest powers are added first."""
        total: Any = 0.0
        for monomial in sorted(self.terms, key=lambda each: (len(each), [f.name for f in each])):
            product: Any = float(self.terms[monomial])
            for factor in monomial:
                product = product * values[factor]
            total = total + product
        return total
