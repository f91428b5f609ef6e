import sys
import threading

import pytest

from core.analysis.maps.sweep import SweepAxis, sweep
from core.analysis.runs.judging import trace_path
from core.cancel import CancelToken
from core.engines import choice
from core.engines.choice import Engines
from core.engines.native import compiler
from core.errors import Cancelled, EngineError
from tests.support import path_of, scene_of

SCENE = scene_of("x^2 + y^2", (1, 1), "momentum:lr=0.1", 1300)
LARGE = [SweepAxis("lr", 0.1, 0.2, 128), SweepAxis("beta", 0, 0.1, 128)]


@pytest.fixture
def without_llvmlite(monkeypatch):
    monkeypatch.setitem(sys.modules, "core.engines.native.engine", None)
    choice.load_engine.cache_clear()
    yield
    choice.load_engine.cache_clear()


def test_auto_hands_over_and_says_so(without_llvmlite):
    engines = Engines()
    assert trace_path(SCENE, SCENE.runs[0], engines).verdict.label == "converged"
    assert (engines.used, list(engines.handovers)) == ("numpy", ["native"])


def test_a_named_engine_never_falls_back(without_llvmlite):
    with pytest.raises(EngineError, match="the native engine is not available"):
        trace_path(SCENE, SCENE.runs[0], Engines("native"))


def test_auto_keeps_the_gpu_for_large_jobs(emulated_gpu):
    engines = Engines()
    trace_path(SCENE, SCENE.runs[0], engines)
    assert engines.used == "native"
    sweep(SCENE, SCENE.runs[0], LARGE, engines)
    assert engines.used == "cupy"


def test_a_gpu_that_fails_hands_over(emulated_gpu, monkeypatch):
    def refuse(*_):
        raise MemoryError("out of memory")

    monkeypatch.setattr(emulated_gpu, "empty", refuse)
    engines = Engines()
    sweep(SCENE, SCENE.runs[0], LARGE, engines)
    assert (engines.used, engines.handovers) == ("native", {"cupy": "out of memory"})


def test_values_never_compile(monkeypatch):
    path_of("a x^2", 1, "momentum:lr=0.1,noise=1", constants={"a": 1.0})
    monkeypatch.delattr(compiler, "compile_program")
    spec = "momentum:lr=0.2,beta=0.1,noise=0"
    path = path_of("a x^2", 3, spec, 77, constants={"a": 2.0}, seed=4)
    assert path.weights[1, 0] == pytest.approx(3 - 0.2 * 12)


@pytest.mark.parametrize("name", ["numpy", "native"])
def test_a_long_job_can_be_cancelled(name):
    scene = scene_of("sin(x) + sin(y)", (1, 1), "momentum:lr=0.1,beta=1", 100_000)
    token = CancelToken()
    threading.Timer(0.2, token.cancel).start()
    with pytest.raises(Cancelled):
        sweep(
            scene,
            scene.runs[0],
            [SweepAxis("x", 0, 1, 1000), SweepAxis("y", 0, 1, 1000)],
            Engines(name),
            token,
        )
