"""Cuts a formula into tokens, giving textbook, Python, Unicode and LaTeX spellings one form."""

import difflib
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from core.errors import FormulaError
from core.expr.vocabulary import FUNCTIONS, GREEK, SYNONYMS, function_named, symbol_named


class Token(NamedTuple):
    kind: Literal["number", "symbol", "column", "function", "operator", "end"]
    text: str
    position: int


_SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ⁿˣʸ"
_LOOKALIKES = {
    **dict.fromkeys("−–—‐‑", "-"),
    **dict.fromkeys("×·⋅∙•∗", "*"),
    **dict.fromkeys("÷∕⁄", "/"),
    **{"٫": ".", "،": ",", "∣": "|", "ˆ": "^", "$": " "},
}
_OPERATORS = {
    **{"**": "^", ".^": "^", ".*": "*", "./": "/", "≤": "<=", "≥": ">=", "≠": "!=", ":=": "="},
    **{"&&": "and", "&": "and", "∧": "and", "∨": "or"},
}
_LATEX = {
    **{"cdot": "*", "times": "*", "ast": "*", "div": "/", "lt": "<", "gt": ">"},
    **{"le": "<=", "leq": "<=", "ge": ">=", "geq": ">=", "ne": "!=", "neq": "!="},
    **dict.fromkeys(("frac", "dfrac", "tfrac"), "frac"),
    **dict.fromkeys(("vert", "lvert", "rvert", "mid"), "|"),
    **{"lfloor": "⌊", "rfloor": "⌋", "lceil": "⌈", "rceil": "⌉", "sqrt": "√"},
}
_KEYWORDS = ("and", "or", "not", "else")
_LETTER = r"[A-Za-zΑ-Ωα-ω]"
_TOKEN = re.compile(
    rf"""
      (?P<blank> \s+ | \\[,;:!\ ()\[\]] | \\(?=[{{}}])
        | \\(?:left|right|[bB]igg?[lr]?|q?quad|displaystyle)(?![a-zA-Z])
        | (?:np|numpy|math|Math|torch|jnp|jax\.nn|sympy|sp|F)\.(?=[A-Za-z]) )
    | \\(?:operatorname|mathrm|mathit|mathcal|text)\s*\{{\s*(?P<upright>[A-Za-z]+[0-9]*)\s*\}}
    | (?P<number> (?:[0-9]+(?:_[0-9]{{3}})*(?:\.(?![*/^])[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)? )
    | (?P<indexed> [xwXW]\[[0-9]\] )
    | (?P<command>\\)? (?P<word> (?:{_LETTER}+(?:_?[0-9]+|_\{{[0-9]+\}})?)+ )
    | (?P<raised> [{_SUPERSCRIPTS}]+ )
    | (?P<fraction> [¼-¾⅐-⅞] )
    | (?P<operator> \*\*|\.[*/^]|[<>=!:]=|&& | [-+*/^()\[\]{{}}|,<>=≤≥≠&∧∨√∛⌊⌋⌈⌉_] )
    """,
    re.VERBOSE,
)
_QUOTED = re.compile(r"""[`"“](?P<name>[^`"”]*)[`"”]""")
_SUBSCRIPT = re.compile(r"[0-9]*")
_LONG_NAMES = sorted([*FUNCTIONS, *SYNONYMS, *GREEK], key=len, reverse=True)


def quote(column: str) -> str:
    """A column's name in the form that can be mistaken for nothing else."""
    return f"`{column}`"


def plain_characters(text: str) -> str:
    """The text with one plain character for each look-alike, so positions stay the same."""
    return "".join(map(_plain, text))


def _plain(character: str) -> str:
    if character in _LOOKALIKES:
        return _LOOKALIKES[character]
    if character.isdecimal():
        return str(int(character))
    if unicodedata.category(character) == "Cf":  # direction marks that come with pasted text
        return " "
    folded = unicodedata.normalize("NFKC", character)
    return folded if len(folded) == 1 and character not in _SUPERSCRIPTS else character


def tokenize(text: str, position: int = 0, columns: Sequence[str] = ()) -> list[Token]:
    """Tokens of `plain_characters` text, from a position on."""
    tokens: list[Token] = []
    spellings = {plain_characters(name).strip(): name for name in sorted(columns, key=len)[::-1]}
    while position < len(text):
        if named := _column(text, position, spellings):
            tokens.append(Token("column", quote(named[0]), position))
            position = named[1]
            continue
        match = _TOKEN.match(text, position)
        if match is None or (match["operator"] == "_" and not _follows_log(tokens)):
            raise FormulaError(
                "“{character}” has no meaning in a formula", position, character=text[position]
            )
        tokens.extend(_read(match, columns))
        position = match.end()
    return [*tokens, Token("end", "", len(text.rstrip()))]


def _column(text: str, at: int, spellings: Mapping[str, str]) -> tuple[str, int] | None:
    """The column named here, whole or in quotes, and where its name ends."""
    if not spellings:
        return None
    if quoted := _QUOTED.match(text, at):
        if (name := quoted["name"].strip()) not in spellings:
            raise _unknown_column(name, at, list(spellings.values()))
        return spellings[name], quoted.end()
    for spelling, name in spellings.items():
        if text.startswith(spelling, at) and any(map(str.isalpha, spelling)):
            after = text[at + len(spelling) :]
            goes_on = after[:1] not in _SUPERSCRIPTS and re.match(r"\w\w", spelling[-1] + after)
            if not goes_on and not (function_named(spelling) and after.startswith("(")):
                return name, at + len(spelling)
    word = re.match(r"[^\W\d]+", text[at:])
    if word and not _TOKEN.match(text, at):
        raise _unknown_column(word[0], at, list(spellings.values()))
    return None


