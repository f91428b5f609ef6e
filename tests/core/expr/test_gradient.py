"""On a table, the slopes share the work of each weighted sum. SymPy differentiates them plainly."""

import numpy as np
import pytest
import sympy

from core.analysis.terrain.sample import Sampler
from core.data.source import Generated
from core.expr.graph import ordered
from core.objectives.landscape import landscape_of

DATA = Generated("neuron", 23, 0.3, 2)


@pytest.mark.parametrize(
    "text",
    [
        "(tanh(a*x + b) - y)**2/2",
        "log(1 + exp(a*x + b)) - y*(a*x + b) + a**2/7",
        "cosh((a*x - b*y)/3 - c)*sin(a)",
        "(c*tanh(a*x + b) + d*tanh(b*x - a) - y)**2",
        "exp(a*x + b*sin(x))/(2 + (a*x*y)**2)",
    ],
)
def test_slopes_and_curvatures_on_a_table(text):
    landscape = landscape_of(text, {}, DATA)
    weights = sympy.symbols(landscape.weights)
    point, loss = np.linspace(0.3, -0.5, len(weights)), sympy.sympify(text)

    def mean(formula):
        of_rows = sympy.lambdify([*weights, *sympy.symbols("x y")], formula)
        return np.mean(of_rows(*point, DATA.values("x"), DATA.values("y")))

    slopes = [mean(loss.diff(w)) for w in weights]
    curvatures = [[mean(loss.diff(u, w)) for w in weights] for u in weights]
    np.testing.assert_allclose(Sampler(landscape).gradient(point), slopes, rtol=1e-12)
    np.testing.assert_allclose(Sampler(landscape).hessian(point), curvatures, rtol=1e-12)


def test_a_sum_in_a_branch_that_is_not_taken_leaks_no_nan():
    landscape = landscape_of("if(x > 0, (a log(x) + b - y)^2, 0)", {}, DATA)
    x, y = (DATA.values(name)[DATA.values("x") > 0] for name in "xy")
    errors = 2 * (np.log(x) + 2 - y) / DATA.rows
    expected = [(errors * np.log(x)).sum(), errors.sum()]
    np.testing.assert_allclose(Sampler(landscape).gradient(np.array([1.0, 2])), expected, 1e-13)


def test_what_one_more_weight_costs_does_not_depend_on_the_rest_of_the_formula():
    def extra_nodes(template):
        losses = (template.format(total) for total in ("a x + b", "a x + b + c y"))
        two, three = (ordered(landscape_of(text, {}, DATA).loss.graphs.slopes) for text in losses)
        return len(three) - len(two)

    assert extra_nodes("sin(tanh(sin({})))^3") == extra_nodes("({})^3")
