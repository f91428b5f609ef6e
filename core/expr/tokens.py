"""Cuts a formula into tokens, giving textbook, Python, Unicode and LaTeX spellings one form."""

import difflib
import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from functools import lru_cache
from typing import Literal, NamedTuple

from core.errors import FormulaError
from core.expr.vocabulary import (
    CALLED_ONLY,
    FUNCTIONS,
    GREEK,
    NUMBERS,
    SYNONYMS,
    function_named,
    symbol_named,
)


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
    ".**": "^",  # Python's 2.**x
    **{"**": "^", ".^": "^", ".*": "*", "./": "/", "≤": "<=", "≥": ">=", "≠": "!=", ":=": "="},
    **{
        "&&": "and",
        "∧": "and",
        "∨": "or",
        "~=": "!=",
        "∑": "sum",
        "∏": "prod",
        "⩽": "<=",
        "⩾": ">=",
    },
}
_LATEX = {
    **{"cdot": "*", "times": "*", "ast": "*", "div": "/", "lt": "<", "gt": ">"},
    **{"le": "<=", "leq": "<=", "ge": ">=", "geq": ">=", "ne": "!=", "neq": "!="},
    **dict.fromkeys(("frac", "dfrac", "tfrac"), "frac"),
    **dict.fromkeys(("vert", "lvert", "rvert", "mid"), "|"),
    **{"lfloor": "⌊", "rfloor": "⌋", "lceil": "⌈", "rceil": "⌉", "sqrt": "√"},
    **{
        "leqslant": "<=",
        "geqslant": ">=",
        "land": "and",
        "lor": "or",
        "sum": "sum",
        "prod": "prod",
    },
}
_KEYWORDS = ("and", "or", "not", "else")
_OF_VECTORS = ("sum", "mean", "norm", "dot", "prod")
_CASE_WORDS = {"for": "when", "when": "when", "otherwise": "else", "elsewhere": "else"}
_LETTER = r"[A-Za-zΑ-Ωα-ω]"
# What may follow a formula's last sign of punctuation.
_CLOSING = r"(?: [\s}.,;] | \\[,;:!\ )\]] | </math> | \\end\{\w+\*?\} | \bend\b | [#%].* )*+ \Z"
_TOKEN = re.compile(
    rf"""
      (?P<blank> [^\S\n]*+[;\n]\s*+end\b(?={_CLOSING})
        | \s+ | \\[,;:!\ ()\[\]] | \\(?=[{{}}]) | ~(?!=) (?=\s) | </?math[^<>]*>
        | \\(?:left|right|[bB]igg?[lr]?|q?quad|(?:display|text)style|limits)(?![a-zA-Z])
        | \\(?:begin|end)\{{(?:aligned|align|equation|split|gathered|displaymath)\*?\}}
        | (?:np|numpy|math|Math|torch|jnp|jax|sympy|sp|scipy|special|tf|F)\.
            (?:(?:nn|functional|numpy|special|linalg|math)\.)* (?=[A-Za-z])
        | return\b | \.\.\.(?=[ \t]*\r?\n) | \\(?=\r?\n)
        | \#.* | ;\s*%.* | [.,;](?={_CLOSING}) )
    | \\(?P<cases>begin|end)\{{d?cases\*?\}}
    | \\(?:operatorname|math(?:rm|it|cal|bf)|text(?:rm)?|mbox|boldsymbol|bm|vec)
        \s*\{{\s* \\?(?P<upright>{_LETTER}+[0-9]*) [\s,.]*\}} (?:_\{{?(?P<lowered>[0-9]+)\}}?)?
    | (?P<number> (?:[0-9]+(?:_[0-9]{{3}})*(?:\.(?![*/^]|\.\.)[0-9]*)?|\.[0-9]+)
        (?:[eE][-+]?[0-9]+)? )
    | (?:a_)?(?P<limit>min|max)\s*=(?!=) | (?P<none>None)(?=\s*[,)])
    | (?P<norm> (?:\\\||‖|\\[lr]?Vert) (?:_[12]|_\{{[12]\}})? )
    | (?P<called> {"|".join(CALLED_ONLY)} ) (?=\()
    | (?P<command>\\)? (?P<word> (?:{_LETTER}+(?:_?[0-9]+|_\{{[0-9]+\}})?)+ )
    | (?P<raised> [{_SUPERSCRIPTS}]+ )
    | (?P<fraction> [¼-¾⅐-⅞] )
    | (?P<operator> \.?\*\*|\.[*/^]|[<>=!:~]=|&&|\\\\ | [-+*/^()\[\]{{}}|,<>=≤≥⩽⩾≠&∧∨√∛⌊⌋⌈⌉_∑∏] )
    """,
    re.VERBOSE,
)
# As in w[0], w(1), R's w[[1]], and the columns w[:, 0] and w(:, 1).
_INDEX = re.compile(
    r"""\s* (?: \[\[([0-9]+)\]\]
    | \[ \s*(?:(?::|\.\.\.)?\s*,\s*)? (-?[0-9]{1,9}|[ijk]) \s*\]
    | \( \s*(?::\s*,\s*)? ([0-9]{1,9}|[ij]) \s*\) )""",
    re.VERBOSE,
)
_NAME = re.compile(r"[^\W\d]\w*", re.ASCII)
_OF_ROW = re.compile(r"(?:_i\b|_\{i\}|\[i\]|\^\{\(i\)\})?")  # x_i is the cell of the column x
_QUOTED = re.compile(r"""[`"“](?P<name>[^`"”]*)[`"”]""")
_SPECIAL = re.compile(r"(gamma|zeta|psi)(?=\()|(\\?Gamma|Γ|\\?Phi|Φ)(?=\s*(\\left)?\()")
_COMMENT = re.compile(r"%+(?P<words>(?: *[^\W\d_]+\b(?!\.\w|[(\[]))*+).*")
_SUBSCRIPT = re.compile(r"[0-9]*")
_LONG_NAMES = sorted({*FUNCTIONS, *SYNONYMS, *GREEK} - CALLED_ONLY.keys(), key=len, reverse=True)


