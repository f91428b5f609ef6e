"""Traces a rule on a loss: the graph of one step."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from core.expr.graph import FALSE, ZERO, Node, variable
from core.expr.noise import normal_pair
from core.expr.vector import Vector
from core.landscape import Loss
from core.optimizers.rule import Rule, Settings, Step


@dataclass(frozen=True)
class Recipe:
    """All that decides a kernel's code. Values are inputs, so a slider never compiles."""

    loss: Loss
    rule: Rule
    keys: frozenset[str]
    varying: frozenset[str] = frozenset()

    def input(self, name: str) -> Node:
        return variable(name, uniform=name not in self.varying)

    @property
    def start(self) -> Vector:
        return Vector(self.input(f"start{i}") for i in range(self.loss.dimension))

    @property
    def settings(self) -> Settings:
        return {key: self.input(key) for key in sorted(self.keys)}

    @property
    def stochastic(self) -> bool:
        return "noise" in self.keys

    @property
    def noisy(self) -> Node:
        """Whether this trajectory really draws anything: a sweep may include σ = 0."""
        return self.input("noise") > 0 if self.stochastic else FALSE

    def initial_state(self) -> Vector:
        """The iterate, then the rule's memory, as one flat vector."""
        return _flatten(self.start, *self.rule.memory(self.start).values())

    def iterate(self, state: Vector) -> Vector:
        return Vector(state.parts[: self.loss.dimension])

    def trace(self, state: Vector, k: Node) -> Traced:
        rest = iter(state.parts[self.loss.dimension :])
        layout = self.rule.memory(self.start)
        memory = {name: Vector([next(rest) for _ in part]) for name, part in layout.items()}
        oracle = _Oracle(self, k)
        step = self.rule.step(self.iterate(state), memory, self.settings, k, oracle)
        following = _flatten(step.iterate, *(step.memory[name] for name in layout))
        return Traced(step, following, oracle.point, oracle.answer)


class Traced(NamedTuple):
    step: Step
    state: Vector
    probe: Vector  # where the rule asked for the gradient
    gradient: Vector  # and what it was told, noise included


class _Oracle:
    def __init__(self, recipe: Recipe, k: Node) -> None:
        self._recipe = recipe
        self._k = k
        self.point = self.answer = Vector([ZERO])

    def gradient(self, point: Vector) -> Vector:
        recipe = self._recipe
        self.point, self.answer = point, recipe.loss.gradient(point)
        if recipe.stochastic:
            draws = normal_pair(recipe.input("seed"), recipe.input("particle"), self._k)
            self.answer += recipe.input("noise") * Vector(draws[: len(point)])
        return self.answer


def _flatten(*vectors: Vector) -> Vector:
    return Vector(part for vector in vectors for part in vector)
