"""The optimizers. To add one, write its rule and list it here."""

from core.errors import UserError, translatable
from core.optimizers.adaptive import ADADELTA, ADAGRAD, ADAM, ADAMW, AMSGRAD, RMSPROP
from core.optimizers.examples import EXAMPLES
from core.optimizers.flow import FLOW
from core.optimizers.momentum import LINEAR
from core.optimizers.recent import LION, QHM, SCHEDULE_FREE
from core.optimizers.rule import Rule
from core.optimizers.searching import BACKTRACKING, CG, EXACT_SEARCH
from core.optimizers.second_order import LBFGS, NEWTON

FAMILIES = {
    translatable("GD and momentum"): LINEAR,
    translatable("Adaptive steps"): (ADAGRAD, RMSPROP, ADADELTA, ADAM, ADAMW, AMSGRAD),
    translatable("Newer kinds of momentum"): (QHM, LION, SCHEDULE_FREE),
    translatable("Classical methods"): (BACKTRACKING, EXACT_SEARCH, CG, LBFGS, NEWTON, FLOW),
    translatable("Short rules to edit"): EXAMPLES,
}
RULES = {rule.name: rule for family in FAMILIES.values() for rule in family}


def rule_named(name: str) -> Rule:
    if name not in RULES:
        raise UserError(
            "unknown optimizer “{name}”: choose from {names}", name=name, names=", ".join(RULES)
        )
    return RULES[name]
