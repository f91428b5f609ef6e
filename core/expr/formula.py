"""Reads typed text as a formula, and tells its weights from its constants and columns."""

import re
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass

from core.errors import FormulaError
from core.expr.grammar import Syntax, parse
from core.expr.graph import ROW, Node, load, variable
from core.expr.lowering import graph_of
from core.expr.tokens import Token, plain_characters, quote, tokenize
from core.expr.vocabulary import NUMBERS, function_named

LONGEST_FORMULA = 2000

_HEADING = re.compile(
    r"""[\s]*(?:lambda\s(?P<parameters>[\w\s,]+):
    | (?:\\\[|\\\()?\s*(?P<name>\\\w+\{\w+\}|\\?[^\W\d]\w*)\s*
      (?:(?:\\left)?\((?P<arguments>[\w\s,{}\\]*?)(?:\\right)?\))?\s*:?=(?!=))""",
    re.VERBOSE,
)
# Each way to name the weights; a formula may use the first name alone.
_NAMINGS = (
    ("x", "y"),
    ("w",),
    *((f"{letter}1", f"{letter}2") for letter in "wx"),
    *((f"{letter}0", f"{letter}1") for letter in "wx"),
    *((f"{letter}[0]", f"{letter}[1]") for letter in "wx"),
)
_WEIGHT_LIKE = re.compile(r"[xyw]|[xw][1-9][0-9]*|[xw]\[[0-9]\]")


def weight_variable(index: int) -> Node:
    return variable(f"weight{index}")


def constant_variable(index: int) -> Node:
    """Variables are numbered, not named, so that no typed text reaches generated code."""
    return variable(f"constant{index}", uniform=True)


def column_value(index: int) -> Node:
    return load(f"data{index}", ROW)


@dataclass(frozen=True)
class Formula:
    text: str
    syntax: Syntax
    weights: tuple[str, ...]
    constants: tuple[str, ...]
    columns: tuple[str, ...]  # those of the table that it uses
    graph: Node  # with a table, the loss of one row


def read_formula(text: str, columns: Sequence[str] = (), given: Set[str] = frozenset()) -> Formula:
    """With a table's columns, the names that are neither columns nor `given` are the weights."""
    syntax, tokens, declared = _read(text, columns)
    symbols = _symbols(tokens)
    used = tuple(name for name in columns if any(token.text == quote(name) for token in tokens))
    if columns:
        if not used:
            raise FormulaError(
                "no column appears: the table has {names}", 0, names=", ".join(columns[:8])
            )
        weights = declared or _fitted(symbols, given, columns)
    else:
        weights = declared or _weights(symbols)
    constants = tuple(sorted(set(symbols) - set(weights) - set(NUMBERS)))
    meanings = {
        **{name: weight_variable(i) for i, name in enumerate(weights)},
        **{name: constant_variable(i) for i, name in enumerate(constants)},
        **{quote(name): column_value(i) for i, name in enumerate(used)},
    }
    graph = graph_of(syntax, meanings)
    if not symbols.keys() & set(weights):
        raise FormulaError(
            "no weight appears: use x, or x and y, or begin with f(a, b) =", tokens[0].position
        )
    return Formula(text, syntax, weights, constants, used, graph)


def read_function(text: str, arguments: tuple[str, ...]) -> Formula:
    """A formula in the given names and no others, such as a schedule in k and K."""
    syntax, tokens, _ = _read(text, ())
    for name, position in _symbols(tokens).items():
        if name not in (*arguments, *NUMBERS):
            raise FormulaError(
                "{name} means nothing here: use {names}",
                position,
                name=name,
                names=", ".join(arguments),
            )
    meanings = {name: weight_variable(i) for i, name in enumerate(arguments)}
    return Formula(text, syntax, arguments, (), (), graph_of(syntax, meanings))


def free_names(text: str, columns: Sequence[str]) -> list[str]:
    """The formula's weights and constants together, in alphabetical order."""
    return sorted(_symbols(_read(text, columns)[1]).keys() - NUMBERS.keys(), key=str.casefold)


def _read(text: str, columns: Sequence[str]) -> tuple[Syntax, list[Token], tuple[str, ...]]:
    if len(text) > LONGEST_FORMULA:
        raise FormulaError(
            "the formula is longer than {limit} characters", LONGEST_FORMULA, limit=LONGEST_FORMULA
        )
    plain = plain_characters(text)
    if not plain.strip():
        raise FormulaError("the formula is empty", 0)
    declared, start = _heading(plain, columns)
    tokens = tokenize(plain, start, columns)
    for token in tokens:
        if token.text == "=" and start:
            raise FormulaError("a second “=”: a formula has at most one", token.position)
    return parse(tokens), tokens, declared


def _symbols(tokens: list[Token]) -> dict[str, int]:
    """Each symbol, and where it first stands."""
    symbols: dict[str, int] = {}
    for token in tokens:
        if token.kind == "symbol":
            symbols.setdefault(token.text, token.position)
    return symbols


def _fitted(symbols: Mapping[str, int], given: Set[str], columns: Sequence[str]) -> tuple[str, ...]:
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


def _heading(text: str, columns: Sequence[str]) -> tuple[tuple[str, ...], int]:
    """The weights that `f(a, b) =` declares, if any, and where the loss itself begins."""
    match = _HEADING.match(text)
    if match is None or function_named((match["name"] or "").lstrip("\\")):
        return (), 0
    if match["name"] in columns:
        raise FormulaError(
            "type the loss of one row, such as (a*x + b - y)^2, not the model's equation",
            match.end() - 1,
        )
    group = "parameters" if match["parameters"] else "arguments"
    if not match[group]:
        return (), match.end()
    tokens = tokenize(text[: match.end(group)], match.start(group), columns)
    listed = [token for token in tokens if token.kind == "symbol"]
    if len(listed) > 2:
        raise _third_weight(listed[2].text, listed[2].position)
    names = tuple(dict.fromkeys(token.text for token in listed))
    # In f(w) = w1 + w2, w is the whole vector.
    used = {token.text for token in tokenize(text, match.end(), columns)}
    return (names if used & set(names) else ()), match.end()


def _weights(symbols: Mapping[str, int]) -> tuple[str, ...]:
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
