"""What an optimizer is: its hyperparameters, its memory and one pure step."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Protocol, TypeAlias

from core.errors import UserError, translatable
from core.expr.graph import ZERO, Node
from core.expr.vector import Vector

Memory: TypeAlias = Mapping[str, Vector]
Settings: TypeAlias = Mapping[str, Node]


class Oracle(Protocol):
    def gradient(self, point: Vector) -> Vector: ...


class Step(NamedTuple):
    iterate: Vector
    memory: Memory
    terms: Mapping[str, Vector]  # the named parts that add up to the move


@dataclass(frozen=True)
class Hyperparameter:
    key: str
    symbol: str
    meaning: str
    default: float | None  # None: taken from the landscape
    scale: Literal["log", "momentum"] = "log"
    lowest: float = 0
    highest: float = math.inf

    def check(self, value: float) -> None:
        if not math.isfinite(value):
            raise UserError("{key} must be a finite number", key=self.key)
        if value < self.lowest:
            raise UserError("{key} must be at least {limit:g}", key=self.key, limit=self.lowest)
        if value >= self.highest:
            raise UserError("{key} must be below {limit:g}", key=self.key, limit=self.highest)


STEP_SIZE = Hyperparameter("lr", "γ", translatable("step size"), None)
MOMENTUM = Hyperparameter("beta", "β", translatable("momentum"), 0.9, "momentum", -math.inf)
NOISE = Hyperparameter("noise", "σ", translatable("gradient noise"), None)


def at_rest(*names: str) -> Callable[[Vector], Memory]:
    return lambda start: {name: start.map(lambda _: ZERO) for name in names}


@dataclass(frozen=True, eq=False)
class Rule:
    """`characteristic(h, λ)` gives (b, c) of z² − bz + c, whose roots are the rates at which
    the error shrinks along a direction of curvature λ. Only linear rules have one.
    """

    name: str
    title: str
    latex: str
    step: Callable[[Vector, Memory, Settings, Node, Oracle], Step]
    hyperparameters: tuple[Hyperparameter, ...]
    optional: tuple[Hyperparameter, ...] = (NOISE,)
    memory: Callable[[Vector], Memory] = field(default=at_rest())
    characteristic: Callable[[Settings, Node], tuple[Node, Node]] | None = None

    @property
    def accepted(self) -> dict[str, Hyperparameter]:
        return {h.key: h for h in (*self.hyperparameters, *self.optional)}
