"""What is done for speed changes no result."""

import numpy as np
import pytest

from core.analysis.maps.sweep import SweepAxis, sweep
from core.analysis.runs.job_builder import JobBuilder
from core.analysis.runs.judging import trace_path
from core.data.source import Generated
from core.engines import numpy_engine
from core.engines.choice import Engines, require_engine
from core.engines.native import compiler
from core.kernels.judge import judge_program
from core.kernels.moments import from_moments
from tests.support import path_of, scene_of

WIDE = [SweepAxis("lr", 1e-3, 3, 23, True), SweepAxis("beta", 0, 1.1, 19)]
WELLS = "x^2/4 + y^2 - exp(-3(x + 1)^2 - 3y^2) + sin(x y) + atan(x)^2 + (1 + y^2)^0.7"


def test_quick_and_optimised_kernels_give_the_same_bits(monkeypatch):
    scene, results = scene_of(WELLS, (-2.7, 0.5), "momentum", 300), []
    program = JobBuilder(scene, scene.runs[0], {"lr": [1, 2], "beta": [1, 2]}).judged(None).program
    compiler.kernels.pop(program, None)
    for optimised in (False, True):
        monkeypatch.setattr(compiler, "RUNS_TO_REPAY", 0 if optimised else 10**15)
        results.append(sweep(scene, scene.runs[0], WIDE, Engines("native")))
        assert compiler.kernels[program].optimised == optimised
    np.testing.assert_equal(*results)


def test_a_kernel_is_optimised_once_its_jobs_would_have_repaid_that():
    def first_optimised(loss, start):
        scene = scene_of(loss, start, "momentum", 300)
        builder = JobBuilder(scene, scene.runs[0], {"lr": [1, 2]})
        program = judge_program.__wrapped__(builder.kernel_spec, "verdict")
        sides = (64, 128, 256, 512, 1024, 2048)  # a map's stages
        return next(n for n in sides if compiler.kernel_for(program, n * n, 300).optimised)

    require_engine("native")
    long = " + ".join(f"sin({n}.1x + 0.{n}7y)" for n in range(1, 60))
    many = r"\sum_{i=1}^{7} (w_{i+1} - w_i^2)^2"
    assert 64 < first_optimised(long, (1, 1)) < first_optimised(many, (1,) * 8) <= 1024


@pytest.mark.parametrize("spec", ["momentum", "nesterov:noise=0.1"])
@pytest.mark.parametrize("loss", [WELLS, "|x| + |y|", "x log(x) + y^2"])
def test_dropping_finished_cells_changes_nothing(monkeypatch, loss, spec):
    scene, results = scene_of(loss, (2, 0.5), spec, 200), []
    for share in (0, 1):
        monkeypatch.setattr(numpy_engine, "WORTH_NARROWING", share)
        results.append(sweep(scene, scene.runs[0], WIDE, Engines("numpy")))
    assert len(np.unique(results[0]["verdict"])) > 2
    np.testing.assert_equal(*results)


def test_adam_shares_its_second_bias_correction_unless_that_is_varied():
    scene = scene_of("x^2", 1, "adam", 10)
    for key, shared in (("beta1", [False, True]), ("beta2", [True, False])):
        kernel_spec = JobBuilder(scene, scene.runs[0], {key: np.array([0.5, 0.9])}).kernel_spec
        assert kernel_spec.shared_parts() == [False, False, False, *shared]


@pytest.mark.parametrize("engine", ["numpy", "native"])
def test_a_line_fit_from_moments_follows_the_rows(engine):
    data = Generated("line", 5000, 0.8, 3)
    x, y, w = data.values("x"), data.values("y"), np.array([-1.0, 1.9])
    path = path_of("(a x + b - y)^2/2 + a^2/10", tuple(w), "gd:lr=0.05", 200, engine, data=data)
    for ours in path.weights:
        np.testing.assert_allclose(ours, w, rtol=0, atol=1e-13)
        error = w[0] * x + w[1] - y
        w = w - 0.05 * np.array([(error * x).mean() + w[0] / 5, error.mean()])


@pytest.mark.parametrize(
    ("loss", "quadratic"),
    [("(a x + b - y)^2", True), ("|a x + b - y|", False), ("(a b x - y)^2", False)],
)
def test_only_a_quadratic_is_taken_from_moments(loss, quadratic):
    scene = scene_of(loss, (1, 1), "gd:lr=0.1", 5, data=Generated("line", 9, 0.8, 3))
    assert (from_moments(scene.landscape.loss.graphs) is not None) == quadratic


@pytest.mark.parametrize(
    ("template", "gradient"),
    [
        ("(x - {})^2 + {}y^2", lambda a, b, x, y: (2 * (x - a), 2 * b * y)),
        ("exp({}x) + y^2 + sin({}y)", lambda a, b, x, y: (a * np.exp(a * x), 2 * y + b * np.cos(b * y))),
    ],
)  # fmt: skip
def test_editing_a_number_compiles_nothing(template, gradient, monkeypatch):
    compiled, compile_program = [], compiler.compile_program
    monkeypatch.setattr(
        compiler, "compile_program", lambda p, **k: compiled.append(p) or compile_program(p, **k)
    )
    for edit, (a, b) in enumerate([(3, 10), (7, 7), (1.5, 7), (0.3, 0.3)]):
        compiled.clear()
        scene = scene_of(template.format(a, b), (0.2, 1), "momentum:lr=0.01", 20)
        path = trace_path(scene, scene.runs[0], Engines("native"))
        sweep(scene, scene.runs[0], [SweepAxis("lr", 0.01, 0.1, 4)], Engines("native"))
        expected = np.array([0.2, 1]) - 0.01 * np.array(gradient(a, b, 0.2, 1))
        np.testing.assert_allclose(path.weights[1], expected, rtol=1e-15)
        assert bool(compiled) == (edit == 0)
