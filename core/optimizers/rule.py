"""What an optimizer is: its hyperparameters, its memory and one pure step."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple, Protocol, TypeAlias

from core.arrays import Array
from core.errors import UserError, translatable
from core.expr.graph import ZERO, Node
from core.expr.vector import Vector

Memory: TypeAlias = Mapping[str, Vector]
Settings: TypeAlias = Mapping[str, Any]  # nodes in a kernel; numbers or arrays in the theory


class Oracle(Protocol):
    def gradient(self, point: Vector) -> Vector: ...


class HostOracle(Protocol):
    def evaluate(self, w: Array) -> tuple[float, Array]: ...

    def curvatures(self, w: Array) -> tuple[Array, Array]: ...


class Term(NamedTuple):
    """How a term of the move is written: a sign, some hyperparameters, and a vector."""

    sign: int
    keys: tuple[str, ...]
    latex: str


GRADIENT_TERM = {"gradient": Term(-1, ("lr",), "g")}
DECAY_TERM = {"decay": Term(-1, ("lr", "weight_decay"), "w")}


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
    scale: Literal["log", "momentum", "share", "count"] = "log"
    lowest: float = 0
    highest: float = math.inf

    def check(self, value: float) -> None:
        if not math.isfinite(value):
            raise UserError("{key} must be a finite number", key=self.key)
        if value < self.lowest:
            raise UserError("{key} must be at least {limit:g}", key=self.key, limit=self.lowest)
        if self.scale == "count" and value % 1:
            raise UserError("{key} must be a whole number", key=self.key)
        if value >= self.highest:
            raise UserError("{key} must be below {limit:g}", key=self.key, limit=self.highest)


STEP_SIZE = Hyperparameter("lr", "γ", translatable("step size"), None)
MOMENTUM = Hyperparameter("beta", "β", translatable("momentum"), 0.9, "momentum", -math.inf)
NOISE = Hyperparameter("noise", "σ", translatable("gradient noise"), None)
BATCH = Hyperparameter("batch", "B", translatable("batch size"), 1, "count", 1)
NOISE_SOURCES = (NOISE, BATCH)
EPSILON = Hyperparameter("eps", "ε", translatable("guard against division by 0"), 1e-8)
WEIGHT_DECAY = Hyperparameter("weight_decay", "λ", translatable("weight decay"), 0.01)


def decay_rate(key: str, symbol: str, meaning: str, default: float) -> Hyperparameter:
    return Hyperparameter(key, symbol, meaning, default, "momentum", 0, 1)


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
    optional: tuple[Hyperparameter, ...] = NOISE_SOURCES
    memory: Callable[[Vector], Memory] = field(default=at_rest())
    characteristic: Callable[[Settings, Any], tuple[Any, Any]] | None = None
    optimum: Callable[[float, float], dict[str, float]] | None = None  # for curvatures μ and L
    terms: Mapping[str, Term] = field(default_factory=lambda: GRADIENT_TERM | DECAY_TERM)
    stochastic: bool = False  # whether it samples, or adds noise, unless told otherwise
    step_in_weights: float = 0  # where γ is a distance: the share of the view that suits it
    on_host: Callable[[Array, Mapping[str, float], HostOracle], Iterator[Array]] | None = None

    @cached_property
    def momentum_key(self) -> str | None:
        return next((key for key in ("beta", "beta1") if key in self.accepted), None)

    @property
    def main_keys(self) -> tuple[str, ...]:
        """γ, and the momentum if it has one."""
        return ("lr", self.momentum_key) if self.momentum_key else ("lr",)

    @property
    def accepted(self) -> dict[str, Hyperparameter]:
        return {h.key: h for h in (*self.hyperparameters, *self.optional)}
