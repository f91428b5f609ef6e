"""Every claim of every caption, asserted on that slide's own scene."""

import numpy as np
import pytest
from msgspec.structs import replace

from core.analysis.cloud import cloud_of, final_particles
from core.analysis.outcome import outcome_of
from core.analysis.runs.minibatch import row_gradients_at
from core.analysis.runs.modes import errors_of, running_average
from core.analysis.terrain.sample import Sampler
from core.cancel import CancelToken
from core.engines.choice import Engines
from core.lessons.challenges import grade
from core.lessons.library import NAMES, lesson_named
from core.scene.edits import with_constant, with_setting
from core.verdict import Verdict

CLAIMS = {}


def claims(name, number):
    return lambda check: CLAIMS.setdefault((name, number), check)


def outcome(scene):
    return outcome_of(scene, "auto", CancelToken())


def paths(scene):
    return outcome(scene).paths


def diagnosis(scene, index=0):
    result = outcome(scene)
    return result.diagnoses[result.paths[index]]


def factors(path):
    return path.weights[1:, 0] / path.weights[:-1, 0]


def cloud(scene):
    return cloud_of(scene, scene.runs[0], scene.view.particles, Engines(), CancelToken())


def ends(scene, index=0, particles=40_000):
    return final_particles(scene, scene.runs[index], particles, Engines(), CancelToken())


def floor(scene, index):
    return Sampler(scene.landscape).value(ends(scene, index, 10_000)).mean()


def meets(slide, **settings):
    scene = slide.scene
    for key, value in settings.items():
        scene = with_setting(scene, 0, key, value)
    return grade(slide, outcome(scene)).met


@claims("step-size", 1)
def _(slide):
    np.testing.assert_allclose(factors(paths(slide.scene)[0]), 0.8)


@claims("step-size", 2)
def _(slide):
    creeping, landing, zigzagging, growing = paths(slide.scene)
    assert ((factors(creeping) > 0) & (factors(creeping) < 1)).all()
    assert landing.weights[1, 0] == 0
    assert ((factors(zigzagging) < 0) & (factors(zigzagging) > -1)).all()
    assert (factors(growing) < -1).all()


@claims("step-size", 3)
def _(slide):
    assert [meets(slide, lr=lr) for lr in (0.05, 0.37, 0.39, 0.4, 0.5)] == [
        False,
        False,
        True,
        False,
        False,
    ]
    assert not grade(
        slide, outcome(with_constant(with_setting(slide.scene, 0, "lr", 1.99), "λ", 1))
    ).met


@claims("log-search", 1)
def _(slide):
    *calm, wild = paths(slide.scene)
    assert calm[0].losses[-1] > calm[1].losses[-1] > calm[2].losses[-1]
    assert wild.verdict == Verdict.DIVERGED
    assert 0.01 < diagnosis(slide.scene).theory.stability_marks["lr"].best < 0.1


@claims("log-search", 2)
def _(slide):
    smooth, zigzagging = paths(slide.scene)
    quadratic, theory, *_ = diagnosis(slide.scene, 1)
    assert quadratic.curvatures[-1] == pytest.approx(25)
    assert 1 / 25 < theory.stability_marks["lr"].best < 2 / 25
    assert theory.roots[1, 0].real < 0
    assert zigzagging.reached < smooth.reached < slide.scene.steps


@claims("narrow-valley", 1)
def _(slide):
    along, across = errors_of(paths(slide.scene)[0], diagnosis(slide.scene).quadratic)[:60].T
    assert (across[1:] * across[:-1] < 0).all()
    assert (along[1:] / along[:-1] > 0.9).all()


@claims("narrow-valley", 2)
def _(slide):
    assert paths(slide.scene)[0].verdict == Verdict.CONVERGED
    assert (
        diagnosis(with_constant(slide.scene, "κ", 3.99)).theory.rate
        < 1
        < diagnosis(slide.animation.at(slide.scene, 1)).theory.rate
    )


@claims("narrow-valley", 3)
def _(slide):
    assert (slide.scene.constants["κ"], slide.challenge.steps) == (10, 80)
    assert [meets(slide, lr=lr) for lr in (0.01, 0.12, 0.18, 0.21)] == [False, False, True, False]


@claims("sgd-expectation", 1)
def _(slide):
    scene = slide.scene
    for step in (0, 9):
        fan = row_gradients_at(scene, scene.runs[0], paths(scene)[0], step, CancelToken())
        assert len(fan.of_batch) == 1
        assert len(fan.of_table) == scene.data.rows
        assert fan.of_table.std(0).min() > 0.5
        np.testing.assert_allclose(fan.of_table.mean(0), fan.full)


