"""Reads a CSV or TSV table as people save it. Only titles and blank rows are passed over."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from core.data.cells import decimal_mark, is_number, read_cells
from core.data.source import Column, Fault, Stored
from core.engines.job import Array, Control
from core.errors import UserError
from core.limits import MOST_NUMBERS, MOST_ROWS
from core.numbers import shortest

HEAD_LINES = 300  # what the layout is judged by
CHUNK_CELLS = 40_000
PREVIEW_ROWS = 8
_TOTAL = re.compile(
    r"(grand |sub)?(totals?|sum|mean|average|المجموع|الإجمالي|المتوسط)\s*:?", re.IGNORECASE
)


class Sheet(NamedTuple):
    data: Stored
    preview: list[list[str]]
    numeric: list[str]  # the columns that hold numbers, a bad cell here or there aside


class _Layout(NamedTuple):
    delimiter: str
    names: list[str]
    first: int  # how many records come before the data
    numeric: list[int]


def open_table(path: Path, control: Control | None = None) -> Sheet:
    try:
        with path.open(encoding="utf-8-sig", newline="") as lines:
            return _read(lines, path.name, control or Control())
    except OSError as error:
        reason: object = error.strerror
    except UnicodeDecodeError:
        reason = UserError("it is not UTF-8 text: save it as “CSV UTF-8”")
    raise UserError("cannot open {path}: {reason}", path=path, reason=reason)


def read_table(text: str, name: str, control: Control | None = None) -> Sheet:
    return _read(io.StringIO(text, newline=""), name, control or Control())


def sheet_of(data: Stored) -> Sheet:
    numeric = [column.name for column in data.columns if column.fault is None]
    preview = [
        [shortest(data.values(name)[row]) if name in numeric else "" for name in data.names]
        for row in range(min(data.rows, PREVIEW_ROWS))
    ]
    return Sheet(data, preview, numeric)


def _read(lines: Iterable[str], name: str, control: Control) -> Sheet:
    head = list(islice(lines, HEAD_LINES))
    try:
        layout = _layout(head)
        reader = csv.reader(
            chain(head, lines), delimiter=layout.delimiter, skipinitialspace=True, strict=True
        )
        records = islice(enumerate(reader, 1), layout.first, None)
        columns, preview = _columns(records, layout, control)
    except (csv.Error, UserError) as error:
        raise UserError("{table}: {reason}", table=name, reason=error) from None
    numeric = [layout.names[i] for i in layout.numeric if i < len(layout.names)]
    return Sheet(Stored(name, columns), preview, numeric)


def _is_blank(record: list[str]) -> bool:
    return not "".join(record).strip()


def _layout(head: list[str]) -> _Layout:
    # Commas come last, since they also stand inside numbers.
    for delimiter in "\t;,":
        records = list(csv.reader(head, delimiter=delimiter, skipinitialspace=True))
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
        below_gap = [n for n in headers if n and _is_blank(records[n - 1])]
        widest = max(
            headers, key=lambda n: (sum(map(bool, records[n])), n if len(records[n]) == 1 else 0)
        )
        header = below_gap[-1] if below_gap else widest
        return _Layout(delimiter, _names(records[header]), header + 1, numeric)
    first = next(n for n, record in enumerate(records) if any(map(is_number, record)))
    above = [record for record in records[:first] if not _is_blank(record)]
    if above:
        raise UserError(
            "the header “{text}” does not name every column of numbers",
            text=delimiter.join(above[-1])[:80],
        )
    width = max(map(len, filled))
    names = ["x", "y"][:width] if width <= 2 else _names([""] * width)
    return _Layout(delimiter, names, first, numeric)


def _names(header: list[str]) -> list[str]:
    names = [
        " ".join(re.sub('[`"“”]', "'", cell).split()) or f"c{i}" for i, cell in enumerate(header, 1)
    ]
    for name, count in Counter(names).items():
        if count > 1:
            raise UserError("two columns are named “{name}”", name=name)
    return names


def _columns(
    records: Iterator[tuple[int, list[str]]], layout: _Layout, control: Control
) -> tuple[tuple[Column, ...], list[list[str]]]:
    width = len(layout.names)
    parts: list[list[Array] | Fault] = [[] for _ in range(width)]
    preview: list[list[str]] = []
    marks: list[str] = []
    rows = 0
    kept = ((number, record) for number, record in records if not _is_blank(record))
    while chunk := list(islice(kept, max(1, CHUNK_CELLS // width))):
        control.check()
        rows += len(chunk)
        _check_size(rows, sum(isinstance(part, list) for part in parts) if preview else 1)
        numbers = [number for number, _ in chunk]
        table = [r if len(r) == width else _fitted(n, r, width) for n, r in chunk]
        columns = list(zip(*table, strict=True))
        if not preview:
            preview, marks = table[:PREVIEW_ROWS], _marks(columns, layout.delimiter)
        for index, (part, cells) in enumerate(zip(parts, columns, strict=True)):
            if isinstance(part, list):
                read = read_cells(cells, numbers, marks[index])
                parts[index] = read if isinstance(read, Fault) else [*part, read]
        last = chunk[-1]
    if not rows:
        raise UserError("there are no rows under the header")
    if any(_TOTAL.fullmatch(cell.strip()) for cell in last[1]):
        raise UserError("row {row} looks like a total, not an example: remove it", row=last[0])
    return tuple(
        Column(name, fault=part)
        if isinstance(part, Fault)
        else Column(name, np.concatenate(part).astype("<f8").tobytes())
        for name, part in zip(layout.names, parts, strict=True)
    ), preview


def _marks(columns: list[tuple[str, ...]], delimiter: str) -> list[str]:
    """Each column's decimal mark: its own, else its neighbours', else see `read_cells`."""
    own = [decimal_mark(cells[:HEAD_LINES]) for cells in columns]
    shown = set(own) - {""}
    usual = shown.pop() if len(shown) == 1 else ""
    commas = any(
        "," in cell and is_number(cell) for cells in columns for cell in cells[:HEAD_LINES]
    )
    if delimiter == ";":
        usual = usual or ("," if commas else "?")
    return [mark or usual for mark in own]


def _fitted(number: int, record: list[str], width: int) -> list[str]:
    if not _is_blank(record[width:]):
        raise UserError(
            "row {row} has {count} cells, but the header has {width}",
            row=number,
            count=len(record),
            width=width,
        )
    return (record + [""] * width)[:width]


def _check_size(rows: int, columns: int) -> None:
    if rows > MOST_ROWS:
        raise UserError("it has more than {limit:,} rows, which is the limit", limit=MOST_ROWS)
    if rows * columns > MOST_NUMBERS:
        raise UserError(
            "it holds more than {limit:,} numbers: remove unused columns", limit=MOST_NUMBERS
        )
