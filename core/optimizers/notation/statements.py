"""Reads a rule's text as assignments, whose right sides follow the formula grammar."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from core.errors import FormulaError
from core.expr.grammar import Syntax, parse
from core.expr.tokens import Token, plain_characters, tokenize
from core.expr.vocabulary import CALLED_ONLY, GREEK, function_named

LONGEST_RULE = 1000  # characters
MOST_STATEMENTS = 20

_SPELLED = {letter: name for name, letter in GREEK.items() if name.islower() and name[:3] != "var"}
_KEYS = {"γ": "lr", "ε": "eps"}
_LETTERS = {key: letter for letter, key in _KEYS.items()} | {"weight_decay": "λ"}
_CALLS = {name: name for name in ("grad", "loss", "hvp", "norm", "dot")}
_CALLS |= {"sum": "total", "f": "loss", "∇f": "grad", "∇": "grad"}
_KEYWORDS = ("if", "else", "and", "or", "not", "None", "min", "max")
# An ASCII word is one name. A Greek letter stands alone, so that βp is a product.
_NAME = r"(?:[A-Za-z][A-Za-z0-9_]*+(?!\.[A-Za-z])|[Α-Ωα-ω](?:_?[0-9]+)?)"
_WORD = re.compile(rf"∇f?(?=\s*\()|{_NAME}")
_GREEK_COMMAND = re.compile(r"\\([A-Za-z]+)(?:_?[0-9]+|_\{[0-9]+\})?")
_HEAD = re.compile(rf"\s*(?P<start>start\s+)?(?P<name>{_NAME})\s*(?P<sign>←|<-|:=|[-+*/]?=(?!=))")
_INDEXED = re.compile(r".*_[kt]?")  # as in w_k, m_t and w_{k+1}


class Statement(NamedTuple):
    name: str
    position: int
    value: Syntax
    is_start: bool  # whether it only gives memory its first value


def key_of(spelling: str) -> str:
    """One name for each symbol: γ is `lr`, ε is `eps`, and β₁ and beta_1 are `beta1`."""
    stem = re.sub(r"_?\{?[0-9]+\}?$", "", spelling)
    digits = spelling[len(stem) :].strip("_{}")
    letter = GREEK.get(stem, stem)
    if letter in ("π", "Π") or letter not in _SPELLED:
        return (letter if len(letter) == 1 else stem) + digits
    return _KEYS.get(letter, _SPELLED[letter]) + digits


def symbol_of(key: str) -> str:
    """As it is typeset, with plain digits."""
    stem = key.rstrip("0123456789")
    return _LETTERS.get(stem, GREEK.get(stem, stem)) + key[len(stem) :]


def read_statements(text: str) -> list[Statement]:
    if len(text) > LONGEST_RULE:
        raise FormulaError(
            "the rule is longer than {limit} characters", LONGEST_RULE, limit=LONGEST_RULE
        )
    plain = re.sub("#.*", lambda comment: " " * len(comment[0]), plain_characters(text))
    statements = [_statement(plain, *span) for span in _spans(plain)]
    if not statements:
        raise FormulaError("the rule is empty", 0)
    for extra in statements[MOST_STATEMENTS:]:
        raise FormulaError(
            "a rule has at most {limit} lines", extra.position, limit=MOST_STATEMENTS
        )
    return statements


def _spans(text: str) -> Iterator[tuple[int, int]]:
    """A line goes on inside a bracket, unless the next one is an assignment."""
    depth = first = 0
    for at, character in enumerate(f"{text};"):
        depth += (character in "([{") - (character in ")]}")
        is_break = character == "\n" and (depth <= 0 or _HEAD.match(text, at))
        if is_break or character == ";":
            if text[first:at].strip():
                yield first, at
            depth, first = 0, at + 1


def _statement(text: str, first: int, last: int) -> Statement:
    text = text[:last]
    if (head := _HEAD.match(text, first)) is None:
        at = last - len(text[first:].lstrip())
        _read_name(text, at)  # which may know what is wrong with the name
        raise FormulaError("each line of a rule is an assignment, such as w = w − γ g", at)
    at, sign = head.start("name"), head["sign"]
    target = _read_name(text, at)
    if target is None or target[0].kind != "symbol" or target[0].text in ("k", "π"):
        raise FormulaError("{name} cannot be assigned: choose another name", at, name=head["name"])
    name, value = target[0].text, parse(tokenize(text, head.end(), read_name=_read_name), {}, True)
    if sign[0] in "+-*/":
        joint = Token("operator", sign[0], head.start("sign"))
        value = Syntax("chain", at, parts=(Syntax("symbol", at, name), value), operators=(joint,))
    return Statement(name, at, value, bool(head["start"]))


def _read_name(text: str, at: int) -> tuple[Token, int] | None:
    if text.startswith(("‖", "||", "\\|"), at):
        raise FormulaError("write norm(…) for a vector's length", at)
    if (command := _GREEK_COMMAND.match(text, at)) and command[1] in GREEK:
        return Token("symbol", key_of(command[0][1:]), at), command.end()
    if (match := _WORD.match(text, at)) is None:
        return None
    word, after = match[0], text[match.end() :].lstrip(" ")
    if word in _CALLS and after.startswith("("):
        return Token("function", _CALLS[word], at), match.end()
    if word in _KEYWORDS or function_named(word) or (word in CALLED_ONLY and after[:1] == "("):
        return None
    if word in _CALLS and len(word) > 1:
        raise FormulaError("{name} needs its brackets, as in {name}(w)", at, name=word)
    if _INDEXED.fullmatch(word) or re.match(r"\[\s*[0-9ikt]", after):
        raise FormulaError(
            "a name has no index here: each line works on the present values of all the weights", at
        )
    key = key_of(unicodedata.normalize("NFKC", word))
    if text[match.end() :].startswith("(") and len(symbol_of(key).rstrip("0123456789")) > 2:
        raise FormulaError("unknown function “{name}”", at, name=word)
    return Token("symbol", key, at), match.end()
