"""Hyperparameters that change with the step: by a schedule, or by steering."""

from functools import lru_cache

import numpy as np

from core.arrays import Array
from core.engines.catalogue import UNCOMPILED
from core.engines.choice import Engines
from core.engines.job import Job
from core.engines.program import Builder, Program
from core.errors import FormulaError, UserError, translatable
from core.expr.formula import read_function, weight_variable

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
def _program(schedule: str) -> Program:
    name = schedule.strip().lower()
    name = _SPELLINGS.get(name, name)
    try:
        formula = read_function(PRESETS[name][1] if name in PRESETS else schedule, ("k", "K"))
    except FormulaError as error:
        raise UserError(
            "the schedule “{text}” is not one of {names}, nor a formula in k and K: {reason}",
            text=schedule[:80],
            names=", ".join(PRESETS),
            reason=error,
        ) from None
    code = Builder()
    code.store("factor", formula.graph)
    return code.finish()


@lru_cache(maxsize=32)
def factors(schedule: str, steps: int) -> Array:
    """What the schedule multiplies by at steps 0 to K − 1."""
    if not schedule:
        return np.ones(steps)
    k, total = (weight_variable(axis).name for axis in range(2))
    job = Job(_program(schedule), {k: np.arange(steps), total: np.full(steps, steps)})
    values = Engines(UNCOMPILED).run(job)["factor"]
    for step in np.flatnonzero(~(np.isfinite(values) & (values >= 0)))[:1]:
        raise UserError(
            "the schedule “{text}” is {value} at k = {step}: it must be finite and at least 0",
            text=schedule,
            value=values[step],
            step=step,
        )
    return values