@claims("sgd-expectation", 2)
def _(slide):
    found = cloud(slide.scene)
    assert found.particles == 20_000
    assert abs(found.mean.weights - found.noiseless.weights).max() < 0.01


@claims("sgd-expectation", 3)
def _(slide):
    found = cloud(slide.scene)
    assert found.noiseless.weights[-1, 0] < -0.8
    assert found.shares[found.minima[:, 0].argmax()] > 0.5
    assert found.mean.weights[-1, 0] > 0


@claims("cheap-steps", 1)
def _(slide):
    result = outcome(slide.scene)
    exact, sampled = (path.losses - result.lowest.value for path in result.paths)
    assert max(exact[100], sampled[100]) < 0.1 * exact[0]
    assert exact[-1] < sampled[-1] / 10


@claims("cheap-steps", 2)
def _(slide):
    exact, sampled = paths(slide.scene)
    assert sampled.last == 200
    assert sampled.work[-1] < exact.work[1]
    assert sampled.losses[-1] < exact.losses[1] / 10


@claims("annealing", 1)
def _(slide):
    stuck, shaken = paths(slide.scene)
    assert stuck.weights[-1, 0] == pytest.approx(-6.04, abs=0.005)
    assert abs(shaken.weights[-1, 0]) < 1


@claims("annealing", 2)
def _(slide):
    found = cloud(slide.scene)
    assert (found.particles, abs(found.minima[0, 0]) < 1e-6) == (20_000, True)
    assert found.shares[0] > 0.99


@claims("annealing", 3)
def _(slide):
    assert paths(slide.scene)[0].weights[-1, 0] < -5.5
    assert [meets(slide), meets(slide, noise=2.8)] == [False, True]


@claims("minibatches", 1)
def _(slide):
    scenes = slide.scene, slide.animation.at(slide.scene, 1)
    one, sixteen = (ends(replace(scene, steps=1)).std(0) for scene in scenes)
    np.testing.assert_allclose(sixteen / one, 0.25, rtol=0.04)
    assert (
        ends(scenes[1], particles=5000).std(0) < ends(scenes[0], particles=5000).std(0) / 3
    ).all()


@claims("minibatches", 2)
def _(slide):
    fan = row_gradients_at(
        slide.scene, slide.scene.runs[0], paths(slide.scene)[0], 0, CancelToken()
    )
    np.testing.assert_allclose(fan.of_batch.reshape(4, 2, 2).mean(1).mean(0), fan.batch_mean)


@claims("lbfgs", 1)
def _(slide):
    descent, lbfgs = paths(slide.scene)
    assert (lbfgs.stationary, descent.work[-1]) == ("minimum", 200)
    assert lbfgs.evaluations < 60
    assert abs(descent.weights[-1] - 1).sum() > 1


@claims("momentum", 1)
def _(slide):
    descent, ball = paths(slide.scene)
    along, across = errors_of(ball, diagnosis(slide.scene, 1).quadratic).T
    assert (np.diff(abs(np.diff(along[:7]))) > 0).all()
    assert across[:8].min() < 0 < across[:8].max()
    assert (descent.verdict, ball.verdict) == (Verdict.UNFINISHED, Verdict.CONVERGED)


@claims("momentum", 2)
def _(slide):
    reached = [paths(slide.animation.at(slide.scene, share))[0].weights[150, 0] for share in (0, 1)]
    assert reached == pytest.approx([-0.08, 0.90], abs=0.005)


@claims("momentum", 3)
def _(slide):
    assert diagnosis(slide.scene).theory.regime == "underdamped"
    assert paths(with_setting(slide.scene, 0, "beta", 0))[0].verdict == Verdict.UNFINISHED
    assert [meets(slide, beta=beta) for beta in (0, 0.4, 0.6, 0.95)] == [False, True, False, False]


@claims("two-forms", 1)
def _(slide):
    _, raw, average = running_average(slide.scene.runs[0], paths(slide.scene)[0])
    np.testing.assert_allclose(
        average, np.convolve(raw, 0.2 * 0.8 ** np.arange(len(raw)))[: len(raw)], atol=1e-12
    )
    assert (raw[1:] * raw[:-1] < 0).mean() > 0.3
    assert average.std() < raw.std() / 3


@claims("two-forms", 2)
def _(slide):
    np.testing.assert_allclose(*(path.weights for path in paths(slide.scene)), atol=1e-13)


@claims("two-forms", 3)
def _(slide):
    assert [path.weights[3, 0] for path in paths(slide.scene)] == pytest.approx([0.6966, 0.5508])


