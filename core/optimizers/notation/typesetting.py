"""A rule's lines as LaTeX."""

from core.expr.grammar import Syntax, leaves
from core.expr.latex import symbol_latex, to_latex
from core.optimizers.notation.statements import Statement, symbol_of
from core.optimizers.notation.template import Template

LONGEST_ROW = 90  # characters of LaTeX that fit one line of a card


def with_symbols(tree: Syntax) -> Syntax:
    if tree.form == "symbol":
        return tree._replace(text=symbol_of(tree.text))
    parts, operators = tuple(map(with_symbols, tree.parts)), tree.operators
    is_product = len(parts) > 2 and all(operator.text == "*" for operator in operators[-2:])
    if is_product and operators and parts[-1].form == "symbol" and parts[-1][2:] == parts[-2][2:]:
        # (1 − β) g g rounds as PyTorch does, but reads better with g².
        square = Syntax("power", tree.position, parts=(parts[-1], Syntax("number", 0, "2")))
        parts, operators = (*parts[:-2], square), operators[:-1]
    return tree._replace(parts=parts, operators=operators)


def lines_of(statements: list[Statement]) -> list[str]:
    return [
        (r"\text{start}\;" if is_start else "")
        + symbol_latex(symbol_of(name))
        + (" = " if is_start else r" \leftarrow ")
        + to_latex(with_symbols(value))
        for name, _, value, is_start in statements
    ]


def summary_of(template: Template) -> str:
    """For a card: a few rows, without the lines that only keep count, as of Adam's bias."""
    steps = [statement for statement in template.statements if not statement.is_start]
    shown = [
        step for step in steps if step.name == "w" or not template.nodes[id(step.value)].uniform
    ]
    read = {leaf.text for step in shown for leaf in leaves(step.value)} - template.memory.keys()
    rows: list[str] = []
    for line in lines_of([step for step in steps if step in shown or step.name in read]):
        if rows and len(rows[-1]) + len(line) <= LONGEST_ROW:
            rows[-1] += rf", \quad {line}"
        else:
            rows.append(line)
    return "\n".join(rows)
