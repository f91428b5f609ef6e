"""What kernels are written from: a loss's graphs, with its numbers as inputs."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from core.engines.subroutine import as_call
from core.expr.formula import (
    column_value,
    weight_variable,
)
from core.expr.graph import FALSE, ROW, Node, mean, select, substitute, variable
from core.expr.rounding import rounding_error
from core.expr.vector import Vector

ROWS = variable("rows", uniform=True)


_DRAWN_ROW = variable("drawn row")


@lru_cache(maxsize=64)
def _substituted(graphs: tuple[Node, ...], pairs: tuple[tuple[Node, Node], ...]) -> Vector:
    """A program asks for the same slope at the same point many times."""
    return Vector(substitute(graphs, dict(pairs)))


@dataclass(frozen=True)
class LossGraphs:
    """Equal for formulas that differ only in their numbers. With a table, each gives the mean."""

    loss: Node
    without_offset: Node
    outside_domain: Node
    slopes: tuple[Node, ...]
    curvatures: tuple[Node, ...]
    columns: int
    is_quadratic: bool
    is_smooth: bool
    may_underflow: bool

    @property
    def dimension(self) -> int:
        return len(self.slopes)

    def _at(self, graphs: Iterable[Node], point: Vector, *others: tuple[Node, Node]) -> Vector:
        weights = map(weight_variable, range(self.dimension))
        return _substituted(as_call(tuple(graphs)), (*zip(weights, point, strict=True), *others))

    def _mean_at(self, graphs: Iterable[Node], point: Vector) -> Vector:
        return self._at(Vector(graphs).map(mean, ROWS), point)

    def _row_at(self, graphs: Iterable[Node], point: Vector, row: Node) -> Vector:
        of_any_row = _substituted(tuple(graphs), ((ROW, _DRAWN_ROW),))
        return self._at(of_any_row, point, (_DRAWN_ROW, row))

    def _example_at(self, graphs: Iterable[Node], point: Vector) -> Vector:
        cells = tuple((column_value(i), variable(f"cell{i}")) for i in range(self.columns))
        return self._at(_substituted(tuple(graphs), cells), point)

    def value(self, point: Vector) -> Node:
        return self._mean_at([self.loss], point).parts[0]

    def value_without_offset(self, point: Vector) -> Node:
        """The value without its constant terms, for comparing heights."""
        return self._mean_at([self.without_offset], point).parts[0]

    def rounding(self, point: Vector) -> Node:
        """A bound on the rounding error of `value_without_offset`."""
        return self._mean_at([rounding_error(self.without_offset)], point).parts[0]

    def gradient(self, point: Vector) -> Vector:
        return self._mean_at(self.slopes, point)

    def hessian(self, point: Vector) -> Vector:
        """The upper triangle, row by row: for two weights xx, xy, yy."""
        return self._mean_at(self.curvatures, point)

    def is_undefined(self, point: Vector) -> Node:
        if self.outside_domain is FALSE:
            return FALSE
        return self._mean_at([select(self.outside_domain, 1, 0)], point).parts[0] > 0

    def value_of_row(self, point: Vector, row: Node) -> Vector:
        return self._row_at([self.loss], point, row)

    def hessian_of_row(self, point: Vector, row: Node) -> Vector:
        return self._row_at(self.curvatures, point, row)

    def gradient_of_row(self, point: Vector, row: Node) -> Vector:
        return self._row_at(self.slopes, point, row)

    def example_value(self, point: Vector) -> Node:
        """For an example whose cells are inputs, and need not be in the table."""
        return self._example_at([self.loss], point).parts[0]

    def example_gradient(self, point: Vector) -> Vector:
        return self._example_at(self.slopes, point)