def quote(column: str) -> str:
    """A column's name in the form that can be mistaken for nothing else."""
    return f"`{column}`"


def written(column: str) -> str:
    """A column's name, in quotes only where it could be misread."""
    is_plain = column.isidentifier() and not function_named(column) and column not in _KEYWORDS
    return column if is_plain else quote(column)


def plain_characters(text: str) -> str:
    """The text with one plain character for each look-alike, so positions stay the same."""
    return "".join(map(_plain, text))


@lru_cache(maxsize=1024)
def _plain(character: str) -> str:
    if character in _LOOKALIKES:
        return _LOOKALIKES[character]
    if character.isdecimal():
        return str(int(character))
    if unicodedata.category(character) == "Cf":  # direction marks that come with pasted text
        return " "
    folded = unicodedata.normalize("NFKC", character)
    return folded if len(folded) == 1 and character not in _SUPERSCRIPTS else character


def tokenize(
    text: str,
    position: int = 0,
    columns: Sequence[str] = (),
    declared: Set[str] = frozenset(),
    read_name: Callable[[str, int], tuple[Token, int] | None] | None = None,
) -> list[Token]:
    """Tokens of `plain_characters` text, from a position on. `declared` names are read whole.

    `read_name` gets the first look at each position, and may return a token and where it ends.
    """
    tokens: list[Token] = []
    spellings = {plain_characters(name).strip(): name for name in sorted(columns, key=len)[::-1]}
    while position < len(text):
        if read_name and (found := read_name(text, position)):
            token, position = found
            tokens.append(token)
            continue
        if named := _column(text, position, spellings):
            tokens.append(Token("column", quote(named[0]), position))
            position = named[1]
            continue
        if comment := _comment(text, position, {*declared, *spellings}):
            position = comment.end()
            continue
        match, whole = _TOKEN.match(text, position), _NAME.match(text, position)
        if whole and whole[0] in declared:
            match = whole
            tokens.append(Token("symbol", symbol_named(whole[0]), position))
        elif match is None or (match["operator"] == "_" and not _takes_subscript(tokens)):
            raise FormulaError(
                "“{character}” has no meaning in a formula", position, character=text[position]
            )
        else:
            tokens.extend(_read(match, columns))
        index = _INDEX.match(text, match.end())
        if index and _takes_index(tokens, position):
            number = next(filter(None, index.groups()))
            tokens[-1] = tokens[-1]._replace(text=symbol_named(f"{tokens[-1].text}[{number}]"))
            match = index
        position = match.end()
    return [*tokens, Token("end", "", len(text.rstrip()))]


def _comment(text: str, at: int, names: Set[str]) -> re.Match[str] | None:
    """A % begins MATLAB's comment if prose follows it. Otherwise it may be Python's remainder."""
    comment = _COMMENT.match(text, at)
    if comment is None or text[at - 1 : at].strip():
        return None
    known = {*names, *GREEK, *_KEYWORDS}
    words = [word for word in comment["words"].split() if len(word) > 2 and word not in known]
    return comment if ".^" in text[:at] or not all(map(function_named, words)) else None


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
            end = _OF_ROW.match(text, at + len(spelling)).end()  # type: ignore[union-attr]
            after = text[end:]
            goes_on = after[:1] not in _SUPERSCRIPTS and re.match(r"\w\w", text[end - 1] + after)
            indexed = spelling.isascii() and spelling.isalpha() and _INDEX.match(after)
            if not (goes_on or indexed or (function_named(spelling) and after.startswith("("))):
                return name, end
    word = re.match(r"[^\W\d]+", text[at:])
    if word and not _TOKEN.match(text, at):
        raise _unknown_column(word[0], at, list(spellings.values()))
    return None


def _unknown_column(name: str, at: int, columns: Sequence[str]) -> FormulaError:
    nearest = difflib.get_close_matches(name, columns, 8, 0)
    return FormulaError(
        "the table has no column “{name}”: it has {names}", at, name=name, names=", ".join(nearest)
    )


def _takes_subscript(tokens: list[Token]) -> bool:
    return bool(tokens) and (
        tokens[-1].kind == "symbol" or tokens[-1].text in ("log", "sum", "prod")
    )


