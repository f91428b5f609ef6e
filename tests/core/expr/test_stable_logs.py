"""The log of a sigmoid, and of one minus it, however it is spelled."""

import mpmath
import numpy as np
import pytest

from tests.support import sampler_of

SIGMOIDS = [
    "sigmoid(x)",
    "1/(1 + exp(-x))",
    "1.0/(e^-x + 1.0)",
    "exp(x)/(1 + exp(x))",
    "(1 + e^(-x))^-1",
    "1 - 1/(1 + exp(x))",
    "(1 + tanh(x/2))/2",
    "0.5 + 0.5tanh(0.5x)",
    "exp(x/2)/(exp(-x/2) + exp(x/2))",
]
LOGS = {
    **{f"log({s})": 1 for s in SIGMOIDS},
    **{f"ln(1 - ({s}))": -1 for s in SIGMOIDS},
    "log(-sigmoid(x) + 1)": -1,
    "log1p(-sigmoid(x))": -1,
    "-log1p(exp(-x))": 1,
    "log2(sigmoid(x)) log(2)": 1,
    "log(sigmoid(x)^2 (1 - sigmoid(x))^0)/2": 1,
    "log(if(x > 1e9, 1 - sigmoid(x), sigmoid(x)))": 1,
}


@pytest.mark.parametrize("engine", ["numpy", "native"])
@pytest.mark.parametrize(("typed", "sign"), LOGS.items())
def test_value_and_slope_hold_where_the_sigmoid_saturates(typed, sign, engine):
    points = np.array([[-2000], [-50], [-0.3], [0], [50], [2000]], float)
    sampler = sampler_of(typed, engine)
    with mpmath.workdps(60):
        tails = [mpmath.exp(-sign * mpmath.mpf(x)) for x in points[:, 0]]
        values = [float(-mpmath.log1p(tail)) for tail in tails]
        slopes = [float(sign * tail / (1 + tail)) for tail in tails]
    np.testing.assert_allclose(sampler.value(points), values, rtol=1e-13)
    np.testing.assert_allclose(sampler.gradient(points)[:, 0], slopes, rtol=1e-13)


def test_the_log_of_a_sum_of_exponentials_does_not_overflow():
    sampler = sampler_of("log(exp(x) + exp(y) + 2)")
    assert sampler.value(np.array([1000.0, 1000.0])) == pytest.approx(1000 + np.log(2))
    assert sampler.gradient(np.array([1000.0, 1000.0])) == pytest.approx([0.5, 0.5])


@pytest.mark.parametrize(
    ("typed", "exact"),
    [
        ("log(cosh(x))", lambda x: mpmath.log(mpmath.cosh(x))),
        ("log(1 + 10^x)", lambda x: mpmath.log(1 + 10**x)),
        ("log1p(2^-x)", lambda x: mpmath.log1p(2**-x)),
    ],
)
def test_nor_does_the_log_of_cosh_or_of_a_power(typed, exact):
    sampler = sampler_of(typed)
    for x in (-800.0, -0.3, 0.0, 2.0, 800.0):
        with mpmath.workdps(60):
            expected = float(exact(mpmath.mpf(x))), float(mpmath.diff(exact, x))
        found = sampler.value(np.array([x])), sampler.gradient(np.array([x]))[0]
        assert found == pytest.approx(expected, rel=1e-13, abs=1e-16)


def test_a_log_that_can_leave_its_domain_still_does():
    assert np.isnan(sampler_of("log(sigmoid(x) - 0.5)").value(np.array([-1.0])))
