"""Reads an optimizer as the command line and the gallery write it: name:key=value,..."""

from collections.abc import Iterator

from core.errors import UserError
from core.numbers import read_number
from core.scene.model import Run


def read_spec(spec: str) -> Run:
    name, _, rest = spec.partition(":")
    run = Run(name.strip().lower())
    settings: dict[str, float] = {}
    for item in _items(rest):
        key, equals, value = (part.strip() for part in item.partition("="))
        if not equals:
            raise UserError("“{item}” in “{spec}” is not key=value", item=item, spec=spec)
        if key in settings:
            raise UserError("{key} is given twice in “{spec}”", key=key, spec=spec)
        settings[key] = read_number(value, key) if key in run.rule.accepted else 0
    return Run(run.optimizer, settings)


def _items(text: str) -> Iterator[str]:
    """Splits at the commas outside brackets."""
    depth = start = 0
    for index, character in enumerate(text + ","):
        depth += (character in "([{") - (character in ")]}")
        if character == "," and (depth <= 0 or index == len(text)):
            if text[start:index].strip():
                yield text[start:index]
            start = index + 1
