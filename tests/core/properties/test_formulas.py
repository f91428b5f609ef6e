from contextlib import suppress

import mpmath
import numpy as np
import sympy as sp
from hypothesis import assume, given
from hypothesis import strategies as st

from core.analysis.defaults import completed, framed
from core.analysis.outcome import outcome_of
from core.analysis.runs.judging import trace_path
from core.analysis.terrain.loss_axis import fit_loss_axis
from core.analysis.terrain.sample import Sampler
from core.analysis.terrain.surfaces import contours_of
from core.cancel import CancelToken
from core.engines.choice import Engines
from core.errors import FormulaError
from core.expr.formula import read_formula
from core.expr.latex import to_latex
from core.expr.plain_text import plain_text
from core.expr.vocabulary import FUNCTIONS
from core.objectives.landscape import Landscape, Loss
from core.optimizers import RULES
from core.scene.model import Run, Scene
from tests.core.properties.budget import examples
from tests.core.properties.formulas import (
    POLYNOMIAL,
    X,
    Y,
    loss_of,
    subtrees,
    sympy_of,
    trees,
)
from tests.support import sampler_of

# Irrational offsets keep a point off the kinks and ties, where SymPy has no slope.
POINTS = st.tuples(
    *(st.integers(-30, 30).map(lambda n, c=c: n / 11 + c) for c in (2**-4.5, 3**-3.3))
)


def sampler(tree, engine="numpy"):
    try:
        return sampler_of(loss_of(tree), engine)
    except FormulaError:  # a constant part such as acos(2)
        return assume(False)


def exact(expressions, point):
    """To 40 digits, where all are real and of a size that loses few digits in float64."""
    try:
        with mpmath.workdps(40):
            values = sp.lambdify((X, Y), expressions, "mpmath")(*map(mpmath.mpf, point))
    except (ZeroDivisionError, ValueError, KeyError, NameError, AttributeError):
        assume(False)
    assume(all(mpmath.im(value) == 0 and abs(value) < 1e4 for value in values))
    return np.array([float(mpmath.re(value)) for value in values])


@examples(150)
@given(trees(), POINTS)
def test_value_gradient_and_curvature_agree_with_sympy(tree, point):
    ours, at = sampler(tree), np.array(point)
    for part in subtrees(tree):  # x − x and x/x are edges of domains, where conventions differ
        (value,) = exact([sympy_of(part)], point)
        assume(abs(value) > 1e-4 and abs(abs(value) - 1) > 1e-4)
    f = sympy_of(tree)
    gradient = [f.diff(X), f.diff(Y)]
    expected = exact([f, *gradient, *(g.diff(w) for g in gradient for w in (X, Y))], point)
    np.testing.assert_allclose([ours.value(at), *ours.gradient(at)], expected[:3], 1e-7, 1e-7)
    values, vectors = ours.curvatures(at)
    np.testing.assert_allclose((vectors * values @ vectors.T).ravel(), expected[3:], 1e-6, 1e-6)


@examples(60)
@given(trees(), st.lists(POINTS, min_size=2, max_size=9))
def test_the_engines_agree_on_values_and_slopes(tree, points):
    reference, native, points = sampler(tree), sampler(tree, "native"), np.array(points)
    for quantity in (Sampler.value, Sampler.gradient):
        expected, *nudged = (quantity(reference, points * (1 + n * 1e-13)) for n in (0, 1, -1))
        found = quantity(native, points)
        # Where the last digits of the point matter, so do those of exp and sin.
        steady = np.isclose(nudged, expected, 1e-9, 1e-9, equal_nan=True).all(0)
        np.testing.assert_allclose(found[steady], expected[steady], 1e-8, 1e-8)


@examples(25)
@given(
    trees(
        ("({})^(2)", "({})^(-1)", "abs({})", "relu({})", "sqrt({})"), (*POLYNOMIAL, "max({}, {})")
    ),
    POINTS,
    st.sampled_from(["gd", "momentum", "heavy-ball", "nesterov", "rmsprop", "lion", "qhm"]),
    st.sampled_from([0.0, 0.01, 0.3, 2.0, 1e6]),
)
def test_the_engines_agree_bit_for_bit_on_runs_of_plain_arithmetic(tree, start, rule, step_size):
    sampler(tree)
    scene = completed(Scene(loss_of(tree), {}, start, 70, runs=(Run(rule, {"lr": step_size}),)))
    a, b = (trace_path(scene, scene.runs[0], Engines(name)) for name in ("numpy", "native"))
    assert (a.verdict, a.reached, a.period) == (b.verdict, b.reached, b.period)
    np.testing.assert_array_equal(a.weights, b.weights)


@examples(15)
@given(trees(), st.sampled_from(["1", "1e300", "1e-300"]), st.sampled_from(list(RULES)))
def test_any_formula_gets_a_view_a_run_and_axes(tree, scale, rule):
    sampler(tree)
    text = loss_of(tree).replace("=", f"= {scale} * (") + ")"
    with suppress(FormulaError):
        scene = framed(completed(Scene(text, steps=40, runs=(Run(rule),))))
        region = scene.view.region
        assert all(low < at < high for (low, high), at in zip(region, scene.start, strict=True))
        outcome = outcome_of(scene, "numpy", CancelToken())
        (contours,) = contours_of(Sampler(scene.landscape), region, region, (20, 20))
        assert all(np.isfinite(line).all() for line in contours.lines)
        assert fit_loss_axis([outcome.paths[0].losses], [], outcome.lowest).ticks(8)


PIECES = [
    *'xyxyw12 0.,+-*/^()()[]{}|_=<>!&$`"\\²⁻½√∛⌊⌋πθ٣eE\n\0:',
    *FUNCTIONS,
    *(" if ", " else ", " and ", " not ", "lambda ", "f(x, y) =", "w[0]", "np.", "log_", "**"),
    *(r"\frac", r"\sqrt", r"\left", r"\right", r"\mathrm", "^-1", "1e308", "1e-320", "age"),
    *(r"\sum_{i=1}^n", "x_i", "p(2)", r"\begin{cases}", r"\end{cases}", r"\\", "@(x)", "σ(", ";"),
    *("function(x)", "def f(x, a=1):", r"{\displaystyle ", r"\text{for }", "#"),
]
TYPED = st.lists(st.sampled_from(PIECES), max_size=10).map("".join) | st.text(max_size=8)


@st.composite
def mistyped(draw):
    text = loss_of(draw(trees()))
    first = draw(st.integers(0, len(text)))
    return text[:first] + draw(TYPED)[:6] + text[first + draw(st.integers(0, 3)) :]


@examples(600)
@given(TYPED | mistyped(), st.sampled_from([(), (), ("x", "age", "a b", "2", "", "max")]))
def test_any_text_is_a_formula_or_gets_a_message_with_a_position(text, columns):
    try:
        formula = read_formula(text, columns)
    except FormulaError as error:
        assert 0 <= error.position <= len(text)
        return
    assert to_latex(formula.syntax)
    if not columns:
        assert read_formula(plain_text(formula), (), set(formula.constants)).graph is formula.graph
        landscape = Landscape(Loss(formula), (0.7,) * len(formula.constants))
        point = np.full(len(formula.weights), 0.3)
        assert Sampler(landscape).curvatures(point)[0].shape == point.shape
