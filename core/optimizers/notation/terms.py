"""Takes a rule's move apart into the terms that the anatomy of a step shows.

The move is multiplied out as one would by hand. What that leaves out, such as a division that
differs from weight to weight, becomes one last term.
"""

from functools import reduce
from typing import NamedTuple

from core.expr.grammar import Syntax
from core.expr.graph import ZERO, Node
from core.expr.latex import factor_latex, to_latex
from core.expr.vocabulary import as_number
from core.optimizers.notation.template import Template, W, setting_variable
from core.optimizers.notation.typesetting import with_symbols
from core.optimizers.rule import Term

MOST_PIECES = 8


class _Factor(NamedTuple):
    syntax: Syntax
    node: Node
    divides: bool


class _Updated(NamedTuple):
    """The memory that a piece is a part of, and the piece's sign and number of factors in it."""

    name: str
    value: Node
    sign: int
    factors: int


class _Piece(NamedTuple):
    """A sign, times some factors that all weights share, times a vector."""

    kind: str  # gradient, carried, correction, step, or w
    vector: Node
    latex: str
    sign: int = 1
    factors: tuple[_Factor, ...] = ()
    is_scaled: bool = False  # whether the rule then changes it weight by weight
    within: "_Updated | None" = None

    @property
    def node(self) -> Node:
        value = self.vector
        for factor in self.factors:
            value = value / factor.node if factor.divides else factor.node * value
        return value if self.sign > 0 else -value


def terms_of(template: Template) -> dict[str, tuple[Node, Term | None]]:
    """They add up to the move. `scaling` has no written form."""
    pieces = _with_correction(template, _Expansion(template).of_iterate())
    is_scaled = any(piece.is_scaled for piece in pieces)
    is_reshaped = any(piece.is_scaled and piece.kind == "w" for piece in pieces)
    lone = next((p for p in pieces if p.kind == "w" and p.sign > 0 and not p.factors), None)
    pieces = [p for p in pieces if p is not lone] if lone else [*pieces, _Piece("w", W, "w", -1)]
    remembers_a_point = any(kept.initial is W for kept in template.memory.values())
    groups: dict[str, list[_Piece]] = {}
    for piece in pieces:
        kind = piece.kind if piece.kind != "w" else "carried" if remembers_a_point else "decay"
        groups.setdefault(kind, []).append(piece)
    terms: dict[str, tuple[Node, Term | None]] = {
        kind: (_total(group), _written(template, group)) for kind, group in groups.items()
    }
    if is_scaled:
        rest = template.iterate - W - _total(pieces)
        name = "rest" if is_reshaped or not groups.keys() & {"gradient", "carried"} else "scaling"
        terms[name] = rest, Term(1, (), r"\mathrm{rest}") if name == "rest" else None
    return terms


def _total(pieces: list[_Piece]) -> Node:
    return reduce(Node.__add__, (piece.node for piece in pieces), ZERO)


def _with_correction(template: Template, pieces: list[_Piece]) -> list[_Piece]:
    """Beside a whole gradient step, updated momentum is the old one and Nesterov's correction."""
    direct = [piece for piece in pieces if piece.kind == "gradient" and not piece.within]
    uses = {
        (
            p.within.name,
            p.within.value,
            p.sign * p.within.sign,
            p.factors[: -p.within.factors or None],
        )
        for p in pieces
        if p.within
    }
    if len(direct) != 1 or len(uses) != 1 or any(piece.is_scaled for piece in pieces):
        return pieces
    ((name, value, sign, factors),) = uses
    if any(factor.syntax.form != "symbol" for factor in (*direct[0].factors, *factors)):
        return pieces
    old, latex = template.memory[name].before, _latex(Syntax("symbol", 0, name))
    return [
        *(piece for piece in pieces if not piece.within),
        _Piece("carried", old, latex, sign, factors),
        _Piece("correction", value - old, f"Δ{latex}", sign, factors),
    ]


def _latex(tree: Syntax) -> str:
    return factor_latex(with_symbols(tree))


