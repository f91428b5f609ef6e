"""Reads typed text as a formula, and tells its weights from its constants and columns."""

from collections.abc import Sequence, Set
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from core.errors import FormulaError
from core.expr.assignments import expanded_tokens
from core.expr.grammar import USUAL_COUNT, Syntax, leaves, parse
from core.expr.graph import ROW, Node, load, variable
from core.expr.heading import is_matlab, read_heading
from core.expr.lowering import graph_of
from core.expr.tokens import (
    Token,
    plain_characters,
    quote,
    special_function,
    whole_vector,
)
from core.expr.vocabulary import NUMBERS, symbol_named
from core.expr.weights import find_weights, likeliest_first

LONGEST_FORMULA = 2000
_DIMENSIONS = ("n", "N", "d", "D")  # as the upper limit of a sum, they count the weights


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


class _Parsed(NamedTuple):
    syntax: Syntax
    symbols: dict[str, int]  # and where each first stands
    declared: dict[str, int]
    fixed: Set[str]  # the names to which the formula itself gives a value


def read_formula(text: str, columns: Sequence[str] = (), given: Set[str] = frozenset()) -> Formula:
    """With a table's columns, the names that are neither columns nor `given` are the weights."""
    syntax, symbols, declared, _ = _read(text, columns, given)
    used = _columns_in(syntax, columns)
    if columns and not used:
        raise FormulaError(
            "no column appears: the table has {names}", 0, names=", ".join(columns[:8])
        )
    weights = find_weights(symbols, declared, given, columns)
    if len(weights) > USUAL_COUNT:  # a sum over all the weights has more terms, then
        syntax, symbols, *_ = _read(text, columns, given, len(weights))
        if find_weights(symbols, declared, given, columns) != weights:
            raise FormulaError(
                "the number of weights cannot be told from this formula: "
                "write the upper limit of each sum or product as a number",
                0,
            )
    constants = tuple(sorted(set(symbols) - set(weights) - set(NUMBERS)))
    meanings = {
        **{name: weight_variable(i) for i, name in enumerate(weights)},
        **{name: constant_variable(i) for i, name in enumerate(constants)},
        **{quote(name): column_value(i) for i, name in enumerate(used)},
    }
    graph = graph_of(syntax, meanings)
    if not symbols.keys() & set(weights):
        raise FormulaError(
            "no weight appears: use x, or x and y, or begin with f(a, b) =", syntax.position
        )
    return Formula(text, syntax, weights, constants, used, graph)


def read_function(text: str, arguments: tuple[str, ...]) -> Formula:
    """A formula in the given names and no others, such as a schedule in k and K."""
    syntax, symbols, *_ = _read(text, ())
    for name, position in symbols.items():
        if name not in (*arguments, *NUMBERS):
            raise FormulaError(
                "{name} means nothing here: use {names}",
                position,
                name=name,
                names=", ".join(arguments or NUMBERS),
            )
    meanings = {name: weight_variable(i) for i, name in enumerate(arguments)}
    return Formula(text, syntax, arguments, (), (), graph_of(syntax, meanings))


def free_names(text: str, columns: Sequence[str], given: Set[str] = frozenset()) -> list[str]:
    """The formula's weights and constants together, the likeliest weights first."""
    _, symbols, declared, _ = _read(text, columns, given)
    return likeliest_first(symbols.keys() - NUMBERS.keys(), declared)


def fixed_names(text: str, columns: Sequence[str]) -> Set[str]:
    return _read(text, columns).fixed


def used_columns(text: str, columns: Sequence[str]) -> tuple[str, ...]:
    return _columns_in(_read(text, columns).syntax, columns)


def _columns_in(syntax: Syntax, columns: Sequence[str]) -> tuple[str, ...]:
    quoted = {leaf.text for leaf in leaves(syntax) if leaf.form == "column"}
    return tuple(name for name in columns if quote(name) in quoted)


def _read(
    text: str, columns: Sequence[str], given: Set[str] = frozenset(), count: int = USUAL_COUNT
) -> _Parsed:
    """`count` is the number of weights, for a sum that runs over them all."""
    return _parsed(text, tuple(columns), frozenset(given), count)


@lru_cache(maxsize=8)  # a new formula is asked for its columns, its names and its graph in turn
def _parsed(text: str, columns: tuple[str, ...], given: frozenset[str], count: int) -> _Parsed:
    if len(text) > LONGEST_FORMULA:
        raise FormulaError(
            "the formula is longer than {limit} characters", LONGEST_FORMULA, limit=LONGEST_FORMULA
        )
    plain = plain_characters(text)
    if not plain.strip():
        raise FormulaError("the formula is empty", 0)
    plain, start, names, defaults, assignments = read_heading(plain, columns)
    tokens = expanded_tokens(plain, start, assignments, columns, {*names, *defaults})
    declared = {symbol_named(name): at for name, at in names.items() if name not in columns}
    for token in tokens:
        if (special := special_function(plain, token)) and special[0] not in {*names, *defaults}:
            raise FormulaError(
                "the function {name} is not known here: for a constant times a bracket, write *",
                token.position,
                name=special[0],
            )
    if "σ" not in {*given, *declared}:
        tokens = _with_sigmoid(tokens)
    bound = _dimension(tokens, bool(columns), count)
    bound |= {symbol_named(name): value for name, value in defaults.items()}
    matlab = is_matlab(plain[:start]) or any(plain.startswith(".^", t.position) for t in tokens)
    syntax = parse(tokens, bound, start > 0, matlab, count)
    symbols: dict[str, int] = {}
    for leaf in sorted(leaves(syntax), key=lambda leaf: leaf.position):
        if leaf.form == "symbol":
            symbols.setdefault(leaf.text, leaf.position)
    fixed = {*bound, *(symbol_named(assignment.name) for assignment in assignments)}
    return _Parsed(syntax, symbols, declared, fixed - symbols.keys())


def _with_sigmoid(tokens: list[Token]) -> list[Token]:
    """σ is the sigmoid where a bracket always follows it."""
    if any(token.text == "σ" and after.text != "(" for token, after in pairwise(tokens)):
        return tokens
    return [Token("function", "sigmoid", t.position) if t.text == "σ" else t for t in tokens]


def _dimension(tokens: list[Token], has_table: bool, count: int) -> dict[str, str]:
    """The letter that a sum runs up to stands for the count of weights, all through the formula."""
    for index, token in enumerate(tokens):
        if token.kind == "operator" and token.text in ("sum", "prod"):
            if has_table:
                raise whole_vector("Σ" if token.text == "sum" else "Π", token.position, True)
            limits = [each.text for each in tokens[index : index + 12] if each.text != "{"]
            for sign, name in pairwise(limits):
                if sign == "^" and name in _DIMENSIONS:
                    return {name: str(count)}
    return {}
