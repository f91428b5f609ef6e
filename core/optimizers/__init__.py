"""The optimizers. To add one, write its rule and list it here."""

from core.errors import UserError
from core.optimizers.adaptive import ADADELTA, ADAGRAD, ADAM, ADAMW, AMSGRAD, RMSPROP
from core.optimizers.descent import GD, SGD
from core.optimizers.momentum import HEAVY_BALL, MOMENTUM, NESTEROV
from core.optimizers.recent import LION, QHM, SCHEDULE_FREE
from core.optimizers.rule import Rule
from core.optimizers.second_order import LBFGS, NEWTON

FAMILIES = (
    (GD, SGD, MOMENTUM, HEAVY_BALL, NESTEROV),
    (ADAGRAD, RMSPROP, ADADELTA, ADAM, ADAMW, AMSGRAD),
    (QHM, LION, SCHEDULE_FREE),
    (LBFGS, NEWTON),
)
RULES = {rule.name: rule for family in FAMILIES for rule in family}


def rule_named(name: str) -> Rule:
    if name not in RULES:
        raise UserError(
            "unknown optimizer “{name}”: choose from {names}", name=name, names=", ".join(RULES)
        )
    return RULES[name]