def _written(template: Template, group: list[_Piece]) -> Term:
    """With the hyperparameters that all its pieces share in front."""
    shared = [
        key
        for key in (factor.syntax.text for factor in group[0].factors)
        if key in template.keys and all(_times(piece, key) == 1 for piece in group)
    ]
    sign, text = group[0].sign, ""
    for piece in group:
        own = [f for f in piece.factors if f.divides or f.syntax.text not in shared]
        above, below = (
            [f.syntax for f in own if f.divides == divides] for divides in (False, True)
        )
        product = r"\,".join([*map(_latex, above), piece.latex])
        divisor = (
            to_latex(with_symbols(below[0])) if len(below) == 1 else " ".join(map(_latex, below))
        )
        text += " - " if piece.sign != sign else " + " if text else ""
        text += rf"\frac{{{product}}}{{{divisor}}}" if below else product
    return Term(sign, tuple(shared), f"({text})" if len(group) > 1 else text)


def _times(piece: _Piece, key: str) -> int:
    return sum(f.node is setting_variable(key) and not f.divides for f in piece.factors)


class _Expansion:
    def __init__(self, template: Template) -> None:
        self.template = template
        self.known: dict[str, list[_Piece]] = {}

    def node(self, tree: Syntax) -> Node:
        return as_number(self.template.nodes[id(tree)])

    def of_iterate(self) -> list[_Piece]:
        for name, _, value, is_start in self.template.statements:
            if is_start or name == "g":  # a changed g, as by weight decay, is still the gradient
                continue
            pieces, node = self.expand(value), self.node(value)
            if len(pieces) > MOST_PIECES:
                pieces = [_Piece("step", node, _latex(Syntax("symbol", 0, name)))]
            if name in self.template.memory:
                pieces = [
                    p._replace(within=_Updated(name, node, p.sign, len(p.factors))) for p in pieces
                ]
            self.known[name] = pieces
        return self.known["w"]

    def expand(self, tree: Syntax) -> list[_Piece]:
        joint = tree.operators[0].text if tree.operators else ""
        if self.node(tree).uniform:
            return [self.whole(tree, "step")]
        if tree.form == "symbol":
            kind = {"w": "w", "g": "gradient"}.get(tree.text, "carried")
            return self.known.get(tree.text) or [self.whole(tree, kind)]
        if tree.form == "negative":
            return _negated(self.expand(tree.parts[0]))
        if joint in ("+", "-"):
            pieces = list(self.expand(tree.parts[0]))
            for operator, part in zip(tree.operators, tree.parts[1:], strict=True):
                pieces += self.expand(part) if operator.text == "+" else _negated(self.expand(part))
            return pieces
        if joint in ("*", "/"):
            return self.product(tree)
        if tree.form == "call" and tree.text == "grad":
            return [self.whole(tree, "gradient")]
        if tree.form == "call" and tree.text in ("sign", "clip", "tanh", "max", "min", "if"):
            parts = tree.parts[:0:-1] if tree.text == "if" else tree.parts
            first = next((part for part in parts if not self.node(part).uniform), parts[0])
            return [piece._replace(is_scaled=True) for piece in self.expand(first)]
        return [self.whole(tree, "step")]

    def whole(self, tree: Syntax, kind: str) -> _Piece:
        return _Piece(kind, self.node(tree), _latex(tree))

    def factors(self, tree: Syntax, divides: bool = False) -> list[_Factor]:
        if not (tree.operators and tree.operators[0].text in ("*", "/")):
            return [_Factor(tree, self.node(tree), divides)]
        signs = (False, *(operator.text == "/" for operator in tree.operators))
        pairs = zip(tree.parts, signs, strict=True)
        return [factor for part, sign in pairs for factor in self.factors(part, sign != divides)]

    def product(self, tree: Syntax) -> list[_Piece]:
        factors = self.factors(tree)
        shared = tuple(factor for factor in factors if factor.node.uniform)
        vectors = [factor for factor in factors if not factor.node.uniform]
        candidates = [self.expand(factor.syntax) for factor in vectors if not factor.divides]
        pieces = min(candidates, key=lambda each: any(p.kind == "step" for p in each), default=None)
        if pieces is None:
            return [self.whole(tree, "step")]
        return [
            piece._replace(
                factors=shared + piece.factors, is_scaled=piece.is_scaled or len(vectors) > 1
            )
            for piece in pieces
        ]


def _negated(pieces: list[_Piece]) -> list[_Piece]:
    return [piece._replace(sign=-piece.sign) for piece in pieces]
