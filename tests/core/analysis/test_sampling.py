import tracemalloc

import numpy as np
import pytest
from scipy import stats

from core.analysis.cloud import cloud_of, final_particles
from core.analysis.runs.judging import trace_path
from core.analysis.runs.minibatch import row_gradients_at, rows_at
from core.analysis.terrain.minima import minima_in
from core.analysis.terrain.sample import Sampler
from core.cancel import CancelToken
from core.data.source import Generated
from core.engines.choice import Engines
from core.scene.edits import with_generated, with_setting
from core.scene.gallery import GALLERY, gallery_scene
from core.scene.storage import open_document, save_document
from tests.support import path_of, scene_of

DATA = Generated("line", 50, 0.8, 2)
X, Y = DATA.values("x"), DATA.values("y")
LINE = "(a x + b - y)^2/2"
PARTICLES = 100_000
VARIANCE_ERROR = 4 * np.sqrt(2 / PARTICLES)  # four standard errors


def row_gradients(w):
    return (w[0] * X + w[1] - Y)[:, None] * np.column_stack([X, np.ones_like(X)])


def ends(scene):
    return final_particles(scene, scene.runs[0], PARTICLES, Engines(), CancelToken())


@pytest.mark.parametrize("spec", ["sgd:lr=0.05,batch=7", "sgd:lr=0.05,batch=7,shuffle=1"])
def test_each_step_is_the_mean_over_its_rows(spec):
    scene = scene_of(LINE, (1, 1), spec, 30, data=DATA)
    run = scene.runs[0]
    path, w = trace_path(scene, run, Engines()), np.ones(2)
    for step in range(30):
        w = w - 0.05 * row_gradients(w)[rows_at(scene, run, step, CancelToken())].mean(0)
    np.testing.assert_allclose(path.weights[-1], w, rtol=1e-12)
    assert path.losses[-1] == pytest.approx(np.mean((w[0] * X + w[1] - Y) ** 2) / 2)
    assert path.work[-1] == pytest.approx(30 * 7 / 50)
    fan = row_gradients_at(scene, run, path, 3, CancelToken())
    np.testing.assert_allclose(fan.of_table.mean(0), fan.full)
    np.testing.assert_allclose(-0.05 * fan.batch_mean, path.weights[4] - path.weights[3])


def test_shuffled_epochs_read_each_row_once_in_a_fresh_order():
    scene = scene_of(LINE, (1, 1), "sgd:lr=0.01,batch=40,shuffle=1", 500, data=DATA)
    epochs = np.concatenate(
        [rows_at(scene, scene.runs[0], k, CancelToken()) for k in range(500)]
    ).reshape(-1, 50)
    assert (np.sort(epochs) == np.arange(50)).all()
    assert stats.chisquare(np.bincount((np.diff(epochs) % 50).ravel())[1:]).pvalue > 0.001
    assert stats.chisquare(np.bincount(epochs[:, 0])).pvalue > 0.001
    whole, exact = (
        path_of(LINE, (1, 1), s, 20, data=DATA)
        for s in ("sgd:lr=0.1,batch=50,shuffle=1", "gd:lr=0.1")
    )
    np.testing.assert_allclose(whole.weights, exact.weights, rtol=1e-12)


@pytest.mark.parametrize("batch", [1, 4, 50])
def test_a_minibatch_step_is_unbiased_and_its_variance_falls_as_one_over_b(batch):
    gradients = 1 - ends(scene_of(LINE, (1, 1), f"sgd:lr=1,batch={batch}", 1, data=DATA))
    rows = row_gradients(np.ones(2))
    assert (
        abs(gradients.mean(0) - rows.mean(0)) < 4 * rows.std(0) / np.sqrt(batch * PARTICLES)
    ).all()
    np.testing.assert_allclose(gradients.var(0), rows.var(0) / batch, rtol=2 * VARIANCE_ERROR)


@pytest.mark.parametrize(
    ("name", "g", "b"),
    [
        ("momentum", 0.1, 0),
        ("momentum", 0.1, 0.8),
        ("heavy-ball", 0.05, 0.9),
        ("nesterov", 0.1, 0.8),
    ],
)
def test_the_floor_is_as_wide_as_the_closed_forms_say(name, g, b):
    scene = scene_of("x^2/2 + 2y^2", (0, 0), f"{name}:lr={g},beta={b},noise=2", 200)
    c = np.array([1, 4])
    variance = 4 * g * (1 + b) / ((1 - b) * c * (2 + 2 * b - g * c))
    if name == "nesterov":
        variance = (
            4
            * g
            * (1 + b + g * c * b * (1 + 2 * b))
            / (c * (1 - b + g * c * b) * (2 + 2 * b - g * c * (1 + 2 * b)))
        )
    np.testing.assert_allclose(ends(scene).var(0), variance, rtol=VARIANCE_ERROR)
    predicted = cloud_of(scene, scene.runs[0], 100, Engines(), CancelToken()).spreads[-1]
    np.testing.assert_allclose(predicted, np.diag(variance), atol=1e-12)


