import numpy as np
import pytest
from msgspec.structs import replace

from core.analysis.runs.judging import trace_path
from core.analysis.surveyed_edits import with_loss
from core.analysis.terrain.height_scale import fit_height_scale
from core.analysis.terrain.minima import descend, minima_in
from core.analysis.terrain.sample import Sampler
from core.engines.choice import Engines
from core.scene.edits import with_setting
from core.scene.gallery import GALLERY, OPENING, gallery_scene

HIMMELBLAU = [(3, 2), (-2.805118, 3.131312), (-3.779310, -3.283186), (3.584428, -1.848126)]


def contains(region, point):
    return all(low < at < high for (low, high), at in zip(region, point, strict=True))


@pytest.mark.parametrize(
    ("typed", "minima", "widest"),
    [
        ("x^2 + 10y^2", [(0, 0)], 10),
        ("(x - 1000)^2 + (y + 5)^2", [(1000, -5)], 10),
        ("1e-300(x^2 + 3y^2)", [(0, 0)], 10),
        ("1e300(x^2 + 3y^2)", [(0, 0)], 10),
        ("x^2 + y^2 + 1e15", [(0, 0)], 10),
        ("-exp(-1000(x^2 + y^2))", [(0, 0)], 0.3),
        ("x log(x)", [(np.exp(-1),)], 5),
        ("(x^2 + y - 11)^2 + (y^2 + x - 7)^2", HIMMELBLAU, 20),
    ],
)
def test_a_typed_loss_is_framed_and_gd_converges_on_it(typed, minima, widest):
    scene = with_loss(gallery_scene(OPENING), typed)
    region = scene.view.region
    assert all(contains(region, point) for point in (*minima, scene.start))
    assert np.ptp(region, axis=1).max() < widest
    path = trace_path(scene, scene.runs[0], Engines())
    assert (path.verdict.label, path.stationary) == ("converged", "minimum")


def test_the_step_size_comes_from_the_curvature():
    assert with_loss(gallery_scene(OPENING), "x^2 + 50y^2").runs[0].settings["lr"] == pytest.approx(
        0.9 / 100
    )


@pytest.mark.parametrize(
    "typed", ["x + y", "1/x", "0x", "sqrt(-1 - x^2)", "exp(x)", "floor(x) + y", "tan(x y)"]
)
def test_losses_without_a_minimum_still_get_a_view_and_a_step(typed):
    scene = with_loss(gallery_scene(OPENING), typed)
    assert contains(scene.view.region, scene.start)
    assert 0 < scene.runs[0].settings["lr"] < 100


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("himmelblau", HIMMELBLAU),
        ("rosenbrock", [(1, 1)]),
        ("kink", [(0, 0)]),
        ("saddle", [(0, 1), (0, -1)]),
        ("plateau", [(0, 0)]),
    ],
)
def test_minima_are_found(name, expected):
    scene = gallery_scene(GALLERY[name])
    found = minima_in(Sampler(scene.landscape), scene.view.region)
    assert len(found) == len(expected)
    assert all(abs(found - point).max(-1).min() < 1e-5 for point in expected)


def test_a_level_floor_counts_once_and_hides_no_other_minimum():
    scene = with_loss(gallery_scene(OPENING), "min((y - 1)^2 + 0x, (x - 3)^2 + (y + 3)^2 + 0.5)")
    seeds = np.array([[x, 1.3] for x in np.linspace(-4, 4, 41)] + [[3.2, -3.1]])
    found = descend(Sampler(scene.landscape), seeds, np.full(len(seeds), 0.01))
    np.testing.assert_allclose(found, [[0, 1], [3, -3]], atol=0.1)


def test_rastrigin_has_a_minimum_near_every_whole_point():
    scene = gallery_scene(GALLERY["rastrigin"])
    found = minima_in(Sampler(scene.landscape), scene.view.region)
    assert len(found) == 49
    assert abs(found[0]).max() < 1e-6


@pytest.mark.parametrize("name", GALLERY)
def test_gallery_runs_stay_in_their_view(name):
    scene = gallery_scene(GALLERY[name])
    for run in scene.runs:
        path = trace_path(scene, run, Engines())
        assert path.complete
        assert np.mean([contains(scene.view.region, point) for point in path.weights]) > 0.95


def test_a_warp_lifts_the_median_and_inverts():
    values = np.linspace(0, 1, 1001) ** 8 * 1e6 - 5
    height_scale = fit_height_scale(values, 0.5)
    assert height_scale(np.array([values[0], values[500], values[-1]])) == pytest.approx(
        [0, 0.5, 1], abs=0.05
    )
    assert height_scale.inverse(height_scale(values)) == pytest.approx(values)


def test_changing_one_term_keeps_what_was_set_by_hand():
    scene = with_loss(gallery_scene(OPENING), "x^2 + 10y^2")
    scene = replace(with_setting(scene, 0, "lr", 0.08), start=(2.0, 1.0))
    shifted, steeper = (with_loss(scene, text) for text in ("x^2 + 10y^2 + 1", "x^2 + 50y^2"))
    assert (shifted.start, shifted.runs) == (scene.start, scene.runs)
    assert (steeper.start, steeper.runs[0].settings["lr"]) == (scene.start, 0.009)
    assert with_loss(scene, "(x - 50)^2 + y^2").start[0] > 40
