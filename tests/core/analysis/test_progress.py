"""The distance, the gradient's norm, their predicted lines and the overlays' numbers."""

import numpy as np
import pytest

from core.analysis.outcome import outcome_of
from core.analysis.progress import progress_of
from core.analysis.runs.anatomy import scaling_at
from core.analysis.runs.playhead import eigenpairs_at, point_at
from core.analysis.terrain.loss_axis import count_at, fit_loss_axis, log_places
from core.cancel import CancelToken
from tests.support import path_of, sampler_of, scene_of

BOWL = "(x^2 + 7y^2)/2"
WELLS = "(x^2 - 1)^2 + 0.3x + y^2"


def measured(quantity, *scene, average=False):
    outcome = outcome_of(scene_of(*scene), "auto", CancelToken())
    path = outcome.paths[0].average if average else outcome.paths[0]
    axis = fit_loss_axis([path.losses], [], outcome.lowest)
    return path, *progress_of(outcome, [path], quantity, axis, CancelToken())[path]


@pytest.mark.parametrize(("quantity", "factors"), [("distance", (1, 1)), ("gradient", (1, 7))])
def test_gd_on_a_bowl_has_its_closed_form(quantity, factors):
    _, values, line = measured(quantity, BOWL, (2, 1), "gd:lr=0.1", 100)
    k = np.arange(101)
    assert values == pytest.approx(np.hypot(factors[0] * 2 * 0.9**k, factors[1] * 0.3**k), rel=1e-9)
    assert (line.factor, line.is_local) == (pytest.approx(0.9), False)
    assert 10**line.heights == pytest.approx(2 * 0.9**line.steps)


def test_the_loss_falls_at_the_square_of_the_rate():
    _, _, line = measured("loss", f"{BOWL} + 5", (2, 1), "gd:lr=0.1", 100)
    assert line.factor == pytest.approx(0.81)
    assert 10**line.heights == pytest.approx(2 * 0.81**line.steps, rel=1e-4)


def test_a_ripple_has_its_line_along_its_peaks():
    _, values, line = measured("distance", "x^2/2", 1, "momentum:lr=0.1,beta=0.9", 200)
    assert line.factor == pytest.approx(0.9**0.5)
    gaps = np.log10(values[line.steps]) - line.heights
    assert max(gaps) < 0.01
    assert min(gaps[:30].max(), gaps[-30:].max()) > -0.05


@pytest.mark.parametrize("quantity", ["distance", "gradient"])
@pytest.mark.parametrize(
    "loss", ["exp(x) - 3x + (y - 0.7)^2 + 1000", "(x - 1/3)^2 + 2(y + 0.1)^2 + x y"]
)
def test_a_curve_falls_straight_down_to_rounding_and_has_no_plateau(quantity, loss):
    _, values, line = measured(quantity, loss, (2, 1), "gd:lr=0.01", 4000)
    seen = values[values > 0]
    assert values[-1] == 0
    assert seen.min() < 2e-13
    assert np.log10(seen[-1]) == pytest.approx(line.heights[-1], abs=0.3)
    assert (np.diff(seen) < 0).all()


def test_the_distance_is_to_the_runs_own_minimum_and_its_line_is_local():
    higher = np.roots([4, 0, -4, 0.3]).max()
    path, values, line = measured("distance", WELLS, (0.2, 0.1), "gd:lr=0.02", 150)
    assert values == pytest.approx(np.hypot(*(path.weights - (higher, 0)).T), rel=1e-9)
    assert (line.factor, line.is_local) == (pytest.approx(0.96), True)
    assert line.steps[0] > 10
    # The loss is measured from the lower well, so its curve levels off.
    assert measured("loss", WELLS, (0.2, 0.1), "gd:lr=0.02", 150)[2] is None


def test_the_nearest_minimum_is_not_the_one_beyond_a_ridge():
    loss = "x^4/4 - 2x^3/3 - 3x^2/2"  # minima at −1 and 3, and a ridge at 0
    _, values, line = measured("distance", loss, 0.3, "gd:lr=0.001", 10)
    assert (values[0], line) == (pytest.approx(2.7), None)