def _unknown_column(name: str, at: int, columns: Sequence[str]) -> FormulaError:
    nearest = difflib.get_close_matches(name, columns, 8, 0)
    return FormulaError(
        "the table has no column “{name}”: it has {names}", at, name=name, names=", ".join(nearest)
    )


def _follows_log(tokens: list[Token]) -> bool:
    return bool(tokens) and tokens[-1].text == "log"


def _read(match: re.Match[str], columns: Sequence[str]) -> Iterator[Token]:
    at, text = match.start(), match[0]
    if match["number"]:
        yield Token("number", text.replace("_", ""), at)
    elif match["indexed"]:
        yield Token("symbol", text[0].lower() + f"[{text[2]}]", at)
    elif match["operator"]:
        yield Token("operator", _OPERATORS.get(text, text), at)
    elif match["raised"]:
        yield from _spelled_out(f"^({unicodedata.normalize('NFKC', text)})", at)
    elif match["fraction"]:
        yield from _spelled_out(f"({unicodedata.normalize('NFKC', text)})", at)
    elif match["command"]:
        yield from _command(match["word"], at)
    elif word := match["word"] or match["upright"]:
        called = match.string[match.end() :].lstrip().startswith("(")
        yield from _word(word, at, called, columns)


def _spelled_out(text: str, at: int) -> Iterator[Token]:
    return (token._replace(position=at) for token in tokenize(plain_characters(text))[:-1])


def _command(word: str, at: int) -> Iterator[Token]:
    name = re.split(r"[^A-Za-z]", word)[0]
    if name in _LATEX:
        yield Token("operator", _LATEX[name], at)
        yield from _spelled_out(word[len(name) :], at)
    elif name in GREEK or function_named(name):
        yield from _word(word, at, called=False)
    else:
        raise FormulaError("the LaTeX command \\{name} is not known here", at, name=name)


def _word(word: str, at: int, called: bool, columns: Sequence[str] = ()) -> Iterator[Token]:
    if word in _KEYWORDS:
        yield Token("operator", word, at)
    elif based := re.fullmatch(r"log_\{?([0-9]+)\}?(.*)", word, re.IGNORECASE):
        yield from _spelled_out(f"log _({based[1]}) {based[2]}", at)
    else:
        pieces = list(_split(re.sub(r"[_{}]", "", word), at, columns))
        if len(pieces) == 1:
            yield from pieces
        elif len(word) > 2 and difflib.get_close_matches(
            word.lower(), [c.lower() for c in columns if len(c) > 2], 1, 0.7
        ):
            raise _unknown_column(word, at, columns)
        elif _is_product(pieces, called):
            yield from pieces
        elif columns and not called:  # beside named columns, a weight may be `slope`
            yield Token("symbol", word, at)
        else:
            raise _unknown(word, at, called)


def _split(word: str, at: int, columns: Sequence[str]) -> Iterator[Token]:
    """Names written without a space between them, longest first: `xsin` is x sin."""
    index = 0
    while index < len(word):
        rest, position = word[index:], at + index
        name = next((n for n in _LONG_NAMES if _opens_with(rest, n)), rest[0])
        function = function_named(name)
        digits = "" if function else _SUBSCRIPT.match(rest, len(name))[0]  # type: ignore[index]
        if function:
            yield Token("function", function, position)
        elif name + digits in columns and not name.isdigit():
            yield Token("column", quote(name + digits), position)
        elif name.isdigit():
            yield Token("number", name + digits, position)
        else:
            yield Token("symbol", symbol_named(name + digits), position)
        index += len(name + digits)


def _opens_with(text: str, name: str) -> bool:
    return (text if name in GREEK else text.lower()).startswith(name)


def _is_product(pieces: list[Token], called: bool) -> bool:
    """Whether a word is likelier `axy` or `sinx` than a misspelling such as `sinn`."""
    symbols = [p.text for p in pieces if p.kind in ("symbol", "column")]
    others = [p.text for p in pieces if p.kind == "symbol" and p.text[0] not in "xywπ"]
    if pieces[-1].kind == "function":
        return len(others) <= 1
    if any(p.kind == "function" for p in pieces):
        return not called and len(others) <= 1 and pieces[-1].text not in others
    if called:
        return len(others) <= 1
    return len(symbols) == 2 or (len(others) <= 2 and symbols[-1] not in others)


def _unknown(word: str, at: int, called: bool) -> FormulaError:
    for guess in difflib.get_close_matches(word.lower(), [*FUNCTIONS, *SYNONYMS], 1, 0.65):
        return FormulaError(
            "unknown function “{name}”: did you mean {guess}?", at, name=word, guess=guess
        )
    if called:
        return FormulaError("unknown function “{name}”", at, name=word)
    return FormulaError(
        "unknown name “{name}”: a constant is one letter or a Greek name; write * between factors",
        at,
        name=word,
    )
