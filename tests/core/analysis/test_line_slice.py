import numpy as np
import pytest

from core.analysis.runs.line_slice import slice_of
from tests.support import path_of, sampler_of


def sliced(loss, start, spec, step=0):
    return slice_of(sampler_of(loss), path_of(loss, start, spec, 30), step)


def test_a_slice_is_the_loss_along_the_line():
    line = sliced("2x^2 + 5", 1, "backtracking")
    t, heights = line.curve.T
    np.testing.assert_allclose(heights, 2 * (1 - 4 * t) ** 2 + 5)
    assert line.trials.tolist() == [[1, 23], [0.5, 7], [0.25, 5]]
    assert (line.accepted, line.weights.tolist()) == (2, [[-3], [-1], [0]])
    np.testing.assert_allclose(line.bound[:, 1], 7 - 1e-4 * 16 * line.bound[:, 0])


def test_the_dip_fills_the_window_however_long_the_first_trial():
    line = sliced("1000x^2", 1, "exact-search:lr=1e6")
    (_, end), (low, high) = line.window
    assert line.trials[line.accepted, 0] > end / 5
    assert low < 0 < 1000 < high < 5000
    assert line.bound is None


def test_a_small_change_in_a_large_loss_is_shown_as_a_change():
    line = sliced("x^2 + 1e20", 1, "cg")
    assert line.is_relative
    assert line.trials[line.accepted, 1] == -1


@pytest.mark.parametrize("name", ["backtracking", "exact-search", "cg", "lbfgs"])
@pytest.mark.parametrize("loss", ["|x|", "log(x)", "1/(x - 2)", "-x^2", "x - log(x)", "x^2 - 4x"])
def test_every_slice_of_an_awkward_loss_can_be_drawn(loss, name):
    sampler, path = sampler_of(loss), path_of(loss, 1.3, name, 12)
    for line in filter(None, (slice_of(sampler, path, step) for step in range(13))):
        assert all(-np.inf < low < high < np.inf for low, high in line.window)


def test_other_rules_have_no_slice():
    assert sliced("x^2", 1, "flow") is sliced("x^2", 1, "gd") is None
