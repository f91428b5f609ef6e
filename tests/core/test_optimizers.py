import numpy as np
import pytest

from core.optimizers import RULES
from tests.support import cases, path_of

TORCH = [
    case
    for case in cases("trajectories")["cases"]
    if case["optimizer"].partition(":")[0] in RULES and "schedule" not in case["optimizer"]
]
TORCH += [
    case | {"optimizer": case["optimizer"].replace("momentum", "heavy-ball")}
    for case in TORCH
    if case["optimizer"].startswith("momentum") and "schedule" not in case["optimizer"]
]
BOWL = "x^2/2 + 2.5y^2"


@pytest.mark.parametrize("case", TORCH, ids=lambda case: f"{case['optimizer']} {case['loss']}")
def test_iterates_match_pytorch(case, engine):
    path = path_of(case["loss"], case["start"], case["optimizer"], case["steps"], engine)
    for step, expected in case["weights_at_step"].items():
        np.testing.assert_allclose(path.weights[int(step)], expected, rtol=0, atol=1e-10)


@pytest.mark.parametrize(("lr", "factor"), [(0.1, 0.6), (0.25, 0), (0.4, -0.6), (0.6, -1.4)])
def test_figure_1_step_sizes_on_a_parabola(lr, factor):
    weights = path_of("2x^2", 1, f"gd:lr={lr}", 10).weights[:, 0]
    np.testing.assert_allclose(weights, float(factor) ** np.arange(11), rtol=1e-13)


def test_figure_2_noise_carries_sgd_past_the_dip_where_gd_stops():
    loss = "0.05x^2 - 0.3cos(3x) - 1.5exp(-x^2)"
    assert path_of(loss, -6.8, "gd:lr=0.1", 1000).weights[-1, 0] == pytest.approx(-6.038, abs=5e-4)
    ends = [
        path_of(loss, -6.8, "sgd:lr=0.1,noise=2", 1000, seed=seed).weights[-1, 0]
        for seed in range(1000)
    ]
    assert np.mean(np.abs(ends) < 1.5) > 0.99


@pytest.mark.parametrize(
    ("beta", "end"), [(0, (-0.08498378, 0.00276069)), (0.74, (0.90462409, 0.27254542))]
)
def test_figure_3_curved_valley(beta, end):
    path = path_of("(1-x)^2 + 20(3y-x^2)^2", (-1.21, 0.853), f"momentum:lr=0.003,beta={beta}", 150)
    np.testing.assert_allclose(path.weights[-1], end, rtol=0, atol=5e-9)


@pytest.mark.parametrize(
    ("beta", "end"),
    [
        (0.25, (0.22608108, 0.00143555)),
        (0.5, (0.21969331, 0.03761820)),
        (0.75, (0.27817227, -0.19345263)),
    ],
)
def test_figure_4_a_larger_beta_turns_later(beta, end):
    path = path_of(BOWL, (1, 1), f"momentum:lr={0.15 * (1 - beta)},beta={beta}", 9)
    np.testing.assert_allclose(path.weights[-1], end, rtol=0, atol=5e-9)


def test_figure_5_momentum_smooths_the_path():
    bouncing, smooth = (
        np.diff(path_of(BOWL, (1, 1), spec, 2000).weights, 2, axis=0).std()
        for spec in ("sgd:lr=0.1,noise=1", "momentum:lr=0.02,beta=0.8,noise=1")
    )
    assert smooth < bouncing / 5


@pytest.mark.parametrize(
    ("spec", "variance"),
    [
        ("sgd:lr=0.1", 0.0526),
        ("momentum:lr=0.1,beta=0.8", 0.2571),
        ("momentum:lr=0.02,beta=0.8", 0.0503),
    ],
)
def test_stationary_variance(spec, variance):
    paths = [
        path_of("x^2/2 + y^2/2", (0, 0), f"{spec},noise=1", 100_000, seed=s) for s in range(20)
    ]
    assert np.var([path.weights[500:] for path in paths]) == pytest.approx(variance, rel=0.01)