@pytest.mark.parametrize(
    ("loss", "spec"), [("(x - 1)^4 + y^4", "gd:lr=0.05"), ("|x - 1| + |y|", "gd:lr=0.013")]
)
def test_a_minimum_need_not_be_quadratic(loss, spec):
    path, values, line = measured("distance", loss, (2, 1), spec)
    assert values == pytest.approx(np.hypot(*(path.weights - (1, 0)).T), rel=1e-5)
    assert line is None


@pytest.mark.parametrize(
    ("loss", "start", "steps"),
    [
        ("x^2 - y^2", (1, 0), 400),
        ("x^2/2 + y^4/4 - y^2/2", (-1.7, 0), 100),
        ("exp(-x) + y^2", (0, 1), 50),
        ("(x + y)^2", (2, 1), 5),
    ],
)
def test_without_an_established_minimum_there_is_no_distance(loss, start, steps):
    assert measured("distance", loss, start, "gd:lr=0.1", steps)[1:] == (None, None)


def test_on_a_level_floor_the_minimum_is_where_the_run_stopped():
    _, values, _ = measured("distance", "(x + y)^2", (2, 1), "gd:lr=0.1", 200)
    assert values[:40] == pytest.approx(4.5**0.5 * 0.6 ** np.arange(40), rel=1e-5)


@pytest.mark.parametrize("spec", ["sgd:lr=0.1,noise=1", "sam:lr=0.1", "adam:lr=0.1"])
def test_the_norm_is_of_the_full_gradient_at_the_iterate(spec):
    path, values, line = measured("gradient", BOWL, (2, 1), spec, 50)
    assert values == pytest.approx(np.hypot(*(path.weights * (1, 7)).T))
    assert line is None


def test_an_average_is_measured_from_its_runs_minimum():
    path, values, line = measured("distance", BOWL, (2, 1), "gd:lr=0.1,average=5", average=True)
    assert (values, line) == (pytest.approx(np.hypot(*path.weights.T)), None)


def test_a_diverging_run_has_a_rising_line_and_one_that_lands_at_once_has_none():
    assert measured("distance", "x^2/2", 1, "gd:lr=2.5")[2].factor == pytest.approx(1.5)
    assert measured("distance", "x^2/2", 1, "gd:lr=1")[2] is None


def test_a_log_axis_of_counts_is_a_true_log_with_a_place_for_0():
    counts = np.array([0, 1, 10, 100])
    places = log_places(counts)
    assert 0 == places[0] < places[1]
    assert np.diff(places[1:]) == pytest.approx(1)
    assert list(map(count_at, places)) == pytest.approx(counts)


def test_eigenpairs_of_a_saddle_a_level_valley_and_a_plane():
    down, up = eigenpairs_at(sampler_of("x y"), np.array([0.3, 2]))
    assert (down.curvature, up.curvature) == pytest.approx((-1, 1))
    assert abs(up.direction @ (1, 1)) == pytest.approx(2**0.5)
    assert eigenpairs_at(sampler_of("(0.3x + 0.7y)^2"), np.ones(2))[0].curvature == 0
    assert eigenpairs_at(sampler_of("x + y"), np.ones(2)) == []


def test_adagrads_scaling_is_one_over_the_root_of_its_summed_squares():
    path = path_of(BOWL, (2, 1), "adagrad:lr=0.3", 20)
    expected = 1 / np.sqrt(((path.weights * (1, 7)) ** 2).cumsum(0))
    assert np.array([scaling_at(path, k) for k in range(20)]) == pytest.approx(expected[:20])
    assert scaling_at(path, 0.5) == pytest.approx(np.sqrt(expected[0] * expected[1]))
    assert point_at(path, 0.5) == pytest.approx(path.weights[:2].mean(0))


def test_a_weight_that_does_not_move_has_no_scaling_to_show():
    along_x, along_y = scaling_at(path_of(BOWL, (2, 0), "adam:lr=0.1", 20), 0)
    assert along_x == pytest.approx(0.5)
    assert np.isnan(along_y)
    assert np.isnan(scaling_at(path_of("(x - 1)^2 + y^2", (2, 1), "adagrad:lr=1", 400), 399)[0])
