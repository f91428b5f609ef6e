"""A loss as graphs of its value and derivatives, and a landscape: a loss with its constants set."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache

from core.expr.derivative import derivative
from core.expr.formula import Formula, constant_variable, read_formula, weight_variable
from core.expr.graph import Node, substitute
from core.expr.structure import outside_domain, without_offset
from core.expr.vector import Vector


class Loss:
    def __init__(self, formula: Formula) -> None:
        self.formula = formula
        self.dimension = len(formula.weights)
        self._weights = [weight_variable(axis) for axis in range(self.dimension)]

    def _at(self, graphs: list[Node], point: Vector) -> Vector:
        return Vector(substitute(graphs, dict(zip(self._weights, point, strict=True))))

    @cached_property
    def _slopes(self) -> list[Node]:
        return [derivative(self.formula.graph, weight) for weight in self._weights]

    @cached_property
    def _curvatures(self) -> list[Node]:
        return [
            derivative(slope, w) for i, slope in enumerate(self._slopes) for w in self._weights[i:]
        ]

    def value(self, point: Vector) -> Node:
        return self._at([self.formula.graph], point).parts[0]

    def relief(self, point: Vector) -> Node:
        """The value without its constant terms, for comparing heights."""
        names = {weight.name for weight in self._weights}
        return self._at([without_offset(self.formula.graph, names)], point).parts[0]

    def gradient(self, point: Vector) -> Vector:
        return self._at(self._slopes, point)

    def hessian(self, point: Vector) -> Vector:
        """The upper triangle: xx, or xx, xy, yy."""
        return self._at(self._curvatures, point)

    def is_undefined(self, point: Vector) -> Node:
        return self._at([outside_domain(self.formula.graph)], point).parts[0]


@lru_cache(maxsize=64)
def loss_of(text: str) -> Loss:
    return Loss(read_formula(text))


@dataclass(frozen=True)
class Landscape:
    loss: Loss
    constants: tuple[float, ...] = ()

    @property
    def weights(self) -> tuple[str, ...]:
        return self.loss.formula.weights

    @property
    def inputs(self) -> dict[str, float]:
        return {constant_variable(i).name: value for i, value in enumerate(self.constants)}


def landscape_of(text: str, constants: Mapping[str, float]) -> Landscape:
    loss = loss_of(text)
    return Landscape(loss, tuple(constants[name] for name in loss.formula.constants))
