"""Random formulas, each as it is typed and as SymPy has it."""

import sympy as sp
from hypothesis import strategies as st

X, Y = sp.symbols("x y", real=True)


def _choose(test, a, b):
    return sp.Piecewise((a, test), (b, True), evaluate=False)


UNARY = {
    **{
        f"{name}({{}})": getattr(sp, name)
        for stem in ("sin", "cos", "tan", "sec", "csc", "cot", "sinh", "cosh", "tanh")
        for name in (stem, f"a{stem}")
    },
    **{f"{name}({{}})": getattr(sp, name) for name in ("exp", "log", "sqrt", "sech", "coth")},
    "-({})": lambda u: -u,
    "abs({})": lambda u: sp.sqrt(u * u, evaluate=False),
    "relu({})": lambda u: (u + sp.sqrt(u * u, evaluate=False)) / 2,
    "cbrt({})": lambda u: u * sp.Pow(u * u, sp.Rational(-1, 3), evaluate=False),
    "sigmoid({})": lambda u: 1 / (1 + sp.exp(-u)),
    "softplus({})": lambda u: sp.log(1 + sp.exp(u)),
    "log(1 + exp({}))": lambda u: sp.log(1 + sp.exp(u)),
    "log1p({})": lambda u: sp.log(1 + u),
    "log10({})": lambda u: sp.log(u) / sp.log(10),
    **{f"({{}})^({n})": lambda u, n=n: u ** sp.Rational(n) for n in (2, 3, 7, -1, -2, 1.5, -0.25)},
}
BINARY = {
    "({}) + ({})": lambda a, b: a + b,
    "({}) - ({})": lambda a, b: a - b,
    "({})({})": lambda a, b: a * b,
    "({})/({})": lambda a, b: a / b,
    "({})^({})": lambda a, b: sp.exp(b * sp.log(a), evaluate=False),
    "atan2({}, {})": lambda a, b: sp.atan2(a, b, evaluate=False),
    "hypot({}, {})": lambda a, b: sp.sqrt(a * a + b * b, evaluate=False),
    "max({}, {})": lambda a, b: (a + b + sp.sqrt((a - b) ** 2, evaluate=False)) / 2,
    "min({}, {})": lambda a, b: (a + b - sp.sqrt((a - b) ** 2, evaluate=False)) / 2,
    "if(x < y, {}, {})": lambda a, b: _choose(X < Y, a, b),
}
POLYNOMIAL = ("({}) + ({})", "({}) - ({})", "({})({})")
_LEAVES = st.sampled_from(["x", "y", "x", "y", "2", "0.5", "3", "1.25"])


def trees(unary=tuple(UNARY), binary=tuple(BINARY)):
    """As (template, argument, ...), down to the leaves' texts."""
    return st.recursive(
        _LEAVES,
        lambda inner: (
            st.tuples(st.sampled_from(unary), inner)
            | st.tuples(st.sampled_from(binary), inner, inner)
        ),
        max_leaves=6,
    )


def text_of(tree):
    return tree if isinstance(tree, str) else tree[0].format(*map(text_of, tree[1:]))


def loss_of(tree):
    return f"f(x, y) = {text_of(tree)} + 0x"


def sympy_of(tree):
    if isinstance(tree, str):
        return {"x": X, "y": Y}.get(tree) or sp.Rational(tree)
    return (UNARY | BINARY)[tree[0]](*map(sympy_of, tree[1:]))


def subtrees(tree):
    """Arguments first."""
    for argument in () if isinstance(tree, str) else tree[1:]:
        yield from subtrees(argument)
    yield tree