def _takes_index(tokens: list[Token], since: int) -> bool:
    """Whether a name was just read that is neither a number, nor numbered, nor a log's base."""
    if not tokens or tokens[-1].kind != "symbol" or tokens[-1].position < since:
        return False
    name, is_base = tokens[-1].text, len(tokens) > 1 and tokens[-2].text == "_"
    return name[-1].isalpha() and name not in NUMBERS and not is_base


def _read(match: re.Match[str], columns: Sequence[str]) -> Iterator[Token]:
    at, text = match.start(), match[0]
    if match["number"]:
        yield Token("number", text.replace("_", ""), at)
    elif match["operator"]:
        yield Token("operator", _OPERATORS.get(text, text), at)
    elif match["limit"] or match["none"]:
        yield Token("operator", match["none"] or f"{match['limit']}=", at)
    elif match["norm"]:  # of one number, it is the absolute value
        yield Token("operator", "|", at)
    elif match["cases"]:
        yield Token("operator", f"\\{match['cases']}{{cases}}", at)
    elif match["called"]:
        yield Token("function", CALLED_ONLY[text], at)
    elif match["raised"]:
        yield from _spelled_out(f"^({unicodedata.normalize('NFKC', text)})", at)
    elif match["fraction"]:
        yield from _spelled_out(f"({unicodedata.normalize('NFKC', text)})", at)
    elif match["command"]:
        yield from _command(match["word"], at)
    elif match["upright"] in _CASE_WORDS:
        yield Token("operator", _CASE_WORDS[match["upright"]], at)
    elif word := match["word"] or match["upright"]:
        called = match.string[match.end() :].lstrip().startswith("(")
        indexed = bool(_INDEX.match(match.string, match.end()))
        yield from _word(word + (match["lowered"] or ""), at, called, columns, indexed)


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


def _word(
    word: str, at: int, called: bool, columns: Sequence[str] = (), indexed: bool = False
) -> Iterator[Token]:
    if word in _KEYWORDS:
        yield Token("operator", word, at)
    elif based := re.fullmatch(r"log_\{?([0-9]+)\}?(.*)", word, re.IGNORECASE):
        yield from _spelled_out(f"log _({based[1]}) {based[2]}", at)
    elif called and word in _OF_VECTORS:
        raise whole_vector(word, at, bool(columns))
    else:
        pieces = list(_split(re.sub(r"[_{}]", "", word), at, columns))
        if indexed and pieces[-1].kind == "column":
            pieces[-1] = Token("symbol", pieces[-1].text.strip("`"), pieces[-1].position)
        if len(pieces) == 1:
            yield from pieces
        elif indexed and _is_one_name(word, pieces, called):
            yield Token("symbol", word, at)
        elif len(word) > 2 and difflib.get_close_matches(
            word.lower(), [c.lower() for c in columns if len(c) > 2], 1, 0.7
        ):
            raise _unknown_column(word, at, columns)
        elif _is_product(pieces, called, has_z=not columns):
            yield from pieces
        elif columns and not called:  # beside named columns, a weight may be `slope`
            yield Token("symbol", word, at)
        else:
            raise _unknown(word, at, called)


def whole_vector(name: str, at: int, has_table: bool) -> FormulaError:
    if has_table:
        return FormulaError(
            "type the loss of one row, without {name}: the mean over the rows is taken for you",
            at,
            name=name,
        )
    return FormulaError(
        "{name} works on whole vectors: write out each weight, as in x[0]^2 + x[1]^2", at, name=name
    )


def special_function(text: str, token: Token) -> re.Match[str] | None:
    """The name of one such as gamma(x), which would pass for a constant times a bracket."""
    return _SPECIAL.match(text, token.position) if token.kind == "symbol" else None


def _is_one_name(word: str, pieces: list[Token], called: bool) -> bool:
    """Whether a word before an index is likelier `params` than `πx`, `xsin` or `sinn`."""
    last = pieces[-1]
    if _is_product(pieces, called) and (last.kind == "function" or last.text in (*"xwθ", *NUMBERS)):
        return False
    misspelt = called and difflib.get_close_matches(word.lower(), FUNCTIONS, 1, 0.75)
    return word.isalpha() and not misspelt


def _split(word: str, at: int, columns: Sequence[str]) -> Iterator[Token]:
    """Names written without a space between them, longest first: `xsin` is x sin."""
    index = 0
    while index < len(word):
        rest, position = word[index:], at + index
        name = _first_name(rest)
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


@lru_cache(maxsize=256)
def _first_name(word: str) -> str:
    lower = word.lower()
    return next((n for n in _LONG_NAMES if (word if n in GREEK else lower).startswith(n)), word[0])


def _is_product(pieces: list[Token], called: bool, has_z: bool = False) -> bool:
    """Whether a word is likelier `axy` or `sinx` than a misspelling such as `sinn`."""
    usual = "xyzwπ" if has_z else "xywπ"
    symbols = [p.text for p in pieces if p.kind in ("symbol", "column")]
    others = [p.text for p in pieces if p.kind == "symbol" and p.text[0] not in usual]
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
