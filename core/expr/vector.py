"""A point or a direction in weight space, with arithmetic coordinate by coordinate."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Iterator
from functools import reduce
from itertools import combinations_with_replacement

from core.expr.graph import Node, Operand, select


class Vector:
    def __init__(self, parts: Iterable[Node]) -> None:
        self.parts = tuple(parts)

    def __iter__(self) -> Iterator[Node]:
        return iter(self.parts)

    def __len__(self) -> int:
        return len(self.parts)

    def map(self, function: Callable[..., Node], *others: Vector | Operand) -> Vector:
        columns = [o.parts if isinstance(o, Vector) else (o,) * len(self) for o in others]
        return Vector(function(*row) for row in zip(self.parts, *columns, strict=True))

    def __add__(self, other: Vector | Operand) -> Vector:
        return self.map(operator.add, other)

    def __sub__(self, other: Vector | Operand) -> Vector:
        return self.map(operator.sub, other)

    def __mul__(self, other: Vector | Operand) -> Vector:
        return self.map(operator.mul, other)

    def __rmul__(self, other: Operand) -> Vector:
        return self.map(lambda part: other * part)

    def __truediv__(self, other: Vector | Operand) -> Vector:
        return self.map(operator.truediv, other)

    def __neg__(self) -> Vector:
        return self.map(operator.neg)

    def total(self) -> Node:
        return reduce(operator.add, self.parts)

    def norm1(self) -> Node:
        """The 1-norm: it needs no square, so it cannot overflow early."""
        return self.map(abs).total()

    def where(self, condition: Node, otherwise: Vector | Operand) -> Vector:
        return self.map(lambda a, b: select(condition, a, b), otherwise)


def symmetric_times(upper: Vector, vector: Vector) -> Vector:
    """A symmetric matrix, given as the rows of its upper triangle, times a vector."""
    size = len(vector)
    entries = dict(zip(combinations_with_replacement(range(size), 2), upper, strict=True))
    rows = (Vector(entries[min(i, j), max(i, j)] for j in range(size)) for i in range(size))
    return Vector((row * vector).total() for row in rows)
