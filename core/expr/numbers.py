"""Numbers as people type and read them."""

import math
import re
from collections.abc import Iterator, Sequence

from core.errors import FormulaError, UserError
from core.expr.formula import read_function
from core.expr.tokens import plain_characters
from core.expr.vocabulary import symbol_named


def read_number(text: str, name: str) -> float:
    """A decimal, or a constant formula such as 4/9 or pi/4, in any script's digits."""
    try:
        value = float(plain_characters(text))
    except ValueError:
        value = _constant(text, name)
    if not math.isfinite(value):
        raise UserError("{name} must be a finite number, not “{text}”", name=name, text=text)
    return value


def _constant(text: str, name: str) -> float:
    try:
        return read_function(text, ()).graph.value
    except FormulaError as error:
        raise UserError(
            "{name} must be a number or a formula such as pi/4, not “{text}”: {reason}",
            name=name,
            text=text,
            reason=UserError(error.template, **error.fields),
        ) from None


def read_decimal(text: str, name: str) -> float:
    """A number that stands alone, where a comma outside brackets can be the decimal mark."""
    plain = plain_characters(text).strip()
    if re.fullmatch(r"[-+]?[1-9][0-9]{0,2},[0-9]{3}", plain):
        raise UserError("“{text}” can be read two ways: use a point, or no comma", text=text)
    parts = list(split_outside_brackets(plain))
    return read_number(".".join(parts) if len(parts) == 2 else text, name)


def read_point(text: str, name: str, weights: Sequence[str]) -> tuple[float, ...]:
    """Numbers between commas, which may stand in brackets, or each follow its weight's name."""
    parts = list(split_outside_brackets(plain := plain_characters(text).strip()))
    if len(parts) == 1 and (enclosed := re.fullmatch(r"c?[(\[](.*)[)\]]", plain)):
        inner = list(split_outside_brackets(enclosed[1]))
        parts = inner if len(inner) > 1 else parts
    if any(named := [re.fullmatch(r"\s*\\?(\S+?)\s*(?::?=|<-)(.*)", part) for part in parts]):
        values = {symbol_named(match[1]): match[2] for match in named if match}
        if len(values) != len(parts) or values.keys() != set(weights):
            raise UserError(
                "{name} must name each of the weights {weights} once, or none of them",
                name=name,
                weights=", ".join(weights),
            )
        parts = [values[weight] for weight in weights]
    return tuple(read_number(part, name) for part in parts)


def split_outside_brackets(text: str) -> Iterator[str]:
    """At its commas."""
    depth = start = 0
    for index, character in enumerate(text + ","):
        depth += (character in "([{") - (character in ")]}")
        if character == "," and (depth <= 0 or index == len(text)):
            yield text[start:index]
            start = index + 1


def read_count(text: str, name: str) -> int:
    plain = plain_characters(text).strip()
    grouped = re.fullmatch(r"[0-9]{1,3}([, ٬][0-9]{3})+", plain)
    value = read_number(re.sub(r"\D", "", plain) if grouped else text, name)
    if not value.is_integer():
        raise UserError("{name} must be a whole number, not “{text}”", name=name, text=text)
    return int(value)


def rounded(value: float, digits: int) -> float:
    """To so many significant digits."""
    return float(f"{value:.{digits}g}")


def shortest(value: float) -> str:
    """The shortest text that reads back as the same number."""
    return repr(float(value)).removesuffix(".0").replace("e-0", "e-")
