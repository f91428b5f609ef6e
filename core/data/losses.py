"""Ready-made losses of one row, for a feature column and a target column."""

from typing import NamedTuple

import numpy as np

from core.arrays import Array
from core.data.source import Data, has_two_values
from core.errors import UserError, translatable
from core.expr.numbers import rounded, shortest
from core.expr.tokens import written


class ReadyLoss(NamedTuple):
    title: str
    template: str


READY_LOSSES = {
    "line": ReadyLoss(translatable("Line, squared error"), "({line} - {y})^2/2"),
    "absolute": ReadyLoss(translatable("Line, absolute error"), "|{line} - {y}|"),
    "logistic": ReadyLoss(
        translatable("Logistic regression"), "{y} softplus(-({line})) + (1 - {y}) softplus({line})"
    ),
    "neuron": ReadyLoss(translatable("One neuron"), "(tanh({line}) - {y})^2/2"),
}
_WEIGHT_NAMES = (("a", "b"), ("u", "v"), ("w1", "w2"), ("α", "β"))


def ready_formula(
    kind: str, data: Data, feature: str, target: str, standardise: bool = False
) -> str:
    data.check((feature, target))
    y = _as_chance(data.values(target), target) if kind == "logistic" else written(target)
    slope, intercept = next(
        (pair for pair in _WEIGHT_NAMES if not set(pair) & set(data.names)), ("p1", "p2")
    )
    x = written(feature)
    if standardise:
        values = data.values(feature)
        size = float(abs(values).max()) or 1.0  # against overflow
        spread = rounded(size * float((values / size).std()), 3) or 1.0
        centre = round(size * float((values / size).mean()), 2 - int(np.floor(np.log10(spread))))
        x = _rescaled(x, centre, spread)
    line = f"{slope} {x} + {intercept}"
    return READY_LOSSES[kind].template.format(line=line, y=y)


def _as_chance(values: Array, target: str) -> str:
    """Of two classes numbered otherwise, such as ±1, the larger number is class 1."""
    low, high = float(values.min()), float(values.max())
    if low >= 0 and high <= 1:
        return written(target)
    if not has_two_values(values):
        raise UserError(
            "logistic regression needs “{name}” to hold two classes, or to lie between 0 and 1",
            name=target,
        )
    return f"({_rescaled(written(target), low, high - low)})"


def _rescaled(text: str, origin: float, unit: float) -> str:
    return f"({text} {'+' if origin < 0 else '-'} {shortest(abs(origin))})/{shortest(unit)}"
