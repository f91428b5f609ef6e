"""Finds a table's delimiter, its header and its columns of numbers, from its first lines."""

import csv
import re
from collections import Counter
from itertools import pairwise
from typing import NamedTuple

from core.data.cells import is_number, read_cell
from core.data.source import check_names, check_width
from core.errors import UserError


class Layout(NamedTuple):
    delimiter: str
    names: list[str]
    first: int  # how many records come before the data
    numeric: list[int]


def is_blank(record: list[str]) -> bool:
    return not "".join(record).strip()


def layout_of(head: list[str]) -> Layout:
    # Commas come last, since they also stand inside numbers.
    for delimiter in "\t;,":
        records = list(csv.reader(head, delimiter=delimiter, skipinitialspace=True))
        check_width(max([1, *map(len, records)]))
        widths = Counter(len(record) > 1 for record in records if any(map(is_number, record)))
        if widths[True] > widths[False]:
            break
    filled = [record for record in records if any(map(is_number, record))]
    if not filled:
        raise UserError(
            "no row of numbers was found; cells are set apart by commas, semicolons or tabs"
        )
    counts = Counter(i for record in filled for i, cell in enumerate(record) if is_number(cell))
    numeric = sorted(i for i, count in counts.items() if 2 * count >= max(counts.values()))

    def cells(record: list[str]) -> list[str]:
        return [record[i].strip() if i < len(record) else "" for i in numeric]

    def is_header(record: list[str]) -> bool:
        named = cells(record)[len(numeric) > 1 and numeric[0] == 0 :]  # an index has no name
        return all(named) and not any(map(is_number, cells(record)))

    data = next(
        (n for n, record in enumerate(records) if all(map(is_number, cells(record)))), len(records)
    )
    headers = [n for n in range(data) if is_header(records[n])]
    # Failing that, a header may have a year among its names.
    headers = headers or [n for n in range(data) if all(cells(records[n])) and n + 1 == data]
    if headers:
        # A title may be as wide as the header, but a blank row or a lone cell gives it away.
        below_gap = [n for n in headers if n and is_blank(records[n - 1])]
        widest = max(
            headers, key=lambda n: (sum(map(bool, records[n])), n if len(records[n]) == 1 else 0)
        )
        header = below_gap[-1] if below_gap else widest
        return Layout(delimiter, _names(records[header]), header + 1, numeric)
    first = next(n for n, record in enumerate(records) if any(map(is_number, record)))
    above = [record for record in records[:first] if not is_blank(record)]
    if above:
        raise UserError(
            "the header “{text}” does not name every column of numbers",
            text=delimiter.join(above[-1])[:80],
        )
    if _may_be_names([cells(record) for record in filled]):
        raise UserError(
            "“{text}” may be the header or an example: begin with a line of names, such as x,y",
            text=delimiter.join(filled[0])[:80],
        )
    width = max(map(len, filled))
    names = ["x", "y"][:width] if width <= 2 else _names([""] * width)
    return Layout(delimiter, names, first, numeric)


def _may_be_names(rows: list[list[str]]) -> bool:
    """Whether the first row reads like 0, 1, 2 or like years, and is unlike every column."""
    columns = [column for column in zip(*rows, strict=True) if column[0]]
    if len(rows) < 4 or len(columns) < 2 or not all(c[0].isdecimal() for c in columns):
        return False
    labels = [read_cell(column[0], ".") for column in columns]
    gaps = {b - a for a, b in pairwise(labels)}
    years = all(1800 <= label <= 2200 for label in labels) and min(gaps) > 0
    return (gaps == {1} or years) and all(map(_stands_out, labels, columns))


def _stands_out(label: float, column: tuple[str, ...]) -> bool:
    values = [read_cell(cell, ".") for cell in column[1:] if is_number(cell)] or [label]
    low, high = min(values), max(values)
    far = not 2 * low - high <= label <= 2 * high - low
    return far or all(re.search("[.,]", cell) for cell in column[1:])


def _names(header: list[str]) -> list[str]:
    names = [
        " ".join(re.sub('[`"“”]', "'", cell).split()) or f"c{i}" for i, cell in enumerate(header, 1)
    ]
    check_names(names)
    return names
