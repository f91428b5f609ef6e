import numpy as np
import pytest

from core.analysis.defaults import default_step_of
from core.analysis.maps import sweep_map as sweep_maps
from core.analysis.maps.basins import LOST, basins_of
from core.analysis.maps.colouring import LIGHT_MAP, colour_cells, measured_rates
from core.analysis.maps.sweep_map import default_span, dimensions_of, sweep_maps_of, with_values
from core.analysis.maps.tuning import tune
from core.analysis.outcome import judged
from core.analysis.paths import path_key, paths_of
from core.analysis.runs.anatomy import anatomy_of
from core.analysis.runs.judging import trace_path
from core.analysis.surveyed_edits import with_step_size_series
from core.cancel import CancelToken
from core.engines.choice import Engines
from core.optimizers import RULES
from core.scene.gallery import GALLERY, gallery_scene
from core.verdict import Verdict
from tests.support import scene_of

BOWL = "x^2/2 + 12.5y^2"
HIMMELBLAU = "(x^2 + y - 11)^2 + (x + y^2 - 7)^2"


def stages(scene, window, choice="auto"):
    return list(
        sweep_maps_of(
            scene, scene.runs[0], dimensions_of(scene, scene.runs[0]), window, choice, CancelToken()
        )
    )


@pytest.mark.parametrize("name", ["momentum", "adam", "sgd", "gd"])
def test_a_map_refines_and_its_cells_replay(name):
    scene = scene_of(HIMMELBLAU, (-0.5, 0.5), name, 100)
    maps = stages(scene, ((-3, 0), (-0.2, 1.1)))
    assert [each.side for each in maps] == [64, 128, 512]
    sweep_map = maps[-1]
    for place in np.random.default_rng(0).uniform((-3, 0), (0, 1), (25, 2)):
        cell = sweep_map.cell_at(place)
        picked = with_values(scene, 0, sweep_map.values_of(cell))
        path = trace_path(picked, picked.runs[0], Engines())
        assert (path.verdict, path.reached) == (
            sweep_map.cells["verdict"][cell],
            sweep_map.cells["steps"][cell],
        )
    assert (sweep_map.cell_at((-1, 1.05)) is None) == (name == "adam")


def test_a_cell_from_the_gpu_replays_there(emulated_gpu, monkeypatch):
    # Adam gets no advice, whose trial would be another run, on the usual engine.
    scene, launched, run_on = scene_of(BOWL, (1, 1), "adam", 10), [], Engines._on
    monkeypatch.setattr(
        Engines, "_on", lambda self, name, job: launched.append(name) or run_on(self, name, job)
    )
    token, replays = CancelToken(), {path_key(scene.runs[0]): "cupy"}
    judged(paths_of(scene, "auto", token, None, replays), token)
    assert "cupy" in launched
    assert "native" not in launched


def test_cells_stay_distinct_down_to_float64s_resolution():
    scene = scene_of(HIMMELBLAU, (-0.5, 0.5), "momentum", 300)
    sweep_map = stages(scene, ((np.log10(0.015), np.log10(0.015) + 3e-13), (0.99, 0.99 + 1e-13)))[
        -1
    ]
    assert all(len(np.unique(values)) == 512 for values in sweep_map.values)
    assert len(np.unique(sweep_map.cells["final_loss"])) > 10_000


def test_a_map_lowers_its_resolution_to_the_budget(monkeypatch):
    monkeypatch.setattr(sweep_maps, "BUDGET", 200 * 130**2)
    sweep_map = stages(scene_of(BOWL, (1, 1), "momentum"), ((-3, 0), (0, 1)))[-1]
    assert sweep_map.side == sweep_map.finest == 128


def test_colours_tell_the_verdicts_apart_and_the_rate_is_measured():
    sweep_map = stages(scene_of("x^2/2", 1, "gd"), ((-3, 0.5), (1, 2)))[0]
    lr, stable = sweep_map.values[0], sweep_map.values[0] < 0.5
    np.testing.assert_allclose(
        measured_rates(sweep_map.cells, 200)[stable, 0], 1 - lr[stable], rtol=0.03
    )
    cells = {
        "verdict": np.arange(6),
        "steps": np.full(6, 9),
        "final_loss": np.arange(6.0),
        "closing": np.full(6, 1e-6),
        "shrink": np.full(6, 0.5),
    }
    for measure in ("steps", "loss", "rate"):
        words = colour_cells(cells, 200, measure, LIGHT_MAP).words
        assert len({*np.delete(words, Verdict.NOISE_FLOOR)}) == 5


