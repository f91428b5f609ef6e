"""Three recent relatives of momentum.

QHM is from Ma and Yarats (2019), Lion from Chen et al. (2023), and schedule-free SGD from
Defazio et al. (2024). The last reports its average, and weights it as optax does: by the square
of the largest γ so far.
"""

import math
from dataclasses import replace

from core.errors import translatable
from core.optimizers.notation.definition import written
from core.optimizers.rule import (
    NOISE_SOURCES,
    STEP_SIZE,
    WEIGHT_DECAY,
    Hyperparameter,
    Rule,
    decay_rate,
)

_BETA = decay_rate("beta", "β", translatable("momentum"), 0.9)

QHM = Rule(
    "qhm",
    translatable("QHM"),
    written("m = β m + (1 − β) g", "w = w − γ ((1 − ν) g + ν m)"),
    (STEP_SIZE, _BETA, Hyperparameter("nu", "ν", translatable("share of momentum"), 0.7, "share")),
)
LION = Rule(
    "lion",
    translatable("Lion"),
    written(
        "w = w − γ weight_decay w  # with weight_decay",
        "w = w − γ sign(β1 m + (1 − β1) g)",
        "m = β2 m + (1 − β2) g",
    ),
    (
        replace(STEP_SIZE, default=1e-4),
        replace(_BETA, key="beta1", symbol="β₁"),
        decay_rate("beta2", "β₂", translatable("memory of gradients"), 0.99),
    ),
    (*NOISE_SOURCES, WEIGHT_DECAY),
    step_in_weights=0.005,
)
SCHEDULE_FREE = Rule(
    "schedule-free",
    translatable("Schedule-free"),
    written(
        "start z = w",
        "r = top/max(γ, top) if max(γ, top) > 0 else 0",
        "top = max(γ, top)",
        "n = n r r + 1",
        "z = z − γ ∇f(z + β (w − z))",
        "w = w + (z − w)/n",
    ),
    (STEP_SIZE, replace(_BETA, highest=math.inf)),
)
