"""Turns a table's cells into numbers, with either decimal mark, and knows a missing one."""

import math
import re
from collections.abc import Iterable, Sequence

import numpy as np

from core.arrays import Array
from core.expr.tokens import plain_characters

_BARE = re.compile(r"[-+0-9.,eE]*")
_SPACED = re.compile(r"[-+]?[0-9]{1,3}([ '’٬][0-9]{3})+([.,][0-9]*)?")
_TWO_WAYS = re.compile(r"[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}")
# Thousands set off by the other mark, for each decimal mark.
_GROUPED = {
    ".": re.compile(r"[-+]?[1-9][0-9]{0,2}(,[0-9]{3})+(\.[0-9]*)?"),
    ",": re.compile(r"[-+]?[1-9][0-9]{0,2}(\.[0-9]{3})+(,[0-9]*)?"),
}

_CURRENCY = r"(?:US|R|A|C)?\$|[€£¥₹₩₺₪]|USD|EUR|GBP|EGP|SAR|AED|CHF|ج\.م\.?|ر\.س\.?|د\.إ\.?"
_MONEY = re.compile(rf"([-+(]?)\s*(?:({_CURRENCY})\s*(\S.*?)|(\S.*?)\s*({_CURRENCY}))\s*(\)?)")
_NEGATIVE = re.compile(r"\(([0-9.,]+)\)")  # as accountants write it
# What R, pandas, NumPy, Excel, SQL and people write for a value that is not there.
_MISSING = re.compile(
    r"|na|n/a|n\.a\.?|<na>|-?nan|nat|null|none|missing|\\n|\?|\.{1,3}|[-–—]{1,3}|#n/a|#[a-z/0]+[!?]"
)


def is_missing(cell: str) -> bool:
    return bool(_MISSING.fullmatch(cell.strip().casefold()))


def _plain(cell: str) -> str:
    """Without its currency or per cent sign, and without spaces between its thousands."""
    if _BARE.fullmatch(cell):  # the usual case
        return cell
    text = "$".join(map(plain_characters, cell.split("$"))).strip()
    if money := _MONEY.fullmatch(text):
        text = money[1] + (money[3] or money[4]) + money[6]
    text = _NEGATIVE.sub(r"-\1", text.removesuffix("%").removesuffix("٪").strip())
    return re.sub("[ '’٬]", "", text) if _SPACED.fullmatch(text) else text


def read_cell(cell: str, mark: str) -> float:
    """NaN unless the cell is a finite number. `mark` settles what could be read two ways."""
    text = _plain(cell)
    if not _TWO_WAYS.fullmatch(text):
        mark = _shown_mark(text)
    if _GROUPED[mark].fullmatch(text):
        text = text.replace("," if mark == "." else ".", "")
    try:
        value = float(text.replace(",", "."))
    except ValueError:
        return math.nan
    if cell.rstrip().endswith(("%", "٪")):
        value /= 100
    return value if math.isfinite(value) and "_" not in text else math.nan


def two_way_mark(cell: str) -> str:
    """The mark in a cell such as 1,234, which may set off decimals or thousands; else ""."""
    return text[-4] if _TWO_WAYS.fullmatch(text := _plain(cell)) else ""


def _shown_mark(text: str) -> str:
    if _GROUPED["."].fullmatch(text):
        return "."
    return "," if "," in text or _GROUPED[","].fullmatch(text) else "."


def is_number(cell: str) -> bool:
    return not math.isnan(read_cell(cell, "."))


def decimal_mark(cells: Sequence[str]) -> str:
    """The mark that these cells show beyond doubt, or "" if they show none, or both."""
    marks = {
        _shown_mark(text)
        for text in map(_plain, cells)
        if re.search("[.,]", text) and not _TWO_WAYS.fullmatch(text) and is_number(text)
    }
    return marks.pop() if len(marks) == 1 else "" if marks else _mark_of_prices(cells)


def _mark_of_prices(cells: Iterable[str]) -> str:
    """Dollars and pounds take a point. Other prices in one column have equally many decimals."""
    prices = [cell.strip() for cell in cells if _MONEY.fullmatch(cell.strip())]
    if any(price.lstrip("-(")[0] in "$£¥₹" for price in prices):
        return "."
    grouping = set(map(two_way_mark, prices))
    return {frozenset(["", ","]): ".", frozenset(["", "."]): ","}.get(frozenset(grouping), "")


def read_plain_cells(cells: Sequence[str], mark: str, doubtful: str) -> Array | None:
    """The usual case, at C's speed. None if any cell needs a closer look."""
    joined = "\n".join(cells)
    if any(sign in joined for sign in ("_", "." if mark == "," else ",", *doubtful)):
        return None
    try:
        values = np.array(joined.replace(",", ".").split("\n"), float)
    except ValueError:
        return None
    return values if len(values) == len(cells) and np.isfinite(values).all() else None
