from itertools import pairwise

import numpy as np
import pytest
from scipy import optimize

from core.analysis.terrain.sample import Sampler
from core.data.source import Generated
from core.optimizers import RULES
from tests.support import cases, path_of

TORCH = cases("trajectories")["cases"]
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


def test_the_two_forms_part_when_the_step_size_changes():
    schedule = "lr=0.1,schedule=if(k < 2, 1, 0.1)"
    ends = [
        path_of("w^2/2", 1, f"{name}:{schedule}", 3).weights[-1, 0]
        for name in ("momentum", "heavy-ball")
    ]
    assert ends == pytest.approx([0.6966, 0.5508], abs=1e-12)


ROSENBROCK = "(1-x)^2 + 100(y-x^2)^2"


@pytest.mark.parametrize(
    ("spec", "peer"),
    [
        ("lion:lr=0.01,weight_decay=0.1", lambda optax: optax.lion(0.01, weight_decay=0.1)),
        ("schedule-free:lr=0.001", lambda optax: optax.contrib.schedule_free_sgd(0.001)),
        (
            "adam:lr=0.01,weight_decay=0.5",
            lambda optax: optax.chain(optax.add_decayed_weights(0.5), optax.adam(0.01)),
        ),
    ],
)
def test_iterates_match_optax(spec, peer, engine):
    optax = pytest.importorskip("optax")
    with pytest.importorskip("jax").enable_x64():
        optimizer, w = peer(optax), np.array([-1.2, 1.0])
        state = optimizer.init(w)
        for _ in range(60):
            updates, state = optimizer.update(optimize.rosen_der(np.asarray(w)), state, w)
            w = optax.apply_updates(w, updates)
        if "schedule-free" in spec:
            w = optax.contrib.schedule_free_eval_params(state, w)
    np.testing.assert_allclose(
        path_of(ROSENBROCK, (-1.2, 1), spec, 60, engine).weights[-1], w, rtol=0, atol=1e-10
    )


@pytest.mark.parametrize(
    ("nu", "same"),
    [(0, "gd:lr=0.1"), (1, "momentum:lr=0.02,beta=0.8"), (0.8, "nesterov:lr=0.02,beta=0.8")],
)
def test_qhm_recovers_the_rules_that_its_paper_says(nu, same):
    ours, other = (
        path_of(BOWL, (1, 1), spec, 50).weights for spec in (f"qhm:lr=0.1,beta=0.8,nu={nu}", same)
    )
    np.testing.assert_allclose(ours, other, atol=1e-14)


@pytest.mark.parametrize("name", RULES)
def test_a_steps_terms_add_up_to_its_move(name):
    path = path_of(ROSENBROCK, (-1.2, 1), name, 20)
    total = sum(term for key, term in path.details.items() if key.startswith("term"))
    np.testing.assert_allclose(total[:-1], np.diff(path.weights, axis=0), atol=1e-13)


def test_newton_lands_in_one_step_even_on_a_saddle(engine):
    for loss, kind in (("x^2 + 9y^2 + x y", "minimum"), ("x^2 - y^2", "saddle")):
        path = path_of(loss, (1, 2), "newton", 5, engine)
        assert (path.verdict.label, path.reached, path.stationary, path.evaluations) == (
            "converged",
            1,
            kind,
            3,
        )


def test_newtons_classic_failures():
    assert path_of("x^4/4 - x^2 + 2x", 0, "newton", 10).period == 2
    assert path_of("sqrt(1 + x^2)", 1.5, "newton", 6).verdict.label == "diverged"
    assert path_of("x - log(x)", 3, "newton", 10).verdict.label == "undefined"


@pytest.mark.parametrize("scale", [1, 1e-200, 1e200])
def test_lbfgs_takes_wolfe_steps_and_about_scipys_evaluations(scale):
    path = path_of(f"{scale}({ROSENBROCK})", (-1.2, 1), "lbfgs", 80)
    peer = optimize.minimize(optimize.rosen, [-1.2, 1], jac=optimize.rosen_der, method="L-BFGS-B")
    assert path.verdict.label == "converged"
    assert path.reached < path.evaluations <= 1.25 * peer.nfev
    for before, after in pairwise(path.weights[: path.reached]):
        slope, later = (optimize.rosen_der(w) @ (after - before) for w in (before, after))
        assert optimize.rosen(after) <= optimize.rosen(before) + 1e-4 * slope
        assert abs(later) <= 0.9 * abs(slope)


@pytest.mark.parametrize("rows", [7000, 9000, 10_000])
def test_lbfgs_stops_searching_once_rounding_hides_every_fall(rows):
    """The smaller weight could creep on, a last digit at a time."""
    data, line = Generated("logistic", rows, 1, 1), "((a - 500) x + b)"
    path = path_of(f"softplus{line} - y {line}", (500, 0), "lbfgs", 200, data=data)
    inputs = np.stack([data.values("x"), np.ones(rows)])
    chances = 1 / (1 + np.exp(([500, 0] - path.weights[-1]) @ inputs))
    slopes = inputs @ (chances - data.values("y")) / rows
    hessian = inputs * chances * (1 - chances) @ inputs.T / rows
    fall_left = slopes @ np.linalg.solve(hessian, slopes) / 2
    assert fall_left < np.sqrt(rows) * np.finfo(float).eps  # the rounding of such a sum
    assert path.work[-1] < 150


def test_lbfgs_counts_every_evaluation(monkeypatch):
    calls, value_without_offset = [], Sampler.value_without_offset
    monkeypatch.setattr(
        Sampler,
        "value_without_offset",
        lambda self, w: calls.append(w) or value_without_offset(self, w),
    )
    assert path_of(ROSENBROCK, (-1.2, 1), "lbfgs", 300).work[-1] == len(calls)


def test_averaging_is_the_mean_from_its_step_and_shrinks_the_floor():
    path = path_of("x^2/2", 3, "sgd:lr=0.1,noise=1,average=100", 20_000)
    assert path.average.weights[150, 0] == pytest.approx(path.weights[100:151].mean())
    assert path.average.losses[-1] < path.losses[100:].mean() / 50
