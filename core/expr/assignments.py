"""The lines of a pasted function that name a part of its formula, such as `x1 <- x[1]`."""

import re
from collections.abc import Sequence, Set
from typing import NamedTuple

from core.errors import FormulaError
from core.expr.tokens import Token, tokenize

LONGEST_EXPANSION = 2000  # tokens

_NAME = re.compile(r"[A-Za-zΑ-ω_][A-Za-zΑ-ω0-9_]*")
_TARGET = re.compile(rf"(?:[\s;]|[#%].*)*+(?P<name>{_NAME.pattern})[ \t]*(?:=(?!=)|<-)")
# A line goes on after an operator, a backslash or MATLAB's three dots.
_PIECE = re.compile(r"(?:[-+*/^\\]|\.\.\.)[ \t]*(?:#.*)?\r?\n|#.*|(?<=\s)%.*| return\b|[\s\S]")
_ENDS = (";", "\n", " return")  # the last, for a function that lost its line breaks in copying
_NOTHING_MORE = re.compile(r"(?:[\s;}]|\bend(?:function)?\b|[#%].*)*+\Z")


class Assignment(NamedTuple):
    name: str
    start: int  # of its value
    end: int


def assignment_at(text: str, at: int) -> Assignment | None:
    """The next statement, if it is an assignment and another follows it."""
    target = _TARGET.match(text, at)
    if target is None:
        return None
    depth = 0
    for piece in _PIECE.finditer(text, target.end()):
        depth += (piece[0] in "([{") - (piece[0] in ")]}")
        if depth == 0 and piece[0] in _ENDS and text[target.end() : piece.start()].strip():
            is_last = _NOTHING_MORE.match(text, piece.start())
            return None if is_last else Assignment(target["name"], target.end(), piece.start())
    return None


def expanded_tokens(
    text: str,
    start: int,
    assignments: Sequence[Assignment],
    columns: Sequence[str],
    declared: Set[str],
) -> list[Token]:
    """The tokens from `start` on, with each assigned name replaced by its value in brackets."""
    values: dict[str, list[Token]] = {}

    def read(first: int, end: int) -> list[Token]:
        tokens: list[Token] = []
        for token in tokenize(text[:end], first, columns, {*declared, *values}):
            name = _NAME.match(text, token.position) if token.kind == "symbol" else None
            if name is None or name[0] not in values:
                tokens.append(token)
            elif "[" in token.text:
                raise FormulaError(
                    "{name} was assigned above, so it takes no index: "
                    "assign each weight by itself, as in a = x[0]",
                    token.position,
                    name=name[0],
                )
            elif len(tokens := tokens + values[name[0]]) > LONGEST_EXPANSION:
                raise FormulaError("this has too many terms to be written out", token.position)
        return tokens

    for name, first, end in assignments:
        opening, closing = Token("operator", "(", first), Token("operator", ")", end)
        values[name] = [opening, *read(first, end)[:-1], closing]
    return read(start, len(text))
