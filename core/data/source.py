"""A scene's table: either stored number by number, or generated from a few settings."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import Annotated, Literal, TypeAlias

import numpy as np
from msgspec import Meta, Struct

from core.engines.job import Array
from core.errors import UserError, translatable
from core.limits import MOST_COLUMNS, MOST_NUMBERS, MOST_ROWS

CAUSES = {
    "empty": translatable("the cell is empty"),
    "text": translatable("“{text}” is not a finite number"),
    "ambiguous": translatable(
        "“{text}” may have decimals or thousands: save the table without thousands marks, "
        "or with other than three decimals"
    ),
}


def check_width(columns: int) -> None:
    if not 1 <= columns <= MOST_COLUMNS:
        raise UserError("a table has from 1 to {limit:,} columns", limit=MOST_COLUMNS)


def check_names(names: Sequence[str]) -> None:
    check_width(len(names))
    for name, count in Counter(names).items():
        if count > 1:
            raise UserError("two columns are named “{name}”", name=name)


def check_size(rows: int, columns: int) -> None:
    if rows > MOST_ROWS:
        raise UserError("it has more than {limit:,} rows, which is the limit", limit=MOST_ROWS)
    if rows * columns > MOST_NUMBERS:
        raise UserError(
            "it holds more than {limit:,} numbers: remove unused columns", limit=MOST_NUMBERS
        )


class Fault(Struct, frozen=True, forbid_unknown_fields=True):
    """A column's first bad cell. It matters only once a formula uses the column."""

    row: Annotated[int, Meta(ge=0, lt=2**53)]
    text: str
    cause: Literal["empty", "text", "ambiguous"]


class Column(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    name: str
    values: bytes = b""  # little-endian float64
    fault: Fault | None = None

    def __post_init__(self) -> None:
        if len(self.values) % 8 or not np.isfinite(np.frombuffer(self.values, "<f8")).all():
            raise UserError("{name} must hold finite numbers", name="values")
        if self.fault and self.values:
            raise UserError("a column has either values or a fault")


class Stored(Struct, frozen=True, forbid_unknown_fields=True, tag_field="kind", tag="table"):
    name: str
    columns: tuple[Column, ...]

    def __post_init__(self) -> None:
        sizes = {len(column.values) for column in self.columns if column.fault is None}
        if len(sizes) > 1 or any(not 0 < size <= 8 * MOST_ROWS for size in sizes):
            raise UserError(
                "the table's columns must hold equally many numbers, up to {limit:,}",
                limit=MOST_ROWS,
            )
        check_names(self.names)
        check_size(self.rows, sum(column.fault is None for column in self.columns))

    @property
    def rows(self) -> int:
        return max((len(column.values) for column in self.columns), default=0) // 8

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns)

    def check(self, used: tuple[str, ...]) -> None:
        faulty = [(c.fault, c.name) for c in self.columns if c.fault and c.name in used]
        for fault, name in sorted(faulty, key=lambda pair: pair[0].row):
            raise UserError(
                "{table}, row {row}, column “{column}”: {cause}",
                table=self.name,
                row=fault.row,
                column=name,
                cause=UserError(CAUSES[fault.cause], text=fault.text),
            )

    def values(self, name: str) -> Array:
        return np.frombuffer(self.columns[self.names.index(name)].values, "<f8")


class Generated(Struct, frozen=True, forbid_unknown_fields=True, tag_field="kind", tag="generated"):
    """x is normal with deviation `scale`, and y follows the model with noise on its labels."""

    model: Literal["line", "logistic", "neuron"]
    rows: Annotated[int, Meta(ge=1)]
    noise: float
    scale: float

    def __post_init__(self) -> None:
        if not 1 <= self.rows <= MOST_ROWS:
            raise UserError("a table has from 1 to {limit:,} rows", limit=MOST_ROWS)
        if not (0 <= self.noise < 1e100 and 0 < self.scale < 1e100):
            raise UserError("label noise must be at least 0, and the feature's scale above 0")

    @property
    def names(self) -> tuple[str, ...]:
        return "x", "y"

    def check(self, used: tuple[str, ...]) -> None:
        """Generated cells are never bad."""

    def values(self, name: str) -> Array:
        return _generate(self)[self.names.index(name)]


Data: TypeAlias = Stored | Generated


@lru_cache(maxsize=4)
def _generate(data: Generated) -> tuple[Array, Array]:
    # RandomState's stream is frozen, so a saved scene keeps its table; more rows extend it.
    feature, error = np.random.RandomState(11).standard_normal((data.rows, 2)).T
    x = data.scale * feature
    signal = 0.8 * x - 0.5
    if data.model == "neuron":
        signal = np.tanh(signal)
    y = signal + data.noise * error
    return x, (y > 0).astype(float) if data.model == "logistic" else y


def subset(data: Data, names: tuple[str, ...], rows: Array) -> Stored:
    return Stored(
        "", tuple(Column(name, data.values(name)[rows].astype("<f8").tobytes()) for name in names)
    )


def scattered_rows(rows: int, most: int) -> Array:
    """All the rows, or so many of them by a fixed draw, which no pattern in a table fools."""
    if rows <= most:
        return np.arange(rows)
    return np.sort(np.random.default_rng(0).choice(rows, most, replace=False))
