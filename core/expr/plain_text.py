"""Writes a formula as it was understood, with every product and bracket spelled out."""

from contextlib import suppress

from core.errors import FormulaError
from core.expr.formula import Formula, read_formula
from core.expr.grammar import Syntax
from core.expr.tokens import written

_LOGIC, _COMPARISON, _SUM, _PRODUCT, _POWER, _ATOM = range(6)
_BINDINGS = {"or": _LOGIC, "and": _LOGIC, "+": _SUM, "-": _SUM, "*": _PRODUCT, "/": _PRODUCT}


def plain_text(formula: Formula) -> str:
    """With a heading only where the names alone would not say which are the weights."""
    text = _write(formula.syntax)[0]
    with suppress(FormulaError):
        if read_formula(text, formula.columns, set(formula.constants)).weights == formula.weights:
            return text
    return f"f({', '.join(formula.weights)}) = {text}"


def _inside(tree: Syntax, binding: int) -> str:
    text, own = _write(tree)
    return text if own >= binding else f"({text})"


def _write(tree: Syntax) -> tuple[str, int]:
    """The text, and how tightly it binds."""
    match tree.form:
        case "number" | "symbol":
            return tree.text, _ATOM
        case "column":
            return written(tree.text[1:-1]), _ATOM
        case "undefined":
            return r"\begin{cases}\end{cases}", _ATOM
        case "negative":
            return "-" + _inside(tree.parts[0], _POWER), _PRODUCT
        case "not":
            return "not " + _inside(tree.parts[0], _ATOM), _LOGIC
        case "power":
            return "^".join(_inside(part, _ATOM) for part in tree.parts), _POWER
        case "call":
            return f"{tree.text}({', '.join(_write(part)[0] for part in tree.parts)})", _ATOM
    binding = _BINDINGS.get(tree.operators[0].text, _COMPARISON)
    gap = "" if binding == _PRODUCT else " "
    text = _inside(tree.parts[0], binding + (binding < _SUM))
    for operator, part in zip(tree.operators, tree.parts[1:], strict=True):
        text += f"{gap}{operator.text}{gap}{_inside(part, binding + 1)}"
    return text, binding
