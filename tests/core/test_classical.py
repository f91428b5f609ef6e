"""The line searches and gradient flow, against closed forms."""

import numpy as np
import pytest
from scipy import integrate, optimize

from core.analysis.maps.tuning import tune
from core.analysis.terrain.sample import Sampler
from core.cancel import CancelToken
from core.engines.choice import Engines
from tests.support import advice_on, path_of, scene_of

ROSENBROCK = "(1 - x)^2 + 100(y - x^2)^2"
SEARCHES = ["backtracking", "exact-search", "cg"]


def card_of(loss, start, spec, steps=50):
    ((case, advice),) = advice_on(scene_of(loss, start, spec, steps))
    return case.path, str(advice)


def test_backtracking_takes_the_first_halving_that_decreases_enough():
    path = path_of(ROSENBROCK, (-1.2, 1), "backtracking:lr=0.5", 30)
    assert (np.diff(path.losses) < 0).all()
    for step, w in enumerate(path.weights[:-1]):
        g, t, tried = optimize.rosen_der(w), 0.5, [0.5]
        while optimize.rosen(w - t * g) > optimize.rosen(w) - 1e-4 * t * g @ g:
            tried.append(t := t / 2)
        assert path.searches[step].tried == tuple(tried)
        np.testing.assert_allclose(path.weights[step + 1], w - t * g, rtol=1e-12)


@pytest.mark.parametrize("loss", ["|x| + 0.3|y - 1|", "x^2 - 2x + y^4 + 7", "sin(5x) + y^2"])
def test_backtrackings_loss_never_rises(loss):
    assert (np.diff(path_of(loss, (1.3, 0.4), "backtracking", 80).losses) <= 0).all()


@pytest.mark.parametrize("first", [1e-6, 1, 1e6])
@pytest.mark.parametrize("scale", [1, 1e-200, 1e200])
def test_exact_search_zigzags_as_the_closed_form_says(scale, first):
    path = path_of(f"{scale}(x^2 + 7y^2)/2", (7, 1), f"exact-search:lr={first}", 20)
    k = np.arange(21)[:, None]
    np.testing.assert_allclose(path.weights, np.hstack([7 + 0 * k, (-1) ** k]) * 0.75**k, 1e-11)


def test_exact_search_turns_by_right_angles_off_a_quadratic_too():
    moves = np.diff(path_of(ROSENBROCK, (-1.2, 1), "exact-search", 15).weights, axis=0)
    moves /= np.hypot(*moves.T)[:, None]
    assert abs((moves[1:] * moves[:-1]).sum(-1)).max() < 1e-9


@pytest.mark.parametrize(
    ("loss", "start", "minimum"),
    [("3(x - 2)^2", (5,), (2,)), ("(x - 1)^2 + 40(x + y - 3)^2", (-2, 0.5), (1, 2))],
)
def test_cg_ends_a_quadratic_of_n_weights_in_n_steps(loss, start, minimum):
    path = path_of(loss, start, "cg", 10)
    assert (path.stationary, path.reached) == ("minimum", len(start))
    np.testing.assert_allclose(path.weights[len(start)], minimum, rtol=1e-12)


def test_cg_follows_polak_ribiere_and_restarts():
    path = path_of(ROSENBROCK, (-1.2, 1), "cg", 40)
    gradients, betas = [optimize.rosen_der(w) for w in path.weights], []
    for k in range(1, 15):
        g, old = gradients[k], gradients[k - 1]
        betas.append(g @ (g - old) / (old @ old))
        expected = max(betas[-1], 0) * path.searches[k - 1].direction - g
        np.testing.assert_allclose(path.searches[k].direction, expected, rtol=1e-7)
    assert min(betas) < 0 < max(betas)
    assert path.stationary == "minimum"


@pytest.mark.parametrize("name", [*SEARCHES, "lbfgs"])
def test_a_step_costs_the_trials_that_it_reports(name):
    path = path_of(ROSENBROCK, (-1.2, 1), name, 10)
    assert list(path.work[1:]) == list(
        1 + np.cumsum([len(s.tried) for s in path.searches.values()])
    )
    for step, search in path.searches.items():
        assert (
            path.weights[step] + search.accepted * search.direction == path.weights[step + 1]
        ).all()


@pytest.mark.parametrize("name", [*SEARCHES, "flow"])
def test_a_loss_that_falls_ever_faster_is_said_to_run_away(name):
    for loss in ("-x^2", "-x^3", "-exp(x)"):
        path, words = card_of(loss, 1, f"{name}:lr=1")
        assert (path.verdict.label, path.reached < 10) == ("diverged", True)
        assert words == "The weights run away downhill, and the loss keeps falling."


@pytest.mark.parametrize("name", [*SEARCHES, "flow"])
def test_a_start_without_a_slope_and_a_step_size_of_0_are_explained(name):
    assert "no slope at the start" in card_of("sqrt(x)", -1, name)[1]
    assert "since γ is 0" in card_of("x^2", 1, f"{name}:lr=0")[1]
    assert path_of("x^2", 0, name).stationary == "minimum"


