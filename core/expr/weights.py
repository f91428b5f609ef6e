"""Tells which of a formula's names are its weights. Names come with their positions."""

import re
from collections.abc import Iterable, Mapping, Sequence, Set
from typing import TypeAlias

from core.errors import FormulaError
from core.expr.vocabulary import NUMBERS

Names: TypeAlias = Mapping[str, int]

# Each way to name the weights; a formula may use the first name alone.
_NAMINGS = (
    ("x", "y"),
    ("w",),
    *((f"{letter}1", f"{letter}2") for letter in "wx"),
    *((f"{letter}0", f"{letter}1") for letter in "wx"),
)
_WEIGHT_LIKE = re.compile(r"[xyw]|[xw][1-9][0-9]*")


def _stem(name: str) -> str:
    return name.partition("[")[0]


def likeliest_first(names: Iterable[str], declared: Names) -> list[str]:
    """Those that a heading declares, then the indexed ones, and each kind in alphabetical order."""
    return sorted(names, key=lambda n: (_stem(n) not in declared, "[" not in n, n.casefold()))


def find_weights(
    symbols: Names, declared: Names, given: Set[str], columns: Sequence[str]
) -> tuple[str, ...]:
    if weights := _declared(symbols, declared):
        return weights
    if columns:
        return _unset(symbols, given, columns)
    if indexed := [name for name in symbols if "[" in name and name not in given]:
        for name in symbols:
            if _WEIGHT_LIKE.fullmatch(name) or (
                name in indexed and _stem(name) != _stem(indexed[0])
            ):
                raise FormulaError(
                    "{first} is a weight, and does not go together with {second}: "
                    "for a product, write * before the bracket",
                    symbols[name],
                    first=indexed[0],
                    second=name,
                )
        return _components(_stem(indexed[0]), symbols)
    return _by_custom(symbols)


def _declared(symbols: Names, declared: Names) -> tuple[str, ...]:
    """In `lambda w, a:` w may be the whole vector; then any name past its parts is a constant."""
    weights: list[str] = []
    for name, position in declared.items():
        parts = _components(name, symbols)
        if len(parts) == 2 and not weights:
            return parts
        weights += parts or [name]
        if len(weights) > 2:
            raise _third_weight(weights[2], position)
    # In f(w) = w1 + w2, the names are left to custom.
    return tuple(weights) if symbols.keys() & weights else ()


def _components(stem: str, symbols: Names) -> tuple[str, ...]:
    """Counted from 0 if that index appears, and else from 1."""
    used = {int(n[len(stem) + 1 : -1]): n for n in symbols if n.startswith(f"{stem}[")}
    if not used:
        return ()
    first, last = min(*used, 1), max(used)
    if last - first > 1:
        raise _third_weight(used[last], symbols[used[last]])
    if stem in symbols:
        raise FormulaError(
            "{name} stands both with an index and without one", symbols[stem], name=stem
        )
    return tuple(f"{stem}[{index}]" for index in range(first, last + 1))


def _unset(symbols: Names, given: Set[str], columns: Sequence[str]) -> tuple[str, ...]:
    names = sorted(symbols.keys() - given - NUMBERS.keys(), key=str.casefold)
    if not names:
        raise FormulaError("no weight appears: every name is a column of the table, or is set", 0)
    if len(names) > 2:
        raise FormulaError(
            "two weights is the limit, but {names} are neither set nor columns ({columns})",
            symbols[names[2]],
            names=", ".join(names),
            columns=", ".join(columns[:8]),
        )
    return tuple(names)


def _by_custom(symbols: Names) -> tuple[str, ...]:
    used = [name for name in symbols if _WEIGHT_LIKE.fullmatch(name)]
    if not used:
        thetas = sorted(name for name in symbols if name[0] == "θ")
        return tuple(thetas) if len(thetas) <= 2 else ()
    # x0 is a weight only beside x1: in (x - x0)^2 it is a constant.
    for naming in sorted(_NAMINGS, key=lambda naming: -len(symbols.keys() & naming)):
        if set(used) <= set(naming):
            return naming if naming[-1] in symbols else naming[:1]
    first = next((naming for naming in _NAMINGS if used[0] in naming), ())
    extra = next(name for name in used if name not in first)
    if len(used) > 2 or not any(extra in naming for naming in _NAMINGS):
        raise _third_weight(extra, symbols[extra])
    raise FormulaError(
        "{first} and {second} do not go together: name the weights x, y or w1, w2 or x1, x2",
        symbols[extra],
        first=used[0],
        second=extra,
    )


def _third_weight(name: str, position: int) -> FormulaError:
    return FormulaError("{name} would be a third weight, and two is the limit", position, name=name)
