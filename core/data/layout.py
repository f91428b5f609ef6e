"""Finds a table's header and its columns of numbers, from its first rows."""

import re
from collections import Counter
from itertools import pairwise
from typing import NamedTuple

from core.data.cells import is_missing, is_number, read_cell
from core.data.records import Record
from core.data.source import check_names, check_width
from core.errors import UserError


class Layout(NamedTuple):
    names: list[str]
    first: int  # how many records come before the data
    numeric: list[int]
    unnamed: set[int]  # the columns that the header leaves without a name
    has_header: bool = True
    margin: int = 0  # how many columns after the named ones hold only side notes


def is_blank(record: Record) -> bool:
    return not "".join(record).strip()


def is_comment(record: Record) -> bool:
    """A first cell may begin with # too, as #N/A and #12 do."""
    if not (record and record[0].startswith(("#", "% "))) or is_missing(record[0]):
        return False
    return record[0][1:2] in " #" or not any(map(is_number, record))


def layout_of(head: list[Record], delimiter: str, *, is_bare: bool) -> Layout:
    check_width(max([1, *map(len, head)]))
    filled = [record for record in head if any(map(is_number, record)) and not is_comment(record)]
    if not filled:
        raise UserError(
            "no row of numbers was found; cells are set apart by commas, semicolons, tabs or spaces"
        )
    width = Counter(map(len, filled[::-1])).most_common(1)[0][0]
    numeric = _numeric_columns([record for record in filled if len(record) >= width], width)
    if layout := _beside_notes(head, filled, width, delimiter):
        return layout
    if _is_counts(filled[0], filled[1:], width):
        head = [[] if record is filled[0] else record for record in head]
        filled = filled[1:]

    def cells(record: Record) -> list[str]:
        return [record[i].strip() if i < len(record) else "" for i in numeric]

    complete = [record for record in filled if all(map(is_number, cells(record)))] or filled[-1:]
    data = next(n for n, record in enumerate(head) if record is complete[0])
    # A delimiter at the end of each row adds no column.
    used = max(i + 1 for record in filled for i, cell in enumerate(record[:width]) if cell.strip())
    if found := _header(head[:data], used, numeric, delimiter):
        place, header = found
        if delimiter == " " and len(header) > max(map(len, complete)):
            raise UserError(
                "the header “{text}” has more words than the rows have cells: "
                "put quotes around each name that has a space in it",
                text=" ".join(head[place])[:80],
            )
        return _named(place, header, numeric)
    first = next(
        n
        for n, record in enumerate(head)
        if n == data or not (is_comment(record) or _is_title(record, width))
    )
    shown = (delimiter or ", ").join(head[first])[:80]
    if not any(map(is_number, head[first])) and not all(map(is_missing, cells(head[first]))):
        raise UserError("the header “{text}” does not name every column of numbers", text=shown)
    rows = [cells(record) for record in filled]
    is_numbered = head[first] == [*map(str, range(width))]  # as pandas names columns
    if not is_bare and (_may_be_names(rows) or (is_numbered and _breaks_trend(rows))):
        if not all(map(is_number, head[first])):  # beside a name, or the gap above an index
            return _named(first, head[first], numeric)
        raise UserError(
            "“{text}” may be the header or an example: begin with a line of names, such as x,y",
            text=shown,
        )
    # A remark may follow a row, but a number too many is a fault.
    width = max(len(record) for record in filled if not any(map(is_number, record[width:])))
    names = ["x", "y"][:width] if width <= 2 else _names([""] * width)
    return Layout(names, first, numeric, set(), has_header=False)


def _beside_notes(
    head: list[Record], filled: list[Record], width: int, delimiter: str
) -> Layout | None:
    """The layout without the last columns, if they are mostly empty and the header skips them."""
    said = Counter(i for record in filled for i, cell in enumerate(record[:width]) if cell.strip())
    dense = 1 + max((i for i, count in said.items() if 2 * count >= len(filled)), default=width)
    header = next((r for r in head if len(r) >= width and sum(map(bool, r[:dense])) > 1), [])
    if dense >= width or not header or all(map(is_number, header[:dense])):
        return None
    # A name beside the others is a column's. One past an empty column is a note.
    end = next((i for i in range(dense, width) if not header[i].strip()), width)
    if end == width:
        return None
    layout = layout_of([record[:end] for record in head], delimiter, is_bare=False)
    is_same = layout.has_header and head[layout.first - 1] is header
    return layout._replace(margin=width - end) if is_same else None


def _numeric_columns(rows: list[Record], width: int) -> list[int]:
    """Those with no fewer numbers than words. A gap counts for neither."""
    numeric = []
    for index, cells in enumerate(zip(*(row[:width] for row in rows), strict=True)):
        numbers = sum(map(is_number, cells))
        if numbers and 2 * numbers >= len(cells) - sum(map(is_missing, cells)):
            numeric.append(index)
    return numeric or [next(i for i, cell in enumerate(rows[0]) if is_number(cell))]


