"""Brings what a file of format 1 holds to today's format, with every formula's meaning kept."""

import re
from collections.abc import Sequence
from typing import Any

from core.errors import FormulaError
from core.expr.formula import LONGEST_FORMULA
from core.expr.grammar import is_lost_exponent, is_stray_index
from core.expr.heading import read_heading
from core.expr.tokens import plain_characters, special_function, tokenize

_WEIGHT = re.compile(r"(?<![A-Za-zΑ-ω])[xwXW]\[[0-9]\]")  # the only index that format 1 knew
_BRACKETS = re.compile(r"\[\[\d+\]\]|[(\[][^)\]]*.")


def migrate(table: dict[str, Any]) -> None:
    """In place, before validation: a field of the wrong type is left for that to name."""
    for scene in [table, *(slide.get("scene") for slide in _tables(table.get("slides")))]:
        if not isinstance(scene, dict):
            continue
        data = scene.get("data")
        columns = []
        if isinstance(data, dict):
            columns = [str(c.get("name")) for c in _tables(data.get("columns"))] or ["x", "y"]
        _respell(scene, "loss", columns)
        for run in _tables(scene.get("runs")):
            _respell(run, "schedule", ())
            _respell(run, "beta_schedule", ())


def _tables(value: object) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _respell(table: dict[str, Any], key: str, columns: Sequence[str]) -> None:
    if isinstance(text := table.get(key), str) and len(text) <= LONGEST_FORMULA:
        try:
            table[key] = _as_it_was_read(text, columns)
        except FormulaError:  # validation says so, with the field's name
            return


def _as_it_was_read(text: str, columns: Sequence[str]) -> str:
    """Format 1 read x(2) and (x)2 as products, `y <- x` as y < −x, and w[1] as a second weight."""
    text = re.sub(r"^(\s*\w+\s*)<-\s", r"\1< -", text)
    plain, start, names, *_ = read_heading(plain_characters(text), columns)
    tokens, characters = tokenize(plain, start, columns, names.keys()), list(text)
    weights = set()
    for index, (kind, name, at) in enumerate(tokens[:-1]):
        if special := special_function(plain, tokens[index]):
            characters[special.end() - 1] += " " if special[0].islower() else r"\,"
        if index and is_lost_exponent(tokens, index):
            characters[at] = " " + characters[at]
        elif is_stray_index(tokens, index) and tokens[index - 1].text != "√":
            characters[at], characters[plain.index("]", at)] = "{", "}"
        elif plain.startswith(".^", at):  # which grouped from the right, as ^ does
            characters[at] = " " if plain[at - 1] == "." else ""
        elif kind != "symbol" or "[" not in name:
            continue
        elif _WEIGHT.match(plain, at) and plain[at] not in columns:
            weights.add(name)
        elif brackets := _BRACKETS.search(plain, at):
            characters[brackets.start()], characters[brackets.end() - 1] = "{", "}"
    if len(weights) == 1 and not columns and (only := weights.pop()).endswith("[1]"):
        characters.append(f" + 0{only[0]}[0]")
    return "".join(characters)
