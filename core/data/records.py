"""A table's rows as lists of text, whether its file is text, a workbook or a NumPy array."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from core.data.cells import is_number
from core.data.source import check_size, check_width
from core.errors import UserError, at_field
from core.limits import LARGEST_TABLE_FILE, LONGEST_LINE

Record: TypeAlias = list[str]

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
SUFFIXES = (".csv", ".tsv", ".txt", ".dat", ".npy", *WORKBOOKS)
# Naming ASCII lets the search stop at UTF-8 whenever that reads well.
ENCODINGS = ["ascii", "utf_8", "utf_16", "cp1252", "cp1256"]
HEAD_LINES = 300  # what the layout is judged by
HEAD_CHARACTERS = 200_000  # fewer lines will do where they are long
_STRAY_NUMBERS = 7  # so many may stand on a cover sheet: a year, a version, a count
_BLOCK = 1_000_000  # bytes
_COMMENT_SIGN = re.compile(r"\A(%+|//|!) ")  # which would pass for a cell between spaces


class Records(NamedTuple):
    name: str
    read: Callable[[], Iterator[Record]]  # from the first row, each time that it is called
    delimiter: str = ""  # none where the file holds numbers as numbers
    is_bare: bool = False  # an array without names, which has neither header nor totals


def head_of(items: Iterator[Any]) -> list[Any]:
    """The first lines or records."""
    head, size = [], 0
    for item in islice(items, HEAD_LINES):
        head.append(item)
        if (size := size + len("".join(item))) > HEAD_CHARACTERS and len(head) >= 8:
            break
    return head


def records_in(path: Path) -> Records:
    _check_bytes(path.stat().st_size)
    with path.open("rb") as stream:  # a pipe has no size to ask for
        blocks = iter(partial(stream.read, _BLOCK), b"")
        content = b"".join(islice(blocks, LARGEST_TABLE_FILE // _BLOCK + 1))
    _check_bytes(len(content))
    if path.suffix.lower() in WORKBOOKS:
        return _in_workbook(content, path.name)
    if path.suffix.lower() == ".npy":
        return _in_array(content, path.name)
    import charset_normalizer

    text = charset_normalizer.from_bytes(content, cp_isolation=ENCODINGS).best()
    if text is None:
        raise UserError("it is neither text nor a workbook: save it as “CSV UTF-8”")
    return records_of(str(text), path.name)


def _check_bytes(size: int) -> None:
    if size > LARGEST_TABLE_FILE:
        raise UserError("it is larger than {limit:,} bytes", limit=LARGEST_TABLE_FILE)


def records_of(text: str, name: str) -> Records:
    content = text.encode(errors="replace")  # a StringIO would take four bytes a character

    def lines() -> Iterator[str]:
        stream = io.TextIOWrapper(io.BytesIO(content), "utf-8-sig", newline="")
        while line := stream.readline(LONGEST_LINE + 1):
            if len(line) > LONGEST_LINE:
                raise UserError("a line is longer than {limit:,} characters", limit=LONGEST_LINE)
            yield line

    delimiter = _delimiter(head_of(lines()))
    return Records(name, lambda: _split(lines(), delimiter, strict=True), delimiter)


def _split(lines: Iterable[str], delimiter: str, *, strict: bool = False) -> Iterator[Record]:
    if delimiter == " ":
        lines = (_COMMENT_SIGN.sub("# ", line.replace("\t", " ").strip()) for line in lines)
    if delimiter == "|":
        lines = map(_without_frame, lines)
    try:
        yield from csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)
    except csv.Error as error:
        raise at_field("", error) from None


def _without_frame(line: str) -> str:
    """Markdown and databases draw rules between rows, and bars around them."""
    text = line.strip()
    if re.fullmatch(r"[-=:+| ]*", text) and re.search("---|===|:-|-:", text):
        return ""
    return text[1:-1] if text.startswith("|") and text.endswith("|") else line


def _delimiter(head: list[str]) -> str:
    lines = [line for line in head if not re.match(r"[#%] ", line)]
    shares = {}
    for delimiter in "\t;|, ":
        records = list(_split(lines, delimiter))
        check_width(max([1, *map(len, records)]) if delimiter != " " else 1)
        filled = [record for record in records if any(map(is_number, record))]
        widths = Counter(len(record) > 1 for record in filled)
        # Commas and spaces come last, since they also stand inside numbers.
        if widths[True] > widths[False] and delimiter not in ", ":
            return delimiter
        numbers = sum(map(is_number, chain(*filled))) if widths[True] > widths[False] else 0
        shares[delimiter] = numbers / max(sum(map(len, records)), 1)
    return " " if shares[" "] > shares[","] else ","


def _in_workbook(content: bytes, name: str) -> Records:
    """Its first visible sheet with a table's worth of numbers, or else the one with the most."""
    import python_calamine as calamine

    sheets = []
    try:
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))
        visible = calamine.SheetVisibleEnum.Visible
        titles = [sheet.name for sheet in book.sheets_metadata if sheet.visible == visible]
        for title in titles:
            sheet = book.get_sheet_by_name(title, load_merged_cells=False)
            read = partial(_as_text, sheet.iter_rows)
            counts = [sum(map(is_number, r)) for r in head_of(read())] if sheet.height > 1 else []
            if sum(map(bool, counts)) > 1:
                records = Records(f"{name} ({title})" if len(titles) > 1 else name, read)
                if sum(counts) > _STRAY_NUMBERS:
                    return records
                sheets.append((sum(counts), records))
    except calamine.CalamineError as error:
        raise UserError("it cannot be read as a workbook: {reason}", reason=str(error)) from None
    if not sheets:
        raise UserError("none of its sheets has rows of numbers")
    return max(sheets, key=lambda sheet: sheet[0])[1]


def _in_array(content: bytes, name: str) -> Records:
    try:
        array = np.lib.format.read_array(io.BytesIO(content), allow_pickle=False)
    except ValueError as error:
        raise at_field("", str(error)) from None
    names = array.dtype.names
    if array.ndim not in ((1,) if names else (1, 2)):
        raise UserError("a table's array has rows and columns, and no third axis")
    rows = array if names or array.ndim == 2 else array[:, None]
    check_size(len(rows), rows[:1].size)
    header = [list(names)] if names else []
    read = partial(_as_text, lambda: chain(header, (row.tolist() for row in rows)))
    return Records(name, read, is_bare=not names)


def _as_text(rows: Callable[[], Iterable[Iterable[object]]]) -> Iterator[Record]:
    for row in rows():
        yield [_number_as_text(cell) if isinstance(cell, float) else str(cell) for cell in row]


def _number_as_text(number: float) -> str:
    """Never with three decimals, which could pass for thousands."""
    text = repr(number).removesuffix(".0")
    return text + "0" if text[-4:-3] == "." and "e" not in text else text
