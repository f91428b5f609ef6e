"""The optimizers. To add one, write its rule and list it here."""

from core.errors import UserError
from core.optimizers.descent import GD, SGD
from core.optimizers.momentum import HEAVY_BALL, MOMENTUM, NESTEROV
from core.optimizers.rule import Rule

RULES = {rule.name: rule for rule in (GD, SGD, MOMENTUM, HEAVY_BALL, NESTEROV)}


def rule_named(name: str) -> Rule:
    if name not in RULES:
        raise UserError(
            "unknown optimizer “{name}”: choose from {names}", name=name, names=", ".join(RULES)
        )
    return RULES[name]
