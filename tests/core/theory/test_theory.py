import numpy as np
import pytest

from core.analysis.maps.sweep_map import dimensions_of, sweep_maps_of
from core.analysis.maps.theory_lines import map_lines
from core.analysis.outcome import outcome_of
from core.analysis.runs.modes import envelopes, errors_of
from core.analysis.runs.sharpness import sharpness_of
from core.cancel import CancelToken
from core.optimizers import RULES
from core.scene.edits import with_setting
from core.scene.gallery import OPENING, gallery_scene
from core.theory.roots import rate, regime_of, roots, sharpest_stable, stability_marks
from core.verdict import Verdict
from tests.support import scene_of

BOWL = "(x + y)^2/4 + 25(x - y)^2/4"  # curvatures 1 and 25
CURVATURES = np.array([1.0, 25.0])


def diagnosed(spec, loss=BOWL, start=(1, 0.3), steps=300, **fields):
    scene = scene_of(loss, start, spec, steps, **fields)
    outcome = outcome_of(scene, "auto", CancelToken())
    return scene, outcome.paths[0], outcome.diagnoses[outcome.paths[0]]


@pytest.mark.parametrize(
    ("name", "settings", "limit"),
    [
        ("gd", {}, 2),
        ("momentum", {"beta": 0.6}, 3.2),
        ("heavy-ball", {"beta": 0.9}, 3.8),
        ("nesterov", {"beta": 0.6}, 3.2 / 2.2),
    ],
)
def test_the_stability_limit(name, settings, limit):
    settings = {"lr": 0.01, **settings}
    assert stability_marks(RULES[name], settings, "lr", CURVATURES).stable == pytest.approx(
        (0, limit / 25)
    )
    assert sharpest_stable(RULES[name], settings) == pytest.approx(limit / 0.01)


def test_landmarks_along_beta():
    settings, root = {"lr": 0.01, "beta": 0.5}, np.sqrt(0.01 * CURVATURES[::-1])
    polyak, nesterov = (
        stability_marks(RULES[name], settings, "beta", CURVATURES)
        for name in ("momentum", "nesterov")
    )
    assert polyak.critical == pytest.approx((1 - root) ** 2)
    assert nesterov.critical == pytest.approx((1 - root) / (1 + root))
    assert (polyak.best, polyak.stable[1]) == pytest.approx((0.81, 1))
    assert (
        stability_marks(RULES["momentum"], {"lr": 0.1, "beta": 1.05}, "lr", CURVATURES).stable
        is None
    )
    assert stability_marks(RULES["nesterov"], {"lr": 0.5, "beta": 1.05}, "lr", np.ones(1)).stable[
        0
    ] == pytest.approx(1 / 21)


def test_advice_suits_all_directions():
    # Here the sharp direction's sign-flipping, not the flat one's creeping, decides.
    best = stability_marks(RULES["momentum"], {"lr": 0.14, "beta": 0.9}, "beta", CURVATURES).best
    assert best == pytest.approx((1 - np.sqrt(3.5)) ** 2, abs=1e-6)


@pytest.mark.parametrize(
    ("name", "best_rate"), [("gd", 24 / 26), ("momentum", 4 / 6), ("nesterov", 1 - 2 / np.sqrt(76))]
)
def test_nothing_beats_the_optimum(name, best_rate):
    rule = RULES[name]
    assert rate(rule, rule.optimum(1, 25), CURVATURES) == pytest.approx(best_rate, abs=1e-7)
    everything = {"lr": np.linspace(0, 0.2, 400)[:, None], "beta": np.linspace(0, 1, 400)}
    assert rate(rule, everything, CURVATURES).min() >= best_rate - 1e-9


def test_the_roots_are_those_of_the_step_matrix():
    matrix = [[1 - 0.03 * 25, -0.03 * 0.7], [25, 0.7]]
    found = roots(RULES["momentum"], {"lr": 0.03, "beta": 0.7}, 25.0)
    np.testing.assert_allclose(np.sort_complex(found), np.sort_complex(np.linalg.eigvals(matrix)))