def test_the_predicted_ellipse_fits_a_minibatch_cloud():
    scene = scene_of(LINE, (1, 0), "qhm:lr=0.03,batch=8", 400, data=DATA)
    predicted = cloud_of(scene, scene.runs[0], 100, Engines(), CancelToken()).spreads[-1]
    np.testing.assert_allclose(
        np.cov(ends(scene).T), predicted, rtol=0, atol=0.04 * predicted.max()
    )


def test_a_clouds_frames_resume_exactly_and_annealing_is_measured():
    scene = gallery_scene(GALLERY["bumpy"])
    run = scene.runs[1]
    cloud = cloud_of(scene, run, 5000, Engines(), CancelToken())
    final = final_particles(scene, run, 5000, Engines(), CancelToken())
    assert cloud.mean.weights[-1] == pytest.approx(final.mean(0), rel=1e-12)
    assert cloud.noiseless.weights[-1, 0] == pytest.approx(-6.038, abs=1e-3)
    assert cloud.shares[abs(cloud.minima[:, 0]).argmin()] > 0.99
    losses = Sampler(scene.landscape).value(final)
    assert cloud.band[-1] == pytest.approx(np.percentile(losses, [10, 50, 90]), abs=0.01)


def test_a_clouds_memory_does_not_grow_with_its_steps():
    def peak(steps):
        scene = scene_of("x^2 + y^2", (1, 1), "sgd:lr=0.1,noise=1", steps)
        tracemalloc.start()
        cloud_of(scene, scene.runs[0], 20_000, Engines(), CancelToken())
        used = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return used

    assert peak(4000) < 1.5 * peak(200)


def test_steering_acts_from_its_step_and_replays_from_a_file(tmp_path):
    plain = scene_of(LINE, (1, 1), "sgd:lr=0.05,batch=2,shuffle=1", 4000, data=DATA)
    scene = with_setting(with_setting(plain, 0, "lr", 0.5, 3000), 0, "lr", 0.002, 2000)
    scene = with_setting(scene, 0, "batch", 5, 2000)
    save_document(scene, tmp_path / "s")
    before, steered, replayed = (
        trace_path(s, s.runs[0], Engines()) for s in (plain, scene, open_document(tmp_path / "s"))
    )
    np.testing.assert_allclose(steered.weights[:2001], before.weights[:2001], rtol=1e-11)
    assert not np.allclose(steered.weights[2001], before.weights[2001])
    assert steered.weights[3500:].var(0).sum() < before.weights[3500:].var(0).sum() / 100
    np.testing.assert_array_equal(replayed.weights, steered.weights)


@pytest.mark.parametrize(
    ("schedule", "factor"),
    [
        ("step", lambda k: 0.1 ** (k // 10)),
        ("cosine", lambda k: (1 + np.cos(np.pi * k / 30)) / 2),
        ("linear", lambda k: 1 - k / 30),
        ("1/√k", lambda k: (k + 1) ** -0.5),
        ("warm-up", lambda k: np.minimum(1, (k + 1) / 3)),
        ("max(0.5, k/K)", lambda k: np.maximum(0.5, k / 30)),
    ],
)
def test_schedules(schedule, factor):
    moves = -np.diff(path_of("x", 0, f"gd:lr=2,schedule={schedule}", 30).weights[:, 0])
    np.testing.assert_allclose(moves, 2 * factor(np.arange(30)), rtol=1e-11)


def test_standardising_rounds_the_valley_and_a_large_tables_minimum_is_exact():
    scene = with_generated(gallery_scene(GALLERY["line"]), rows=50_000)
    for scale, condition in ((3, 9), (1, 1)):
        scene = with_generated(scene, scale=scale)
        sampler = Sampler(scene.landscape)
        (minimum,) = minima_in(sampler, scene.view.region)
        np.testing.assert_allclose(minimum, np.polyfit(*scene.landscape.columns, 1), rtol=1e-7)
        low, high = sampler.curvatures(minimum)[0]
        assert high / low == pytest.approx(condition, rel=0.03)