def _is_counts(record: Record, below: list[Record], width: int) -> bool:
    """Whether it gives the numbers of rows and of columns, as scikit-learn's files begin."""
    if len(record) < 2 or not below or not all(cell.isdecimal() for cell in record[:2]):
        return False
    rows, columns = (read_cell(cell, ".") for cell in record[:2])
    has_words = any(
        not (is_number(cell) or is_missing(cell)) and is_number(under)
        for cell, under in zip(record, below[0], strict=False)
    )
    adds_up = rows >= len(below) and columns in (width, width - 1)
    return (has_words and len(record) < width) or (adds_up and (has_words or len(record) != width))


def _is_title(record: Record, width: int) -> bool:
    said = [cell for cell in record if cell.strip()]
    if width == 1 or not said:
        return not said
    return len(said) == 1 and not is_number(said[0]) and not is_missing(said[0])


def _header(
    above: list[Record], width: int, numeric: list[int], delimiter: str
) -> tuple[int, Record] | None:
    """Its place among the records above the first complete example, and its cells."""

    def aligned(record: Record) -> Record:
        """R writes no name above its row names."""
        record = _with_units(record) if delimiter == " " else record
        return ["", *record] if len(record) == width - 1 > 1 else record

    def names_all(record: Record, *, some_numbers: bool = False) -> bool:
        cells = [record[i].strip() if i < len(record) else "" for i in numeric]
        named = cells[len(cells) > 1 and numeric[0] == 0 and not cells[0] :]  # an index has no name
        numbers = [read_cell(cell, ".") for cell in named if is_number(cell)]
        has_word = any(not (is_number(cell) or is_missing(cell)) for cell in named)
        is_series = len(numbers) > 1 and all(a < b for a, b in pairwise(numbers))
        fits = not numbers or (some_numbers and (is_series or all(map(_is_year, numbers))))
        return all(named) and has_word and fits

    plain = {n: aligned(record) for n, record in enumerate(above) if not is_comment(record)}
    headers = [n for n, record in plain.items() if names_all(record)]
    if delimiter == " ":  # a title of many words would be the widest
        headers = [n for n in headers if len(plain[n]) == width] or headers
    last = len(above) - 1
    headers = headers or [last] * (last in plain and names_all(plain[last], some_numbers=True))
    if headers:
        # A title may be as wide as the header, but a blank row or a lone cell gives it away.
        below_gap = [n for n in headers if n and is_blank(above[n - 1])]
        widest = max(
            headers, key=lambda n: (sum(map(bool, above[n])), n if len(above[n]) == 1 else 0)
        )
        return (header := below_gap[-1] if below_gap else widest), plain[header]
    for n in [n for n, record in enumerate(above) if is_comment(record)][-1:]:  # as NumPy writes it
        bare = [above[n][0].lstrip("#% "), *above[n][1:]]
        text = (delimiter or " ").join(bare)
        for names in (bare, _with_units(text.split()), text.split(",")):
            if len(names) == width and names_all(names):
                return n, names
    return None


def _with_units(words: Record) -> Record:
    """Words in brackets belong to the name before them, as in `hours (h)`."""
    names: Record = []
    for word in words:
        is_open = names and re.search(r" [(\[][^)\]]*$", names[-1])
        if is_open or (names and word.startswith(("(", "[")) and not is_number(word)):
            names[-1] += f" {word}"
        else:
            names.append(word)
    return names


def _named(place: int, header: Record, numeric: list[int]) -> Layout:
    unnamed = {index for index, cell in enumerate(header) if not cell.strip()}
    return Layout(_names(header), place + 1, numeric, unnamed)


def _is_year(number: float) -> bool:
    return 1800 <= number <= 2200 and number.is_integer()


def _may_be_names(rows: list[list[str]]) -> bool:
    """Whether the first row reads like 0, 1, 2 or like years, and is unlike the rows below."""
    columns = [column for column in zip(*rows, strict=True) if column[0]]
    if len(rows) < 3 or len(columns) < 2 or not all(c[0].isdecimal() for c in columns):
        return False
    labels = [read_cell(column[0], ".") for column in columns]
    gaps = {b - a for a, b in pairwise(labels)}
    if [row[0] for row in rows] == ["", *map(str, range(len(rows) - 1))]:  # pandas' own names
        return gaps == {1}
    years = all(map(_is_year, labels)) and min(gaps) > 0
    return (
        len(rows) > 3 - years and (gaps == {1} or years) and all(map(_stands_out, labels, columns))
    )


def _breaks_trend(rows: list[list[str]]) -> bool:
    """Whether, in some column, the second and third rows do not lead back to the first."""
    if len(rows) < 3 or len(rows[0]) < 2:
        return False
    columns = ([read_cell(cell, ".") for cell in column] for column in zip(*rows[:3], strict=True))
    return not all(abs(a - 2 * b + c) <= abs(c - b) / 2 for a, b, c in columns)


def _stands_out(label: float, column: tuple[str, ...]) -> bool:
    values = [read_cell(cell, ".") for cell in column[1:] if is_number(cell)] or [label]
    low, high = min(values), max(values)
    far = not 2 * low - high <= label <= 2 * high - low
    unlike_years = _is_year(label) and 2 * sum(map(_is_year, values)) < len(values)
    return far or unlike_years or all(re.search("[.,]", cell) for cell in column[1:])


def _names(header: Record) -> list[str]:
    names = [
        " ".join(re.sub('[`"“”]', "'", cell).split()) or f"c{i}" for i, cell in enumerate(header, 1)
    ]
    check_names(names)
    return names
