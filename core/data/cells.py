"""Turns a table's cells into numbers, with either decimal mark."""

import math
import re
from collections.abc import Iterable, Sequence

import numpy as np

from core.data.source import Fault
from core.engines.job import Array
from core.expr.tokens import plain_characters

_SPACED = re.compile(r"[-+]?[0-9]{1,3}([ '’٬][0-9]{3})+([.,][0-9]*)?")
_TWO_WAYS = re.compile(r"[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}")
# Thousands set off by the other mark, for each decimal mark.
_GROUPED = {
    ".": re.compile(r"[-+]?[1-9][0-9]{0,2}(,[0-9]{3})+(\.[0-9]*)?"),
    ",": re.compile(r"[-+]?[1-9][0-9]{0,2}(\.[0-9]{3})+(,[0-9]*)?"),
}


def _plain(cell: str) -> str:
    text = plain_characters(cell.replace("$", "?")).strip()  # a price is not a plain number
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
    return value if math.isfinite(value) and "_" not in text else math.nan


def _shown_mark(text: str) -> str:
    if _GROUPED["."].fullmatch(text):
        return "."
    return "," if "," in text or _GROUPED[","].fullmatch(text) else "."


def is_number(cell: str) -> bool:
    return not math.isnan(read_cell(cell, "."))


def decimal_mark(cells: Iterable[str]) -> str:
    """The mark that these cells show beyond doubt, or "" if they show none, or both."""
    marks = {
        _shown_mark(text)
        for text in map(_plain, cells)
        if re.search("[.,]", text) and not _TWO_WAYS.fullmatch(text) and is_number(text)
    }
    return marks.pop() if len(marks) == 1 else ""


def read_cells(cells: Sequence[str], rows: Sequence[int], mark: str) -> Array | Fault:
    """With no mark, 1,234 is refused; with "?", as between semicolons, so is 1.234."""
    doubtful, mark = {"": (",", "."), "?": (".,", ".")}.get(mark, ("", mark))
    joined = "\n".join(cells)
    if not any(sign in joined for sign in ("_", "." if mark == "," else ",", *doubtful)):
        try:  # the usual case, at C's speed
            values = np.array(joined.replace(",", ".").split("\n"), float)
            if len(values) == len(cells) and np.isfinite(values).all():
                return values
        except ValueError:
            pass
    numbers = []
    for cell, row in zip(cells, rows, strict=True):
        numbers.append(read_cell(cell, mark))
        if math.isnan(numbers[-1]):
            return Fault(row, cell.strip()[:60], "text" if cell.strip() else "empty")
        if _TWO_WAYS.fullmatch(text := _plain(cell)) and text[-4] in doubtful:
            return Fault(row, cell.strip(), "ambiguous")
    return np.array(numbers)