@pytest.mark.parametrize("name", ["exact-search", "cg"])
def test_an_exact_search_that_jams_on_a_kink_stops_trying(name):
    path = path_of("|x| + (y - 1)^2", (1, 2), name, 200)
    assert (path.verdict.label, path.work[-1] < 500) == ("unfinished", True)


def test_backtracking_that_never_halves_is_advised_a_longer_first_trial():
    assert "With γ = 10" in card_of("x^2/1000", 1, "backtracking")[1]


@pytest.mark.parametrize("interval", [0.01, 0.7, 50])
@pytest.mark.parametrize("steep", [7, 1e6])
def test_flow_decays_exponentially_in_each_direction(steep, interval):
    path = path_of(f"((x + y)^2 + {steep}(x - y)^2)/4", (3, 1), f"flow:lr={interval}", 20)
    t = interval * np.arange(21)[:, None]
    expected = 2 * np.exp(-t) + np.exp(-steep * t) * [1, -1]
    np.testing.assert_allclose(path.weights, expected, rtol=0, atol=1e-9)


def test_flow_matches_a_closed_form_off_a_quadratic():
    path = path_of("x^4/4", 2, "flow:lr=0.5", 40)
    np.testing.assert_allclose(path.weights[:, 0], (0.25 + np.arange(41)) ** -0.5, atol=1e-8)


def test_flow_passes_many_close_points_in_one_step(monkeypatch):
    calls, gradient = [], Sampler.gradient
    monkeypatch.setattr(Sampler, "gradient", lambda self, w: calls.append(w) or gradient(self, w))
    path = path_of("x^4/4", 2, "flow:lr=0.001", 20_000)
    expected = (0.25 + 0.002 * np.arange(20_001)) ** -0.5
    np.testing.assert_allclose(path.weights[:, 0], expected, rtol=0, atol=1e-8)
    assert len(calls) < 2000


@pytest.mark.parametrize("place", [3.1, 4.7, 7.3])
def test_flow_stops_in_a_dip_that_is_a_few_points_wide(place):
    path = path_of(f"-x - exp(-1e4(x - {place})^2)/10", 0, "flow:lr=0.003", 3000)
    # There u = x − place, and 2000 u exp(−10⁴u²) = 1.
    offset = optimize.brentq(lambda u: 2000 * u * np.exp(-1e4 * u * u) - 1, 0, 0.005, xtol=1e-15)
    assert path.weights[-1, 0] == pytest.approx(place + offset, abs=1e-9)


def test_flow_follows_a_stiff_curved_valley_in_few_evaluations(monkeypatch):
    calls, gradient = [], Sampler.gradient
    monkeypatch.setattr(Sampler, "gradient", lambda self, w: calls.append(w) or gradient(self, w))
    path, times = path_of(ROSENBROCK, (-1.2, 1), "flow:lr=2", 30), 2 * np.arange(31)
    peer = integrate.solve_ivp(
        lambda t, w: -optimize.rosen_der(w),
        (0, 60),
        [-1.2, 1],
        "LSODA",
        times,
        rtol=1e-12,
        atol=1e-13,
    )
    np.testing.assert_allclose(path.weights, peer.y.T, atol=1e-7)
    assert len(calls) < 5000


def test_flow_with_a_huge_interval_stops_in_the_first_dip():
    path = path_of("0.05x^2 - 0.3cos(3x) - 1.5exp(-x^2)", -6.8, "flow:lr=1e30", 3)
    assert path.weights[1, 0] == pytest.approx(-6.038, abs=1e-3)
    assert path.stationary == "minimum"


def test_flow_crosses_a_kink_that_leads_on_downhill():
    path = path_of("2x + |x|", 3, "flow:lr=0.7", 3)
    np.testing.assert_allclose(path.weights[:, 0], [3, 0.9, -0.4, -1.1], atol=1e-6)


def test_flow_stays_on_a_ridge():
    assert path_of("x^2 - y^2", (1, 0), "flow:lr=1000", 5).stationary == "saddle"


@pytest.mark.parametrize(
    ("loss", "start"), [("|x| + (y - 1)^2", (1, 2)), ("1/x", -1), ("log(x)", 1), ("sqrt(x)", 1)]
)
def test_flow_stops_at_a_kink_or_a_pole_and_says_so(loss, start):
    path, words = card_of(loss, start, "flow:lr=0.3")
    assert (path.verdict.label, abs(path.weights[-1, 0]) < 1e-4) == ("unfinished", True)
    assert words.startswith("The flow cannot be followed any further")
    assert "γ" not in words


def test_flow_says_nothing_of_a_kink_beyond_its_last_step():
    assert path_of("|x|", 1, "flow:lr=0.1", 9).gave_up is None


def test_flow_says_when_it_would_take_too_long():
    assert "too much work" in card_of("x + sin(x)/2", 0, "flow:lr=1e9", 2)[1]


def test_a_slow_flow_is_advised_more_time_and_races_as_it_is():
    scene = scene_of("x^2", 1, "flow:lr=0.01", 200)
    assert "With γ = 0.1, the run converges" in str(advice_on(scene)[0][1])
    assert tune(scene, scene.runs[0], Engines(), CancelToken()).run == scene.runs[0]
    assert not scene.runs[0].rule.counts_evaluations
