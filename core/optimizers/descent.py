"""Gradient descent, exact and stochastic: w ← w − γ g."""

from dataclasses import replace

from core.errors import translatable
from core.expr.graph import Node
from core.expr.vector import Vector
from core.optimizers.rule import (
    NOISE_SOURCES,
    STEP_SIZE,
    Memory,
    Oracle,
    Rule,
    Settings,
    Step,
)


def _descend(w: Vector, memory: Memory, h: Settings, k: Node, oracle: Oracle) -> Step:
    push = h["lr"] * oracle.gradient(w)
    return Step(w - push, {}, {"gradient": -push})


GD = Rule(
    name="gd",
    title=translatable("GD"),
    latex=r"w \leftarrow w - γ\,{∇}f(w)",
    step=_descend,
    hyperparameters=(STEP_SIZE,),
    optional=(),
    characteristic=lambda h, curvature: (1 - h["lr"] * curvature, 0),
    optimum=lambda low, high: {"lr": 2 / (low + high)},
)
SGD = replace(
    GD,
    name="sgd",
    title=translatable("SGD"),
    latex=r"w \leftarrow w - γ\,g, \quad \mathrm{E}[g] = {∇}f(w)",
    optional=NOISE_SOURCES,
    stochastic=True,
)
