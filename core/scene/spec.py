"""Reads an optimizer as the command line and the gallery write it: name:key=value,..."""

from collections.abc import Mapping, Sequence

from core.errors import UserError
from core.expr.numbers import read_count, read_number, read_point, split_outside_brackets
from core.expr.tokens import plain_characters
from core.optimizers.notation.statements import key_of
from core.scene.model import Run

_TRUTH = {"true": "1", "false": "0"}  # as PyTorch's `centered` is written


def read_spec(spec: str, rules: Mapping[str, str] = {}, weights: Sequence[str] = ("x", "y")) -> Run:
    """`rules` has the texts of typed rules, by name."""
    name, _, rest = spec.partition(":")
    run = Run(name, text=rules.get(name.strip().lower(), ""))
    texts: dict[str, str] = {}
    for item in filter(str.strip, split_outside_brackets(rest)):
        key, equals, value = (part.strip() for part in item.partition("="))
        key = key_of(plain_characters(key)) if run.text else key
        if not (equals and value):
            raise UserError("“{item}” in “{spec}” is not key=value", item=item, spec=spec)
        if key in texts:
            raise UserError("{key} is given twice in “{spec}”", key=key, spec=spec)
        run.require_key(key)
        texts[key] = value
    shuffle = texts.get("shuffle", "0").lower()
    if shuffle not in ("0", "1", "false", "true"):
        raise UserError("shuffle must be 0 or 1, not “{text}”", text=shuffle)
    return Run(
        run.optimizer,
        {
            key: read_number(_TRUTH.get(text.lower(), text), key)
            for key, text in texts.items()
            if key in run.rule.accepted
        },
        schedule=texts.get("schedule", ""),
        beta_schedule=texts.get("beta_schedule", ""),
        shuffle=shuffle in ("1", "true"),
        average=read_count(texts.get("average", "0"), "average"),
        text=run.text,
        name=texts.get("name", ""),
        start=read_point(texts["start"], "start", weights) if "start" in texts else (),
    )