@pytest.mark.parametrize(
    ("spec", "regime", "advised"),
    [
        ("gd:lr=0.01", "overdamped", "lr"),
        ("gd:lr=0.079", "zigzagging", "lr"),
        ("momentum:lr=0.01,beta=0.95", "underdamped", "beta"),
        ("momentum:lr=0.01,beta=0.81", "critical", None),
        ("nesterov:lr=0.02,beta=0.3", "overdamped", "beta"),
        ("qhm:lr=0.05,beta=0.9", "underdamped", "beta"),
        ("momentum:lr=0.13,beta=0.5", "unstable", "lr"),
    ],
)
def test_regimes_rates_and_envelopes(spec, regime, advised):
    _, path, (quadratic, theory, measured, _) = diagnosed(spec)
    assert quadratic.exact
    assert theory.regime == regime
    assert (theory.advice or [None])[0] == advised
    assert measured == pytest.approx(theory.rate, abs=0.007)
    errors = errors_of(path, quadratic)
    bounds = envelopes(errors, theory.roots, True)[1]
    slowest = abs(theory.roots[:, 0]).argmax()
    assert (
        abs(errors) <= bounds * (1 + 1e-6) + 1e-13 * abs(errors).max(1, keepdims=True) + 1e-15
    ).all()
    assert (abs(errors) / bounds.clip(1e-300))[20:100, slowest].max() > 0.9


def test_a_run_that_closes_in_has_a_measured_rate_below_1():
    outcome = outcome_of(with_setting(gallery_scene(OPENING), 0, "lr", 1e-4), "auto", CancelToken())
    assert 1 - 25e-4 <= outcome.diagnoses[outcome.paths[0]].measured_rate <= 1 - 1e-4


def test_jitter_on_a_floor_has_no_rate():
    assert diagnosed("sgd:lr=0.01,noise=1", start=(0, 0))[2].measured_rate is None


def test_theory_is_offered_only_where_it_holds():
    local = diagnosed("gd:lr=0.01", "(x^2 + y - 11)^2 + (x + y^2 - 7)^2", (2, 1))[2]
    assert not local.quadratic.exact
    assert local.quadratic.curvatures == pytest.approx(np.linalg.eigvalsh([[74, 20], [20, 34]]))
    assert not diagnosed("gd:lr=0.1", "x^2 + y^2 + |x - 5|")[2].quadratic.exact
    for spec in ("adam:lr=0.1", "lion", "lbfgs", "momentum:schedule=cosine"):
        assert diagnosed(spec)[2].theory is None
    for loss in ("|x| + |y|", "x^2 - y^2", "sqrt(x^2 + y^2) + x^2 + y^2"):
        assert diagnosed("gd:lr=0.1", loss)[2].quadratic is None


@pytest.mark.parametrize("name", ["momentum", "heavy-ball", "nesterov"])
def test_the_simulated_edge_is_within_one_cell_of_the_theory(name):
    scene, _, diagnosis = diagnosed(name, steps=1500)
    run, window = scene.runs[0], ((-2.0, -0.5), (0.0, 0.97))
    dimensions = dimensions_of(scene, run)
    *_, sweep_map = sweep_maps_of(scene, run, dimensions, window, "auto", CancelToken())
    lr, beta = sweep_map.values
    limit = (2 + 2 * beta) / 25 / (1 + 2 * beta if name == "nesterov" else 1)
    simulated = (sweep_map.cells["verdict"] != Verdict.DIVERGED).sum(0)
    assert sweep_map.side == 512
    assert abs(simulated - np.searchsorted(lr, limit)).max() <= 1
    (drawn,) = map_lines(run, diagnosis.quadratic, dimensions, window).edge
    assert (
        abs(
            np.interp((np.arange(512) + 0.5) / 512, *drawn[drawn[:, 1].argsort()].T[::-1]) * 512
            - simulated
        ).max()
        <= 1.5
    )


def test_sharpness_and_its_threshold():
    scene, path, _ = diagnosed("momentum:lr=0.01,beta=0.5,schedule=1/(1+k)", "x^4 + x^2", 1, 20)
    sharpness = sharpness_of(scene, scene.runs[0], path, CancelToken())
    np.testing.assert_allclose(sharpness.along_path, 12 * path.weights[:, 0] ** 2 + 2)
    np.testing.assert_allclose(sharpness.threshold, 300 * np.arange(1, 21))


@pytest.mark.parametrize("condition", [1e3, 1e11, 1e20])
def test_in_a_very_narrow_valley_the_best_step_is_right_or_is_not_named(condition):
    curvatures, settings = np.array([1 / condition, 1]), {"lr": 0.5}
    best = stability_marks(RULES["gd"], settings, "lr", curvatures).best
    assert best == (pytest.approx(2 / curvatures.sum(), rel=0.01) if condition < 1e15 else None)
    assert regime_of(roots(RULES["gd"], settings, curvatures)[0]) == "overdamped"
