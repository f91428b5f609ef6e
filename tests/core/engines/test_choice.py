import gc
import sys
import threading
import weakref
from pathlib import Path

import numpy as np
import pytest

from core.analysis.maps.sweep import SweepAxis, sweep
from core.analysis.runs.job_builder import JobBuilder
from core.analysis.runs.judging import trace_path
from core.cancel import CancelToken
from core.engines import choice, speeds
from core.engines.choice import Engines
from core.engines.job import Job
from core.engines.native import compiler
from core.errors import Cancelled, EngineError
from core.kernels.judge import judge_program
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


@pytest.mark.parametrize(
    "line",
    [
        "run --loss '(tanh(a x + b) - y)^2' --data t.csv --optimizer gd --steps 5",
        "run --loss spiral --network hidden=3 --optimizer gd --steps 5",
        "sweep --loss 'abs(x - y) + abs(x + 2y - 1)' --optimizer gd --vary lr=0.1:1:4 -o a.csv",
    ],
)
def test_no_job_goes_to_a_compiler_when_numpy_is_chosen(line, cli, monkeypatch):
    def run_on(self, name, job):
        used.add(name)
        return usual(self, name, job)

    used, usual = set(), Engines._on
    monkeypatch.setattr(Engines, "_on", run_on)
    Path("t.csv").write_text("x,y\n" + "".join(f"{i / 200},{i % 7}\n" for i in range(200)))
    assert (cli(f"{line} --engine numpy")[0], used) == (0, {"numpy"})


def test_auto_keeps_the_gpu_for_large_jobs(emulated_gpu):
    engines = Engines()
    trace_path(SCENE, SCENE.runs[0], engines)
    assert engines.used == "native"
    sweep(SCENE, SCENE.runs[0], LARGE, engines)
    assert engines.used == "cupy"


def engines_of_sweeps(count):
    runs = [Engines() for _ in range(count)]
    for engines in runs:
        sweep(SCENE, SCENE.runs[0], LARGE, engines)
    return [engines.used for engines in runs]


@pytest.mark.parametrize(
    ("on_gpu", "expected"),
    [(0.01, ["native"] * 2 + ["cupy"] * 3), (0.5, ["native"] * 2 + ["cupy"] + ["native"] * 2)],
)
def test_a_gpu_is_used_once_compiling_pays_and_while_it_is_faster(
    emulated_gpu, monkeypatch, on_gpu, expected
):
    def note(job, engine):
        job.seconds = on_gpu if engine == "cupy" else 0.25
        speeds.note_speed(job, engine)

    monkeypatch.setitem(speeds.COMPILE_SECONDS, Job, 0.6)
    monkeypatch.setattr(choice, "note_speed", note)
    assert engines_of_sweeps(5) == expected


def test_a_card_that_is_weak_in_float64_is_never_tried(emulated_gpu, monkeypatch):
    rtx_3060 = {"ClockRate": 1_777_000, "SingleToDoublePrecisionPerfRatio": 32}
    monkeypatch.setattr(type(emulated_gpu), "rating", rtx_3060)
    monkeypatch.setitem(emulated_gpu.card, "multiProcessorCount", 28)
    monkeypatch.setattr(speeds, "CORES", 8)
    assert engines_of_sweeps(2) == ["native"] * 2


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


@pytest.mark.parametrize("name", ["numpy", "native"])
def test_a_named_engine_does_all_of_a_commands_work(cli, monkeypatch, name):
    used, run_on = set(), Engines._on
    monkeypatch.setattr(Engines, "_on", lambda s, on, job: used.add(on) or run_on(s, on, job))
    loss = f"(x - {len(name)}.37)^2 + y^4"  # new, so that it is surveyed
    assert cli(f"run --json --loss '{loss}' --engine {name} --optimizer lbfgs")[0] == 0
    assert used == {name}


@pytest.mark.parametrize("name", ["numpy", "auto"])
def test_no_engine_keeps_a_program_that_has_left_its_cache(name):
    run, grid = SCENE.runs[0], np.linspace(0.01, 0.1, 100_000)
    job = JobBuilder(SCENE, run, {"lr": grid}).judged(CancelToken())
    Engines(name).run(job)
    program = weakref.ref(job.program)
    del job
    judge_program.cache_clear()
    gc.collect()
    assert program() is None
