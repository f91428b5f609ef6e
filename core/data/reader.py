"""Reads a CSV or TSV table as people save it. Only titles and blank rows are passed over."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple, TextIO

import numpy as np

from core.data.cells import decimal_mark, is_number, read_cells
from core.data.layout import Layout, is_blank, layout_of
from core.data.source import Column, Fault, Stored, check_size
from core.engines.job import Array, Control
from core.errors import UserError, at_field
from core.files import reading
from core.limits import LONGEST_LINE
from core.numbers import shortest

HEAD_LINES = 300  # what the layout is judged by
HEAD_CHARACTERS = 200_000  # fewer lines will do where they are long
CHUNK_CELLS = 40_000
PREVIEW_ROWS = 8
_TOTAL = re.compile(
    r"(grand |sub)?(totals?|sum|mean|average|المجموع|الإجمالي|المتوسط)\s*:?", re.IGNORECASE
)


class Sheet(NamedTuple):
    data: Stored
    preview: list[list[str]]
    numeric: list[str]  # the columns that hold numbers, a bad cell here or there aside


def open_table(path: Path, control: Control | None = None) -> Sheet:
    with reading(path), path.open(encoding="utf-8-sig", newline="") as stream:
        return _read(stream, path.name, control or Control())


def read_table(text: str, name: str, control: Control | None = None) -> Sheet:
    try:
        return _read(io.StringIO(text, newline=""), name, control or Control())
    except UserError as error:
        raise UserError("{table}: {reason}", table=name, reason=error) from None


def sheet_of(data: Stored) -> Sheet:
    numeric = [column.name for column in data.columns if column.fault is None]
    preview = [
        [shortest(data.values(name)[row]) if name in numeric else "" for name in data.names]
        for row in range(min(data.rows, PREVIEW_ROWS))
    ]
    return Sheet(data, preview, numeric)


def _lines(stream: TextIO) -> Iterator[str]:
    while line := stream.readline(LONGEST_LINE + 1):
        if len(line) > LONGEST_LINE:
            raise UserError("a line is longer than {limit:,} characters", limit=LONGEST_LINE)
        yield line


def _head(lines: Iterator[str]) -> list[str]:
    head, size = [], 0
    for line in islice(lines, HEAD_LINES):
        head.append(line)
        if (size := size + len(line)) > HEAD_CHARACTERS and len(head) >= PREVIEW_ROWS:
            break
    return head


def _read(stream: TextIO, name: str, control: Control) -> Sheet:
    lines = _lines(stream)
    try:
        head = _head(lines)
        layout = layout_of(head)
        reader = csv.reader(
            chain(head, lines), delimiter=layout.delimiter, skipinitialspace=True, strict=True
        )
        records = islice(enumerate(reader, 1), layout.first, None)
        columns, preview = _columns(records, layout, control)
    except UnicodeDecodeError:
        raise UserError("it is not UTF-8 text: save it as “CSV UTF-8”") from None
    except csv.Error as error:
        raise at_field("", error) from None
    numeric = [layout.names[i] for i in layout.numeric if i < len(layout.names)]
    return Sheet(Stored(name, columns), preview, numeric)


def _columns(
    records: Iterator[tuple[int, list[str]]], layout: Layout, control: Control
) -> tuple[tuple[Column, ...], list[list[str]]]:
    width = len(layout.names)
    parts: list[list[Array] | Fault] = [[] for _ in range(width)]
    preview: list[list[str]] = []
    marks: list[str] = []
    rows = 0
    kept = ((number, record) for number, record in records if not is_blank(record))
    while chunk := list(islice(kept, max(1, CHUNK_CELLS // width))):
        control.check()
        rows += len(chunk)
        check_size(rows, sum(isinstance(part, list) for part in parts) if preview else 1)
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
    if not is_blank(record[width:]):
        raise UserError(
            "row {row} has {count} cells, but the header has {width}",
            row=number,
            count=len(record),
            width=width,
        )
    return (record + [""] * width)[:width]
