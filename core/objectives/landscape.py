"""A loss as graphs of its value and derivatives, and a landscape: a loss with its numbers set."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from core.arrays import Array
from core.data.source import Data, scattered_rows, subset
from core.expr.derivative import derivative
from core.expr.formula import (
    Formula,
    column_value,
    constant_variable,
    read_formula,
    weight_variable,
)
from core.expr.graph import FALSE, ROW, Node, mean, ordered, select, substitute, variable
from core.expr.rounding import rounding_error
from core.expr.structure import outside_domain, without_offset
from core.expr.vector import Vector

ROWS = variable("rows", uniform=True)
SURVEY_ROWS = 600
_PIECEWISE = {"select", "abs", "max", "relu", "floor", "sign"}


@lru_cache(maxsize=64)
def _substituted(graphs: tuple[Node, ...], pairs: tuple[tuple[Node, Node], ...]) -> Vector:
    """A program asks for the same slope at the same point many times."""
    return Vector(substitute(graphs, dict(pairs)))


class Loss:
    """With a table, each quantity is the mean over its rows."""

    def __init__(self, formula: Formula) -> None:
        self.formula = formula
        self.dimension = len(formula.weights)
        self._weights = [weight_variable(axis) for axis in range(self.dimension)]

    def _at(self, graphs: list[Node], point: Vector, others: Mapping[Node, Node] = {}) -> Vector:
        return _substituted(
            tuple(graphs), (*zip(self._weights, point, strict=True), *others.items())
        )

    def _mean_at(self, graphs: list[Node], point: Vector) -> Vector:
        return self._at(graphs, point).map(mean, ROWS)

    @cached_property
    def _without_offset(self) -> Node:
        return without_offset(self.formula.graph, {weight.name for weight in self._weights})

    @cached_property
    def _outside(self) -> Node:
        return outside_domain(self.formula.graph)

    @cached_property
    def _slopes(self) -> list[Node]:
        return [derivative(self.formula.graph, weight) for weight in self._weights]

    @cached_property
    def _curvatures(self) -> list[Node]:
        return [
            derivative(slope, w) for i, slope in enumerate(self._slopes) for w in self._weights[i:]
        ]

    @cached_property
    def is_quadratic(self) -> bool:
        """Whether the slope is linear in the weights, with no kink or branch on the way."""
        names = {weight.name for weight in self._weights}
        bends = [node for node in ordered(self._slopes) if node.variables & names]
        smooth = all(
            node.op in ("var", "add", "sub", "neg", "mul", "div", "raise") for node in bends
        )
        return smooth and not any(node.variables & names for node in self._curvatures)

    def value(self, point: Vector) -> Node:
        return self._mean_at([self.formula.graph], point).parts[0]

    def value_without_offset(self, point: Vector) -> Node:
        """The value without its constant terms, for comparing heights."""
        return self._mean_at([self._without_offset], point).parts[0]

    def rounding(self, point: Vector) -> Node:
        """A bound on the rounding error of `value_without_offset`."""
        return self._mean_at([rounding_error(self._without_offset)], point).parts[0]

    def gradient(self, point: Vector) -> Vector:
        return self._mean_at(self._slopes, point)

    def hessian(self, point: Vector) -> Vector:
        """The upper triangle: xx, or xx, xy, yy."""
        return self._mean_at(self._curvatures, point)

    def is_undefined(self, point: Vector) -> Node:
        if self._outside is FALSE:
            return FALSE
        return self._mean_at([select(self._outside, 1, 0)], point).parts[0] > 0

    @property
    def may_have_poles(self) -> bool:
        return self._outside is not FALSE or "tan" in self.operations

    @cached_property
    def operations(self) -> set[str]:
        return {node.op for node in ordered([self.formula.graph])}

    @property
    def is_smooth(self) -> bool:
        """Whether it surely has no kink, cusp or jump."""
        return not self.operations & (_PIECEWISE | {"sqrt", "cbrt", "pow"})

    @property
    def may_underflow(self) -> bool:
        """Whether level ground can only be a slope too small to hold: no piece of it is flat."""
        saturates = self.operations & {"exp", "sigmoid", "softplus", "tanh"}
        return bool(saturates and not self.operations & _PIECEWISE)

    def gradient_of_row(self, point: Vector, row: Node) -> Vector:
        return self._at(self._slopes, point, {ROW: row})

    @property
    def _cells(self) -> dict[Node, Node]:
        return {column_value(i): variable(f"cell{i}") for i in range(len(self.formula.columns))}

    def example_value(self, point: Vector) -> Node:
        """For an example whose cells are inputs, and need not be in the table."""
        return self._at([self.formula.graph], point, self._cells).parts[0]

    def example_gradient(self, point: Vector) -> Vector:
        return self._at(self._slopes, point, self._cells)


@lru_cache(maxsize=64)
def _loss(text: str, columns: tuple[str, ...], given: frozenset[str]) -> Loss:
    return Loss(read_formula(text, columns, given))


def loss_of(text: str, data: Data | None = None, constants: Mapping[str, float] = {}) -> Loss:
    if data:
        return _loss(text, data.names, frozenset(constants))
    # Only these names are read differently once they are set. The loss must stay one object.
    return _loss(text, (), frozenset(name for name in constants if name == "σ" or "[" in name))


@dataclass(frozen=True)
class Landscape:
    loss: Loss
    constants: tuple[float, ...] = ()
    data: Data | None = None

    @property
    def weights(self) -> tuple[str, ...]:
        return self.loss.formula.weights

    @property
    def rows(self) -> int:
        return self.data.rows if self.data else 1

    @property
    def inputs(self) -> dict[str, float]:
        constants = {constant_variable(i).name: value for i, value in enumerate(self.constants)}
        return {**constants, ROWS.name: self.rows}

    @property
    def columns(self) -> list[Array]:
        return [self.data.values(name) for name in self.loss.formula.columns] if self.data else []

    @property
    def tables(self) -> dict[str, Array]:
        return {column_value(i).args[0].name: values for i, values in enumerate(self.columns)}

    def on_rows(self, rows: Array) -> "Landscape":
        assert self.data is not None
        return replace(self, data=subset(self.data, self.loss.formula.columns, rows))

    def thinned(self) -> "Landscape":
        """On few enough rows to be searched quickly."""
        return (
            self
            if self.rows <= SURVEY_ROWS
            else self.on_rows(scattered_rows(self.rows, SURVEY_ROWS))
        )


def landscape_of(text: str, constants: Mapping[str, float], data: Data | None = None) -> Landscape:
    loss = loss_of(text, data, constants)
    return Landscape(loss, tuple(constants[name] for name in loss.formula.constants), data)