@claims("beta", 1)
def _(slide):
    settings = [
        (run.settings["beta"], run.settings["lr"] / (1 - run.settings["beta"]))
        for run in slide.scene.runs
    ]
    np.testing.assert_allclose(settings, [(0.25, 0.15), (0.5, 0.15), (0.75, 0.15)])
    assert (np.diff([path.weights[:, 1].min() for path in paths(slide.scene)]) < 0).all()


@claims("beta", 2)
def _(slide):
    before, after = (diagnosis(slide.animation.at(slide.scene, share)) for share in (0.3, 1))
    assert not before.theory.roots.imag.any()
    assert after.theory.regime == "underdamped"
    w = paths(slide.animation.at(slide.scene, 1))[0].weights[:, 0]
    energy = w[1:-1] ** 2 - w[2:] * w[:-2]  # of a damped ring, this falls as the rate squared
    np.testing.assert_allclose(np.sqrt(energy[1:] / energy[:-1]), np.sqrt(0.9))


@claims("beta", 3)
def _(slide):
    level, growing = (abs(path.weights[1:, 0]).reshape(5, 20).max(1) for path in paths(slide.scene))
    np.testing.assert_allclose(level, 0.705, atol=0.006)
    assert (np.diff(growing) > 0).all()


@claims("beta-0.99", 1)
def _(slide):
    orange, blue, green = (floor(slide.scene, index) for index in range(3))
    assert (orange / blue, green / blue) == pytest.approx((10, 1), rel=0.07)


@claims("beta-0.99", 2)
def _(slide):
    for beta, limit in ((0.9, 3.8), (0.99, 3.98)):
        scene = with_setting(slide.scene, 0, "beta", beta)
        below, above = (
            paths(with_setting(scene, 0, "lr", limit + margin))[0] for margin in (-0.005, 0.005)
        )
        assert below.losses[-1] < below.losses[0] / 1000
        assert above.verdict == Verdict.DIVERGED


@claims("acceleration", 1)
def _(slide):
    descent, momentum = paths(slide.scene)
    assert [diagnosis(slide.scene, index).theory.rate for index in range(2)] == pytest.approx(
        [24 / 26, 4 / 6], abs=1e-6
    )
    assert momentum.reached < descent.reached / 3 < slide.scene.steps / 3


@claims("acceleration", 2)
def _(slide):
    ball, nesterov = paths(slide.scene)
    curvatures = Sampler(slide.scene.landscape).curvatures(np.linspace(-4, 4, 81)[:, None])[0]
    assert (curvatures.min(), curvatures.max()) == (1, 25)
    assert (ball.period, nesterov.stationary) == (3, "minimum")


@claims("acceleration", 3)
def _(slide):
    plain, nesterov = paths(slide.scene)
    assert (nesterov.losses[10:25] < plain.losses[10:25]).all()
    assert floor(slide.scene, 1) > 1.5 * floor(slide.scene, 0)


@claims("smoothing", 1)
def _(slide):
    bouncing, smooth = (np.diff(path.weights[40:], 2, axis=0).std() for path in paths(slide.scene))
    assert slide.scene.runs[1].settings["lr"] / 0.2 == pytest.approx(
        slide.scene.runs[0].settings["lr"]
    )
    assert smooth < bouncing / 5


@claims("smoothing", 2)
def _(slide):
    larger = with_setting(slide.scene, 0, "lr", 0.1)
    variances = [
        ends(scene, particles=200_000).var()
        for scene in (slide.scene, with_setting(larger, 0, "beta", 0), larger)
    ]
    assert variances == pytest.approx([0.050, 0.053, 0.257], rel=0.02)


@claims("smoothing", 3)
def _(slide):
    average = paths(slide.scene)[0].average.losses
    assert average[-200:].mean() < average[100:300].mean()
    assert average[-1] < min(floor(slide.scene, index) for index in range(2)) / 10


SLIDES = [
    (name, number, slide)
    for name in NAMES
    for number, slide in enumerate(lesson_named(name).slides, 1)
]


@pytest.mark.parametrize(
    ("name", "number", "slide"), SLIDES, ids=[f"{name} {number}" for name, number, _ in SLIDES]
)
def test_slide(name, number, slide):
    for text in (slide.title, slide.caption, slide.task, slide.notes):
        assert text.keys() == {"en", "ar"}
    english, arabic = (
        {*slide.caption[language].split("$")[1::2]} - {"γ"} for language in ("en", "ar")
    )
    assert english == arabic
    assert 1 <= len(slide.controls) <= 2
    CLAIMS[name, number](slide)
