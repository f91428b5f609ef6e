"""Three recent relatives of momentum.

QHM is from Ma and Yarats (2019), Lion from Chen et al. (2023), and schedule-free SGD from
Defazio et al. (2024). The last reports its average x, and weights it as optax does.
"""

from dataclasses import replace
from typing import Any

from core.errors import translatable
from core.expr.functions import larger, sign
from core.expr.graph import ZERO, Node, select
from core.expr.vector import Vector
from core.optimizers.rule import (
    DECAY_TERM,
    NOISE_SOURCES,
    STEP_SIZE,
    WEIGHT_DECAY,
    Hyperparameter,
    Memory,
    Oracle,
    Rule,
    Settings,
    Step,
    Term,
    at_rest,
    decay_rate,
)

_BETA = decay_rate("beta", "β", translatable("momentum"), 0.9)


def _qhm(w: Vector, memory: Memory, h: Settings, k: Node, oracle: Oracle) -> Step:
    g = oracle.gradient(w)
    m = h["beta"] * memory["m"] + (1 - h["beta"]) * g
    terms = {
        "gradient": -h["lr"] * (1 - h["nu"] * h["beta"]) * g,
        "carried": -h["lr"] * h["nu"] * h["beta"] * memory["m"],
    }
    return Step(w - h["lr"] * ((1 - h["nu"]) * g + h["nu"] * m), {"m": m}, terms)


def _qhm_roots(h: Settings, curvature: Any) -> tuple[Any, Any]:
    push = h["lr"] * curvature
    return 1 + h["beta"] - push * (1 - h["nu"] * h["beta"]), h["beta"] * (1 - push * (1 - h["nu"]))


def _lion(w: Vector, memory: Memory, h: Settings, k: Node, oracle: Oracle) -> Step:
    g = oracle.gradient(w)
    carried, fresh = h["beta1"] * memory["m"], (1 - h["beta1"]) * g
    move = h["lr"] * (carried + fresh).map(sign)
    terms = {"gradient": -h["lr"] * fresh, "carried": -h["lr"] * carried}
    terms["scaling"] = h["lr"] * (carried + fresh) - move
    if "weight_decay" in h:
        terms["decay"] = -h["lr"] * h["weight_decay"] * w
        w += terms["decay"]
    return Step(w - move, {"m": h["beta2"] * memory["m"] + (1 - h["beta2"]) * g}, terms)


def _schedule_free(x: Vector, memory: Memory, h: Settings, k: Node, oracle: Oracle) -> Step:
    z, (peak, total) = memory["z"], memory["weights"]
    push = h["lr"] * oracle.gradient(z + h["beta"] * (x - z))
    # Iterates are weighted by the square of the largest γ so far, here relative to the latest.
    highest = larger(h["lr"], peak)
    shrink = select(highest > 0, peak / highest, 0)
    total = total * shrink * shrink + 1
    terms = {"gradient": -push / total, "carried": (z - x) / total}
    return Step(
        x + (z - push - x) / total, {"z": z - push, "weights": Vector([highest, total])}, terms
    )


QHM = Rule(
    name="qhm",
    title=translatable("QHM"),
    latex=r"m \leftarrow β\,m + (1 - β)\,g, \quad w \leftarrow w - γ\,((1 - ν)\,g + ν\,m)",
    step=_qhm,
    hyperparameters=(
        STEP_SIZE,
        _BETA,
        Hyperparameter("nu", "ν", translatable("share of momentum"), 0.7, "share"),
    ),
    memory=at_rest("m"),
    characteristic=_qhm_roots,
    terms={
        "gradient": Term(-1, ("lr",), "(1 - νβ)g"),
        "carried": Term(-1, ("lr", "nu", "beta"), "m"),
    },
)
LION = Rule(
    name="lion",
    title=translatable("Lion"),
    latex=r"w \leftarrow w - γ\,\mathrm{sign}(β_1 m + (1 - β_1)\,g)",
    step=_lion,
    terms=DECAY_TERM
    | {"gradient": Term(-1, ("lr",), "(1 - β_1)g"), "carried": Term(-1, ("lr", "beta1"), "m")},
    step_in_weights=0.005,
    hyperparameters=(
        replace(STEP_SIZE, default=1e-4),
        replace(_BETA, key="beta1", symbol="β₁"),
        decay_rate("beta2", "β₂", translatable("memory of gradients"), 0.99),
    ),
    optional=(*NOISE_SOURCES, WEIGHT_DECAY),
    memory=at_rest("m"),
)
SCHEDULE_FREE = Rule(
    name="schedule-free",
    title=translatable("Schedule-free"),
    latex=r"z \leftarrow z - γ\,{∇}f(β\,w + (1 - β)\,z), \quad w \leftarrow \mathrm{mean}(z)",
    step=_schedule_free,
    terms={"gradient": Term(-1, ("lr",), r"c\,g"), "carried": Term(1, (), "c(z - w)")},
    hyperparameters=(STEP_SIZE, replace(_BETA, highest=float("inf"))),
    memory=lambda start: {"z": start, "weights": Vector([ZERO, ZERO])},
)
