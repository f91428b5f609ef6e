"""What the window says about a table's columns."""

from collections.abc import Iterable

from core.data.source import Stored
from gui.i18n.text import tr


def label_notes(table: Stored, used: Iterable[str]) -> list[str]:
    return [
        tr(
            "In “{name}”, “{one}” is 1 and “{zero}” is 0.",
            name=c.name,
            one=c.labels[1],
            zero=c.labels[0],
        )
        for c in map(table.column, used)
        if c.labels
    ]
