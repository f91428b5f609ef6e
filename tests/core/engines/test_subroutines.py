"""A long formula is compiled once, and called by every kernel."""

import numpy as np
import pytest

from core.analysis.maps.sweep import SweepAxis, sweep
from core.analysis.runs.job_builder import JobBuilder
from core.analysis.runs.judging import trace_path
from core.data.source import Generated
from core.engines import subroutine
from core.engines.choice import Engines
from core.engines.usage import stretches_using
from core.kernels.judge import judge_program
from core.kernels.record import record_program
from tests.support import scene_of

ENGINES = ["numpy", "native", "optimised", "emulated", pytest.param("cupy", marks=pytest.mark.gpu)]
A, B = np.random.default_rng(4).uniform(0.2, 3, (2, 90)).round(2)


def waves(count):
    return " + ".join(f"sin({a}x + {b}y)" for a, b in zip(A[:count], B[:count], strict=True))


@pytest.mark.parametrize("engine", ENGINES, indirect=True)
def test_a_long_formula_follows_its_gradient(engine):
    scene, w = scene_of(waves(90), (0.3, -1), "gd:lr=0.001", 40), np.array([0.3, -1])
    path = trace_path(scene, scene.runs[0], Engines(engine))
    for ours in path.weights:
        np.testing.assert_allclose(ours, w, rtol=0, atol=1e-13)
        w = w - 0.001 * np.array([A, B]) @ np.cos(A * w[0] + B * w[1])
    cells = sweep(scene, scene.runs[0], [SweepAxis("lr", 0.001, 0.002, 37)], Engines(engine))
    expected = np.sin(path.weights[-1] @ [A, B]).sum()
    assert cells["final_loss"][0] == pytest.approx(expected, rel=1e-13)


def test_a_kernel_does_not_grow_with_its_formula():
    def size(count):
        scene = scene_of(waves(count), (0.3, -1), "momentum:lr=0.001")
        return len(stretches_using(JobBuilder(scene, scene.runs[0]).judged(None).program.body))

    assert size(90) == size(70)


@pytest.fixture
def longest_copied(monkeypatch):
    def forget():
        for cached in (subroutine.as_call, judge_program, record_program):
            cached.cache_clear()

    def choose(nodes):
        monkeypatch.setattr(subroutine, "LONGEST_COPIED", nodes)
        forget()

    yield choose
    forget()


@pytest.mark.parametrize("engine", ENGINES, indirect=True)
@pytest.mark.parametrize(
    ("loss", "spec", "fields"),
    [
        ("x log(x) + c sin(y)^2", "nesterov:lr=0.3", {"constants": {"c": 2.0}}),
        (
            "|a x + b - y|^3 + a^2 + b^2",
            "sgd:lr=0.01,batch=3",
            {"data": Generated("line", 21, 0.3, 1)},
        ),
    ],
)
def test_calling_gives_the_same_bits_as_copying(engine, longest_copied, loss, spec, fields):
    scene, results = scene_of(loss, (2, 0.5), spec, 80, **fields), []
    run, axes = scene.runs[0], [SweepAxis("lr", 0.01, 3, 45, True)]
    for nodes in (10**6, 0):
        longest_copied(nodes)
        assert bool(JobBuilder(scene, run).judged(None).program.subroutines) == (nodes == 0)
        path = trace_path(scene, run, Engines(engine))
        results.append([path.weights, path.reached, sweep(scene, run, axes, Engines(engine))])
    assert len(np.unique(results[0][-1]["verdict"])) > 1
    np.testing.assert_equal(*results)
