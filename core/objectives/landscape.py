"""A loss: a formula with what is known of its shape. A landscape: a loss with its constants set."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from core.arrays import Array
from core.data.source import Data, scattered_rows, subset
from core.expr.formula import (
    Formula,
    column_value,
    constant_variable,
    read_formula,
    weight_variable,
)
from core.expr.gradient import gradient
from core.expr.graph import FALSE, Node, ordered
from core.expr.lifting import NUMBERS, lift_numbers
from core.expr.structure import outside_domain, without_offset
from core.expr.weights import is_weight_unless_set
from core.objectives.loss_graphs import ROWS, LossGraphs

SURVEY_ROWS = 600
_PIECEWISE = {"select", "abs", "max", "relu", "floor", "sign"}


class Loss:
    def __init__(self, formula: Formula) -> None:
        self.formula = formula
        self.dimension = len(formula.weights)
        self._weights = [weight_variable(axis) for axis in range(self.dimension)]

    @cached_property
    def _lifted(self) -> tuple[LossGraphs, Array]:
        """Derived and simplified with the numbers in place, so lifting them changes no result."""
        graph = self.formula.graph
        offset_free = without_offset(graph, {weight.name for weight in self._weights})
        singles = graph, offset_free, self._outside
        roots, numbers = lift_numbers([*singles, *self._slopes, *self._curvatures])
        loss, offset_free, outside, *derivatives = roots
        graphs = LossGraphs(
            loss,
            offset_free,
            outside,
            tuple(derivatives[: self.dimension]),
            tuple(derivatives[self.dimension :]),
            len(self.formula.columns),
            self.is_quadratic,
            self.is_smooth,
            self.may_underflow,
        )
        return graphs, np.array(numbers)

    @property
    def graphs(self) -> LossGraphs:
        return self._lifted[0]

    @property
    def numbers(self) -> Array:
        """The table in which its graphs look them up."""
        return self._lifted[1]

    @cached_property
    def _outside(self) -> Node:
        return outside_domain(self.formula.graph)

    @cached_property
    def _slopes(self) -> list[Node]:
        return gradient(self.formula.graph, self._weights)

    @cached_property
    def _curvatures(self) -> list[Node]:
        rows = (gradient(slope, self._weights, first=i) for i, slope in enumerate(self._slopes))
        return [entry for row in rows for entry in row]

    @cached_property
    def is_quadratic(self) -> bool:
        """Whether the slope is linear in the weights, with no kink or branch on the way."""
        names = {weight.name for weight in self._weights}
        bends = [node for node in ordered(self._slopes) if node.variables & names]
        smooth = all(
            node.op in ("var", "add", "sub", "neg", "mul", "div", "raise") for node in bends
        )
        return smooth and not any(node.variables & names for node in self._curvatures)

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


@lru_cache(maxsize=64)
def _loss(text: str, columns: tuple[str, ...], given: frozenset[str]) -> Loss:
    return Loss(read_formula(text, columns, given))


def loss_of(text: str, data: Data | None = None, constants: Mapping[str, float] = {}) -> Loss:
    if data:
        return _loss(text, data.names, frozenset(constants))
    # Only these names are read differently once they are set. The loss must stay one object.
    given = (name for name in constants if name == "σ" or is_weight_unless_set(name))
    return _loss(text, (), frozenset(given))


@dataclass(frozen=True)
class Landscape:
    loss: Loss
    constants: tuple[float, ...] = ()
    data: Data | None = None

    @property
    def weights(self) -> tuple[str, ...]:
        return self.loss.formula.weights

    @property
    def size(self) -> int:
        return self.loss.dimension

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

    @cached_property
    def tables(self) -> dict[str, Array]:
        columns = {column_value(i).args[0].name: each for i, each in enumerate(self.columns)}
        return {NUMBERS: self.loss.numbers, **columns}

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
