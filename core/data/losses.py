"""Ready-made losses of one row, for a feature column and a target column."""

from typing import NamedTuple

import numpy as np

from core.data.source import Data
from core.errors import UserError, translatable
from core.expr.tokens import written
from core.numbers import rounded, shortest


class ReadyLoss(NamedTuple):
    title: str
    template: str


READY_LOSSES = {
    "line": ReadyLoss(translatable("Line, squared error"), "({line} - {y})^2/2"),
    "absolute": ReadyLoss(translatable("Line, absolute error"), "|{line} - {y}|"),
    "logistic": ReadyLoss(translatable("Logistic regression"), "softplus({line}) - {y} ({line})"),
    "neuron": ReadyLoss(translatable("One neuron"), "(tanh({line}) - {y})^2/2"),
}
_WEIGHT_NAMES = (("a", "b"), ("u", "v"), ("w1", "w2"), ("α", "β"))


def usable_columns(data: Data) -> list[str]:
    usable = []
    for name in data.names:
        try:
            data.check((name,))
        except UserError:
            continue
        usable.append(name)
    return usable


def ready_formula(
    kind: str, data: Data, feature: str, target: str, standardise: bool = False
) -> str:
    data.check((feature, target))
    if kind == "logistic" and not ((data.values(target) >= 0) & (data.values(target) <= 1)).all():
        raise UserError("logistic regression needs “{name}” to lie between 0 and 1", name=target)
    slope, intercept = next(
        (pair for pair in _WEIGHT_NAMES if not set(pair) & set(data.names)), ("p1", "p2")
    )
    x = written(feature)
    if standardise:
        values = data.values(feature)
        size = float(abs(values).max()) or 1.0  # against overflow
        spread = rounded(size * float((values / size).std()), 3) or 1.0
        centre = round(size * float((values / size).mean()), 2 - int(np.floor(np.log10(spread))))
        x = f"({x} {'+' if centre < 0 else '-'} {shortest(abs(centre))})/{shortest(spread)}"
    line = f"{slope} {x} + {intercept}"
    return READY_LOSSES[kind].template.format(line=line, y=written(target))
