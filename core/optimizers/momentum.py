"""GD and the momentum family. All but heavy ball are torch.optim.SGD.

Heavy ball is Polyak's form (1964). It equals `momentum` only while γ is constant.
"""

import math

from core.errors import translatable
from core.optimizers.notation.definition import written
from core.optimizers.rule import MOMENTUM as BETA
from core.optimizers.rule import NOISE_SOURCES, STEP_SIZE, WEIGHT_DECAY, Hyperparameter, Rule

DECAY = "g = g + weight_decay w  # with weight_decay"
_OPTIONAL = (*NOISE_SOURCES, WEIGHT_DECAY)
_DAMPENING = Hyperparameter("dampening", "τ", translatable("dampening"), 0.5, "share")


def _descent_optimum(low: float, high: float) -> dict[str, float]:
    return {"lr": 2 / (low + high)}


def _polyak_optimum(low: float, high: float) -> dict[str, float]:
    root = math.sqrt(high / low)
    return {"lr": 4 / low / (root + 1) ** 2, "beta": ((root - 1) / (root + 1)) ** 2}


def _nesterov_optimum(low: float, high: float) -> dict[str, float]:
    root = math.sqrt(3 * high / low + 1)
    return {"lr": 4 / (3 * high + low), "beta": (root - 2) / (root + 2)}


GD = Rule(
    "gd",
    translatable("GD"),
    written(
        "w = w − γ ∇f(w)  # without weight_decay",
        "w = w − γ (∇f(w) + weight_decay w)  # with weight_decay",
    ),
    (STEP_SIZE,),
    (WEIGHT_DECAY,),
    _descent_optimum,
    in_pytorch=("SGD", ""),
)
SGD = Rule(
    "sgd",
    translatable("SGD"),
    written(DECAY, "w = w − γ g"),
    (STEP_SIZE,),
    _OPTIONAL,
    _descent_optimum,
    stochastic=True,
    remark=r"\mathrm{E}[g] = {∇}f(w)",
    in_pytorch=("SGD", ""),
)
MOMENTUM = Rule(
    "momentum",
    translatable("Momentum"),
    written(
        DECAY,
        "p = β p + g  # without dampening",
        "p = β p + (1 − dampening (k > 0)) g  # with dampening",
        "w = w − γ p",
    ),
    (STEP_SIZE, BETA),
    (*_OPTIONAL, _DAMPENING),
    _polyak_optimum,
    in_pytorch=("SGD", ""),
)
HEAVY_BALL = Rule(
    "heavy-ball",
    translatable("Heavy ball"),
    written("start u = w", DECAY, "d = w − u", "u = w", "w = w − γ g + β d"),
    (STEP_SIZE, BETA),
    _OPTIONAL,
    _polyak_optimum,
)
NESTEROV = Rule(
    "nesterov",
    translatable("Nesterov"),
    written(DECAY, "p = β p + g", "w = w − γ (g + β p)"),
    (STEP_SIZE, BETA),
    _OPTIONAL,
    _nesterov_optimum,
    in_pytorch=("SGD", "nesterov=True"),
)
LINEAR = GD, SGD, MOMENTUM, HEAVY_BALL, NESTEROV
