"""The runs that --optimizer and --rule describe."""

from argparse import Namespace
from collections.abc import Sequence

from core.errors import UserError
from core.optimizers.typed import USUAL
from core.scene.model import Run
from core.scene.spec import read_spec


def runs_from(options: Namespace, weights: Sequence[str], saved: Sequence[Run]) -> tuple[Run, ...]:
    """Without --optimizer, each --rule runs once. A scene's own rules can be named too."""
    rules = _rules(options.rule)
    known = {run.optimizer: run.text for run in saved if run.text} | rules
    runs = tuple(read_spec(spec, known, weights) for spec in options.optimizer or rules)
    varied = {text.partition("=")[0].strip() for text in getattr(options, "vary", ())}
    for run in runs:
        unset = {h.key for h in run.rule.hyperparameters} - {*run.settings, *varied, *USUAL}
        if run.text and unset and options.command != "window":
            raise UserError(
                "{key} has no value: give it one, as in --optimizer {name}:{key}=1",
                key=min(unset),
                name=run.optimizer,
            )
    return runs


def _rules(assignments: list[str]) -> dict[str, str]:
    rules: dict[str, str] = {}
    for assignment in assignments:
        name, _, text = assignment.partition("=")
        name = name.strip().lower()
        if not any(sign in text for sign in ("=", "←", "<-")) or name in ("w", "") or " " in name:
            raise UserError('--rule takes NAME=TEXT, as in --rule "mine=w = w - lr*g"')
        if name in rules:
            raise UserError("--rule defines {name} twice", name=name)
        rules[name] = text
    return rules
