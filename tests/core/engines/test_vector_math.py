import mpmath
import numpy as np
import pytest

from core.engines.native.vector_math import VECTOR_FUNCTIONS
from tests.support import sampler_of

RANDOM = np.random.default_rng(1)
SIZES = np.concatenate(
    [
        10 ** RANDOM.uniform(-323, 308, 600),
        10 ** RANDOM.uniform(-3, 14, 600),
        RANDOM.uniform(0, 4, 600),
        RANDOM.uniform(700, 746, 200),
        1 + RANDOM.normal(0, 1e-5, 100),
        np.arange(1, 200) * np.pi / 2,
    ]
)
SPECIALS = np.array([0, -0.0, 1, -1, np.inf, -np.inf, np.nan, 5e-324, 1.797e308, -1.797e308])


def native(name, x):
    return sampler_of(f"{name}(x)", "native").value(x[:, None])


@pytest.mark.parametrize("name", VECTOR_FUNCTIONS)
def test_within_four_ulps_of_mpmath(name):
    x = np.concatenate([SIZES, -SIZES])
    x = x[{"log": x > 0, "log1p": x > -1, "exp": (x < 709.7) & (x > -1e4)}.get(name, x == x)]
    with mpmath.workprec(120):
        exact = np.array([float(getattr(mpmath, name)(value)) for value in x.tolist()])
    assert (abs(native(name, x) - exact) / np.spacing(abs(exact))).max() <= 4


@pytest.mark.parametrize("name", VECTOR_FUNCTIONS)
def test_special_values(name):
    with np.errstate(all="ignore"):
        np.testing.assert_allclose(native(name, SPECIALS), getattr(np, name)(SPECIALS), rtol=5e-16)
