"""Numbers as people type and read them."""

import math
import re

from core.errors import UserError
from core.expr.tokens import plain_characters


def read_number(text: str, name: str) -> float:
    """A decimal or a fraction such as 4/9, in any script's digits."""
    top, slash, bottom = plain_characters(text).partition("/")
    try:
        value = float(top) / (float(bottom) if slash else 1)
    except (ValueError, ZeroDivisionError):
        value = math.nan
    if not math.isfinite(value):
        raise UserError("{name} must be a finite number, not “{text}”", name=name, text=text)
    return value


def read_decimal(text: str, name: str) -> float:
    """A number that stands alone, where a comma can be the decimal mark."""
    plain = plain_characters(text).strip()
    if re.fullmatch(r"[-+]?[1-9][0-9]{0,2},[0-9]{3}", plain):
        raise UserError("“{text}” can be read two ways: use a point, or no comma", text=text)
    return read_number(plain.replace(",", ".") if plain.count(",") == 1 else text, name)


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
