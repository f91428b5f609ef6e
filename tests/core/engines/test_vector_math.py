import platform

import mpmath
import numpy as np
import pytest

from core.engines.arrays.builder import ArrayBuilder, Slice
from core.engines.arrays.job import ArrayJob
from core.engines.choice import Engines
from core.engines.native import compiler, processor
from core.engines.native.operations import VECTOR_FUNCTIONS
from core.engines.native.processor import Processor
from core.engines.native.translate import Shape, translate
from core.expr.graph import apply, constant
from core.kernels.field import field_program
from core.objectives.landscape import loss_of
from tests.support import sampler_of

OF_ONE_NUMBER = [name for name in VECTOR_FUNCTIONS if name not in ("pow", "atan2", "sigmoid_tail")]
RANDOM = np.random.default_rng(1)
SIZES = np.concatenate(
    [
        10 ** RANDOM.uniform(-323, 308, 600),
        10 ** RANDOM.uniform(-3, 14, 600),
        RANDOM.uniform(0, 4, 600),
        RANDOM.uniform(700, 746, 200),
        1 + RANDOM.normal(0, 1e-5, 100),
        RANDOM.uniform(0, 1, 2000),
        np.arange(1, 200) * np.pi / 2,
        np.arange(2_600_000, 2_600_100) * np.pi / 2,
    ]
)
SPECIALS = np.array([0, -0.0, 1, -1, np.inf, -np.inf, np.nan, 5e-324, 1.797e308, -1.797e308])


@pytest.fixture(autouse=True, params=["this processor", "without FMA or AVX"])
def target(request, monkeypatch):
    if request.param != "this processor":
        if platform.machine() not in ("x86_64", "AMD64"):
            pytest.skip("only x86 has processors without FMA")
        monkeypatch.setattr(processor, "this_processor", lambda: Processor("x86-64", ""))
        monkeypatch.setattr(compiler, "kernels", {})
        monkeypatch.setattr(compiler, "_routine", compiler._routine.__wrapped__)


def test_no_multiply_add_becomes_a_call_to_the_c_library():
    loss = loss_of(
        " + ".join(f"{name}(x)" for name in OF_ONE_NUMBER) + " + x^y + sigmoid(x)"
    ).graphs
    source = translate(field_program(loss, "value", False), Shape(32, 4, 16), inlined=True)
    assert ("@llvm.fma." in source) == processor.this_processor().has_fma


def native(name, x):
    return sampler_of(f"{name}(x)", "native").value(x[:, None])


def real_cube_root(x):
    return mpmath.sign(x) * mpmath.cbrt(abs(x))


@pytest.mark.parametrize("name", OF_ONE_NUMBER)
def test_within_four_ulps_of_mpmath(name):
    x = np.concatenate([SIZES, -SIZES])
    finite = {"exp": (x < 709.7) & (x > -1e4), "sinh": abs(x) < 710.4, "cosh": abs(x) < 710.4}
    domains = {"log": x > 0, "log1p": x > -1, "acosh": x >= 1}
    domains |= dict.fromkeys(("asin", "acos", "atanh"), abs(x) < 1)
    x = x[(finite | domains).get(name, x == x)]
    function = real_cube_root if name == "cbrt" else getattr(mpmath, name)
    with mpmath.workprec(120):
        exact = np.array([float(function(value)) for value in x.tolist()])
    assert (abs(native(name, x) - exact) / np.spacing(abs(exact))).max() <= 4


@pytest.mark.parametrize("name", OF_ONE_NUMBER)
def test_special_values(name):
    with np.errstate(all="ignore"):
        np.testing.assert_allclose(native(name, SPECIALS), getattr(np, name)(SPECIALS), rtol=5e-16)


@pytest.mark.parametrize(
    ("loss", "exact"),
    [
        ("softplus(x)", lambda x: 1 / (1 + mpmath.exp(-x))),
        ("sigmoid(x)", lambda x: mpmath.sech(x / 2) ** 2 / 4),
        ("tanh(x)", lambda x: mpmath.sech(x) ** 2),
    ],
)
def test_slopes_far_into_the_tails(loss, exact):
    x = np.concatenate([SIZES[SIZES < 1e4], RANDOM.uniform(0, 720, 2000)])
    x = np.concatenate([x, -x])
    with mpmath.workprec(120):
        expected = np.array([float(exact(mpmath.mpf(value))) for value in x.tolist()])
    ours = sampler_of(loss, "native").gradient(x[:, None])[:, 0]
    # Below the smallest normal number a tail may become 0, as PyTorch's does.
    assert (abs(ours - expected) <= 4 * np.spacing(expected) + 2.0**-1020).all()


def test_powers_within_four_ulps_of_mpmath():
    x = np.tile(SIZES, 3)
    y = RANDOM.uniform(-20, 20, len(x)) * RANDOM.choice([1, 0.1], len(x))
    points = np.column_stack([x, y])[abs(y * np.log(x)) < 709]
    with mpmath.workprec(120):
        exact = np.array([float(mpmath.power(*point)) for point in points.tolist()])
    ours = sampler_of("x^y", "native").value(points)
    assert (abs(ours - exact) / np.spacing(exact)).max() <= 4


def test_special_powers():
    x, y = np.meshgrid([*SPECIALS, 2, -2, 0.3], [*SPECIALS, 3, -3, 2, 0.5, -0.5, 15.5, -15.5])
    with np.errstate(all="ignore"):
        expected = x**y
    ours = sampler_of("x^y", "native").value(np.stack([x, y], -1))
    np.testing.assert_allclose(ours, expected, rtol=5e-16)


def test_angles_within_four_ulps_of_mpmath():
    points = RANDOM.choice(np.concatenate([SIZES, -SIZES]), (6000, 2))
    with mpmath.workprec(120):
        exact = np.array([float(mpmath.atan2(y, x)) for x, y in points.tolist()])
    ours = sampler_of("atan2(y, x)", "native").value(points)
    assert (abs(ours - exact) / np.spacing(abs(exact))).max() <= 4


def test_special_angles():
    x, y = np.meshgrid(SPECIALS, SPECIALS)
    ours = sampler_of("atan2(y, x)", "native").value(np.stack([x, y], -1))
    np.testing.assert_allclose(ours, np.arctan2(y, x), rtol=5e-16)


@pytest.mark.parametrize("name", ["asin", "acos", "atanh", "acosh"])
def test_no_value_outside_the_domain(name):
    x = np.concatenate([SIZES, -SIZES])
    assert np.isnan(native(name, x[x < 1 if name == "acosh" else abs(x) > 1])).all()


def test_the_cube_roots_of_cubes_are_exact():
    roots = np.arange(-1000.0, 1001)
    np.testing.assert_equal(native("cbrt", roots**3), roots)


def test_a_networks_tanh_is_within_four_ulps_of_mpmath():
    x = np.concatenate([SIZES, -SIZES, RANDOM.uniform(0, 25, 2000), SPECIALS])
    code = ArrayBuilder()
    code.each(constant(len(x)), {code.output("y"): apply("tanh", code.at(Slice("x")))})
    job = ArrayJob(code.finish_arrays(), {}, {}, {"x": x}, {"y": len(x)})
    (ours,), count = Engines("native").run(job)["y"], -len(SPECIALS)
    with mpmath.workprec(120):
        exact = np.array([float(mpmath.tanh(value)) for value in x[:count].tolist()])
    assert (abs(ours[:count] - exact) / np.spacing(abs(exact))).max() <= 4
    np.testing.assert_allclose(ours[count:], np.tanh(SPECIALS), rtol=5e-16)
