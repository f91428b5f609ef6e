import numpy as np
import pytest
from msgspec.structs import replace

from core.analysis.outcome import outcome_of
from core.analysis.runs.lowest import lowest_known
from core.analysis.terrain.loss_axis import LogAxis, fit_loss_axis
from core.cancel import CancelToken
from core.scene.gallery import GALLERY, OPENING, gallery_scene
from core.scene.spec import read_spec
from tests.support import scene_of


def plotted(scene):
    outcome = outcome_of(scene, "auto", CancelToken())
    losses = outcome.paths[0].losses
    axis = fit_loss_axis([losses], [], outcome.lowest)
    return axis, axis(losses), losses


def test_the_bowl_is_a_true_log_plot_to_its_last_step():
    run = read_spec("momentum:lr=0.05,beta=0.6")
    axis, places, losses = plotted(replace(gallery_scene(OPENING), runs=(run,), steps=100))
    assert losses[-1] < 1e-17
    np.testing.assert_allclose(places, np.log10(losses), atol=1e-6)
    assert axis.bottom <= places.min()


@pytest.mark.parametrize(
    ("offset", "deepest"), [(0, -27), (1e-9, -23), (-1e-9, -23), (3, -14), (-1e6, -8)]
)
@pytest.mark.parametrize("centre", [0, 0.3])
def test_a_steady_rate_is_a_straight_line_down_to_rounding(offset, deepest, centre):
    scene = scene_of(f"(x - {centre})^2/2 + {offset}", centre + 1, "gd:lr=0.25", 300)
    axis, places, _ = plotted(scene)
    exact = np.log10(0.5 * 0.75 ** (2.0 * np.arange(301)))
    np.testing.assert_allclose(places[exact > deepest], exact[exact > deepest], atol=0.05)
    assert (places[exact < deepest - 6] < axis.bottom - 1).all()  # and no plateau follows


def test_a_run_that_rounding_has_stalled_draws_no_plateau():
    axis, places, losses = plotted(gallery_scene(GALLERY["himmelblau"]))
    assert losses[-1] == losses[-50] > 0
    assert (places[-50:] < axis.bottom - 1).all()


def test_the_lowest_minimum_is_not_where_a_run_happened_to_stop():
    for loss, lowest in (("x^4 - 2x^2 + (y - 30)^2", -1), ("|x - 0.3| + |y + x| + 1", 1)):
        outcome = outcome_of(scene_of(loss, (2, 1), "gd:lr=0.01", 800), "auto", CancelToken())
        assert outcome.lowest.value == pytest.approx(lowest, abs=1e-14)


@pytest.mark.parametrize(
    ("losses", "lowest", "is_log"),
    [
        ([4, 1, 0.5], None, True),
        ([3, -1, -1.9], (-2.0, 0), True),
        ([3, -1, -9], (-2.0, 0), False),
        ([1, -10, -1e4], None, False),
        ([-2, -2], None, False),
    ],
)
def test_the_axis_holds_negative_losses(losses, lowest, is_log):
    losses = np.array(losses, float)
    axis = fit_loss_axis([losses], [], lowest)
    places = axis(losses)
    assert isinstance(axis, LogAxis) == is_log
    assert ((places >= axis.bottom) & (places <= axis.top)).all()
    assert (np.sign(np.diff(places)) == np.sign(np.diff(losses))).all()


def test_a_diverging_run_does_not_flatten_the_others():
    calm, wild = 0.5 ** np.arange(10), 10.0 ** np.arange(300)
    assert fit_loss_axis([calm], [wild], (0, 0)).top <= fit_loss_axis([calm], [], (0, 0)).top + 3


def test_a_large_weight_does_not_blur_the_lowest_loss_along_a_small_one():
    lowest = lowest_known(scene_of("1e16 x^2 + (y - 1e6)^2 + 3", (1, 1), "gd", 1).landscape, [])
    assert lowest.value == pytest.approx(3, abs=1e-9)
    assert lowest.rounding < 1e-9