@pytest.mark.parametrize(
    "name", ["rosenbrock", "beale", "valley", "bowl", "kink", "saddle", "line"]
)
def test_progress_can_be_compared_all_over_the_default_map(name):
    scene = gallery_scene(GALLERY[name])
    run = scene.featured_run()
    dimensions = dimensions_of(scene, run)
    window = tuple(default_span(scene, run, each, default_step_of(scene)) for each in dimensions)
    cells = next(sweep_maps_of(scene, run, dimensions, window, "auto", CancelToken())).cells
    words = colour_cells(cells, scene.steps, "steps", LIGHT_MAP).words
    lightness = words.view(np.uint8).reshape(*words.shape, 4)[..., :3].sum(-1)
    unfinished = cells["verdict"] == Verdict.UNFINISHED
    by_loss = lightness[unfinished][cells["final_loss"][unfinished].argsort()]
    assert (np.diff(by_loss.astype(int)) >= -2).all()  # the channels are rounded one by one
    assert np.diff(np.percentile(by_loss, [10, 50, 90])).min() > 30
    assert all(window[0][0] < np.log10(each.settings["lr"]) < window[0][1] for each in scene.runs)


def test_basins_of_a_double_well():
    scene = scene_of("(x^2 - 1)^2 + y^2", (1, 1), "gd:lr=0.05")
    *_, (sweep_map, minima, labels, slowness) = basins_of(
        scene, scene.runs[0], ((-4, 4), (-1, 1)), "auto", CancelToken()
    )
    x = sweep_map.values[0]
    gentle = abs(x) < 1.7
    assert (np.sign(minima[labels[gentle], 0]) == np.sign(x[gentle, None])).all()
    assert (labels[abs(x) > 3.4] == LOST).all()  # beyond √11, each step lands further out
    assert slowness[abs(x - 1).argmin(), 256] < slowness[256, 0]


def test_tuning_finds_what_theory_knows():
    scene = scene_of(BOWL, (1, 1), "gd:lr=0.001", 100)
    assert tune(scene, scene.runs[0], Engines(), CancelToken()).run.settings["lr"] == pytest.approx(
        2 / 26, rel=0.02
    )
    scene = scene_of(BOWL, (1, 1), "momentum:lr=0.001")
    tuned, optimum = (
        tune(scene, scene.runs[0], Engines(), CancelToken()),
        RULES["momentum"].optimum(1, 25),
    )
    assert tuned.run.settings == pytest.approx(optimum, rel=0.15)
    assert trace_path(scene, tuned.run, Engines()).reached == tuned.steps <= 42


def test_a_noisy_run_is_tuned_for_its_expected_loss():
    scene = scene_of("x^2/2", 5, "sgd:lr=1,noise=1")
    lr = np.geomspace(1e-3, 1, 2000)
    expected = lambda lr: (1 - lr) ** 400 * 25 + lr / (2 - lr) * (1 - (1 - lr) ** 400)  # noqa: E731
    tuned = tune(scene, scene.runs[0], Engines(), CancelToken()).run.settings["lr"]
    assert expected(tuned) < 1.5 * expected(lr).min()


def test_the_ladder_spans_creeping_to_diverging():
    scene = with_step_size_series(scene_of("x^2/2", 1, "gd"), 0)
    assert [run.settings["lr"] for run in scene.runs if not run.hidden] == [0.001, 0.01, 0.1, 1, 10]
    assert len({run.style for run in scene.runs}) == 6


@pytest.mark.parametrize("name", RULES)
def test_a_steps_arrows_and_numbers_both_give_the_step(name):
    scene = scene_of(HIMMELBLAU, (-0.5, 0.5), name, 9)
    path = trace_path(scene, scene.runs[0], Engines())
    anatomy, move = anatomy_of(scene.runs[0], path, 2, 9, 0.01), path.weights[3] - path.weights[2]
    np.testing.assert_allclose(
        anatomy.arrows[-1].tip - anatomy.before, anatomy.magnification * move, atol=1e-12
    )
    terms = {
        part.name: part.form.sign * np.prod([*part.factors.values()]) * part.vector
        for part in anatomy.parts
    }
    decay = terms.pop("decay", 0)
    np.testing.assert_allclose(
        sum(terms.values()) * (1 if anatomy.scaling is None else anatomy.scaling) + decay,
        move,
        atol=1e-12,
    )


def test_tuning_is_not_fooled_by_a_run_that_swings_past_at_step_k():
    scene = scene_of("(x - 1)^2", 3, "adam:lr=0.01,weight_decay=0.5")
    path = trace_path(scene, tune(scene, scene.runs[0], Engines(), CancelToken()).run, Engines())
    assert path.losses[-20:].mean() <= 0.04  # what resting at x = 0.8, as decay has it, would give


def test_a_run_that_diverges_downhill_does_not_win_the_tuning():
    scene = scene_of("-x^2", 1, "gd:lr=0.5")
    steep = trace_path(scene, scene.runs[0], Engines())
    tuned = tune(scene, scene.runs[0], Engines(), CancelToken())
    assert (steep.verdict, steep.losses[-1]) == (Verdict.DIVERGED, pytest.approx(-(2.0**400)))
    assert trace_path(scene, tuned.run, Engines()).verdict == Verdict.UNFINISHED
    assert tuned.loss == pytest.approx(-((1 + 2 * tuned.run.settings["lr"]) ** 400))
