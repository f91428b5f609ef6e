"""What may stand under a table's examples: notes, totals and other summaries."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from core.arrays import Array
from core.data.cells import is_missing, is_number
from core.data.layout import Layout
from core.data.records import Record
from core.data.source import Stored
from core.errors import UserError

_LAST_ROWS = 10  # enough for all that pandas' describe() gives
_LAST_UNLABELLED = 3  # each row that is tried adds to the chance of a coincidence
_TOTAL = r"(grand |sub-?)?(totals?|sum)|summe|gesamt|somme|المجموع|الإجمالي"
# These may be a category too, and then stand in other rows as well.
_AVERAGE = (
    r"means?|averages?|avg|median|all|overall|std|st(an)?d?(ard)?[ .]*dev(iation)?|variance"
    r"|mittelwert|moyenne|المتوسط"
)
# These may be a name too, such as Max or Total Recall, so the row's numbers must bear them out.
_HINT = rf"(.*\W)?({_TOTAL}|{_AVERAGE}|s\.?d|sem?|var|min(imum)?|max(imum)?|n|count|range)(\W.*)?"
_NOTE = re.compile(r"[^\W\d][\w .]*:\s+\S|[*†]+ ?[^\W\d]|[(\[]\d+ rows?\b")


def is_note(record: Record, layout: Layout) -> bool:
    """Whether a record below the last example is prose, and not an example with faults."""
    cells = [cell for i, cell in enumerate(record) if i in layout.numeric]
    said = [cell.strip() for cell in record if cell.strip()]
    has_number = any(map(is_number, cells))
    has_words = not all(is_number(cell) or is_missing(cell) for cell in cells)
    if _NOTE.match(text := " ".join(said)):
        return has_words or not has_number
    is_out_of_line = len(record) != len(layout.names) or (has_words and len(said) == 1)
    is_prose = re.search(r"[^\W\d]{2} [^\W\d]", text) and not is_number(said[0])
    return bool(is_prose) and is_out_of_line and not has_number


def check_summaries(last: Sequence[tuple[int, Record]], data: Stored) -> None:
    """`last` has the table's last records, each with its row in the file."""
    words = [{cell.strip(" :.*").casefold()[:60] for cell in record} for _, record in last]
    counts = Counter(word for row in words for word in row)
    columns = [c.numbers for c in data.columns if c.is_numeric and not c.labels]
    found, is_footer = 0, True
    for back in range(1, min(len(last), _LAST_ROWS) + 1):
        row, record = last[-back]
        is_hinted = any(re.fullmatch(_HINT, w) and counts[w] == 1 for w in words[-back])
        is_labelled = any(
            re.fullmatch(_TOTAL, word) or (re.fullmatch(_AVERAGE, word) and counts[word] == 1)
            for word in words[-back]
        )
        upto = [values[: data.rows - back + 1] for values in columns]
        is_hinted &= is_footer
        is_tried = is_hinted or back <= _LAST_UNLABELLED
        if (is_labelled and is_footer) or (is_tried and _sums_up(upto, is_hinted=is_hinted)):
            found = row
        is_footer &= is_labelled or is_hinted or sum(map(is_number, record)) < 2
    if found:
        raise UserError("row {row} looks like a total, not an example: remove it", row=found)


def _sums_up(columns: list[Array], *, is_hinted: bool) -> bool:
    """Whether the last value of each column, and of two at least, summarises those above it."""
    matches, is_telling = 0, is_hinted
    for values in columns:
        value, above = values[-1], values[:-1][~np.isnan(values[:-1])]
        with np.errstate(all="ignore"):
            # Even steps, as in an index, prove nothing: 3 is the sum of 0, 1 and 2.
            if np.isnan(value) or len(above) < 3 or not np.diff(values, 2).any():
                continue
            spread = above.std(ddof=1)
            summaries = [above.sum(), above.mean()]
            if is_hinted:
                summaries += [spread, above.std(), above.min(), above.max()]
            rounding = spread * (0.02 if is_hinted else 0.002)
            if not np.abs(np.array(summaries) - value).min() <= rounding < np.inf:
                return False
        matches += 1
        # Among small whole numbers, such as ratings from 1 to 5, an example is often the mean.
        is_coarse = value.is_integer() and spread < 50 and above.min() <= value <= above.max()
        is_telling |= not is_coarse and value not in above
    return matches > 1 and is_telling
