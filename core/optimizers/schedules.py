"""Hyperparameters that change with the step: by a schedule, or by steering."""

from functools import lru_cache

import numpy as np

from core.analysis.terrain.sample import Sampler
from core.arrays import Array
from core.errors import FormulaError, UserError, translatable
from core.expr.formula import read_function
from core.objectives.landscape import Landscape, Loss

PRESETS = {
    "step": (translatable("Step"), "0.1^floor(3k/K)"),
    "cosine": (translatable("Cosine"), "(1 + cos(π k/K))/2"),
    "linear": (translatable("Linear"), "1 - k/K"),
    "inverse-sqrt": (translatable("1/√k"), "1/√(k + 1)"),
    "warmup": (translatable("Warm-up"), "min(1, 10(k + 1)/K)"),
}
_SPELLINGS = {
    "warm-up": "warmup",
    "1/√k": "inverse-sqrt",
    "invsqrt": "inverse-sqrt",
    "sqrt": "inverse-sqrt",
}


@lru_cache(maxsize=32)
def _function(schedule: str) -> Landscape:
    name = schedule.strip().lower()
    name = _SPELLINGS.get(name, name)
    try:
        return Landscape(
            Loss(read_function(PRESETS[name][1] if name in PRESETS else schedule, ("k", "K")))
        )
    except FormulaError as error:
        raise UserError(
            "the schedule “{text}” is not one of {names}, nor a formula in k and K: {reason}",
            text=schedule[:80],
            names=", ".join(PRESETS),
            reason=error,
        ) from None


@lru_cache(maxsize=32)
def factors(schedule: str, steps: int) -> Array:
    """What the schedule multiplies by at steps 0 to K − 1."""
    if not schedule:
        return np.ones(steps)
    points = np.column_stack([np.arange(steps), np.full(steps, steps)])
    values = Sampler(_function(schedule)).value(points)
    for step in np.flatnonzero(~(np.isfinite(values) & (values >= 0)))[:1]:
        raise UserError(
            "the schedule “{text}” is {value} at k = {step}: it must be finite and at least 0",
            text=schedule,
            value=values[step],
            step=step,
        )
    return values
