"""The momentum family. `momentum` and `nesterov` are torch.optim.SGD, without dampening.

Heavy ball is Polyak's form (1964). It equals `momentum` only while γ is constant.
"""

import math
from typing import Any

from core.errors import translatable
from core.expr.graph import Node
from core.expr.vector import Vector
from core.optimizers.rule import (
    GRADIENT_TERM,
    STEP_SIZE,
    Memory,
    Oracle,
    Rule,
    Settings,
    Step,
    Term,
    at_rest,
)
from core.optimizers.rule import MOMENTUM as BETA


def _momentum(w: Vector, memory: Memory, h: Settings, k: Node, oracle: Oracle) -> Step:
    g = oracle.gradient(w)
    carried = h["beta"] * memory["p"]
    p = carried + g
    terms = {"gradient": -h["lr"] * g, "carried": -h["lr"] * carried}
    return Step(w - h["lr"] * p, {"p": p}, terms)


def _heavy_ball(w: Vector, memory: Memory, h: Settings, k: Node, oracle: Oracle) -> Step:
    push = h["lr"] * oracle.gradient(w)
    carried = h["beta"] * (w - memory["previous"])
    return Step(w - push + carried, {"previous": w}, {"gradient": -push, "carried": carried})


def _nesterov(w: Vector, memory: Memory, h: Settings, k: Node, oracle: Oracle) -> Step:
    g = oracle.gradient(w)
    carried = h["beta"] * memory["p"]
    p = carried + g
    ahead = h["beta"] * p
    terms = {
        "gradient": -h["lr"] * g,
        "carried": -h["lr"] * carried,
        "correction": -h["lr"] * (ahead - carried),
    }
    return Step(w - h["lr"] * (g + ahead), {"p": p}, terms)


def _polyak_roots(h: Settings, curvature: Any) -> tuple[Any, Any]:
    return 1 + h["beta"] - h["lr"] * curvature, h["beta"]


def _nesterov_roots(h: Settings, curvature: Any) -> tuple[Any, Any]:
    shrink = 1 - h["lr"] * curvature
    return (1 + h["beta"]) * shrink, h["beta"] * shrink


def _polyak_optimum(low: float, high: float) -> dict[str, float]:
    root = math.sqrt(high / low)
    return {"lr": 4 / low / (root + 1) ** 2, "beta": ((root - 1) / (root + 1)) ** 2}


def _nesterov_optimum(low: float, high: float) -> dict[str, float]:
    root = math.sqrt(3 * high / low + 1)
    return {"lr": 4 / (3 * high + low), "beta": (root - 2) / (root + 2)}


_TERMS = GRADIENT_TERM | {
    "carried": Term(-1, ("lr", "beta"), "p"),
    "correction": Term(-1, ("lr", "beta"), "Δp"),
}

MOMENTUM = Rule(
    name="momentum",
    title=translatable("Momentum"),
    latex=r"p \leftarrow β\,p + g, \quad w \leftarrow w - γ\,p",
    step=_momentum,
    hyperparameters=(STEP_SIZE, BETA),
    memory=at_rest("p"),
    characteristic=_polyak_roots,
    optimum=_polyak_optimum,
    terms=_TERMS,
)
HEAVY_BALL = Rule(
    name="heavy-ball",
    title=translatable("Heavy ball"),
    latex=r"w_{k+1} = w_k - γ\,g + β\,(w_k - w_{k-1})",
    step=_heavy_ball,
    hyperparameters=(STEP_SIZE, BETA),
    memory=lambda start: {"previous": start},
    characteristic=_polyak_roots,
    optimum=_polyak_optimum,
    terms=GRADIENT_TERM | {"carried": Term(1, ("beta",), "Δw")},
)
NESTEROV = Rule(
    name="nesterov",
    title=translatable("Nesterov"),
    latex=r"p \leftarrow β\,p + g, \quad w \leftarrow w - γ\,(g + β\,p)",
    step=_nesterov,
    hyperparameters=(STEP_SIZE, BETA),
    memory=at_rest("p"),
    characteristic=_nesterov_roots,
    optimum=_nesterov_optimum,
    terms=_TERMS,
)
