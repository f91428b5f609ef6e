"""On a GPU, a long cell is spread over many launches."""

import sys

import numpy as np
import pytest
from msgspec.structs import replace

from core.analysis.maps.sweep import SweepAxis, sweep
from core.analysis.runs.judging import trace_path
from core.analysis.training.jobs import TrainingJobs
from core.cancel import CancelToken
from core.data.source import Generated
from core.engines.arrays.job import ArrayJob
from core.engines.choice import Engines, require_engine
from core.engines.job import Job
from core.errors import Cancelled
from core.scene.training_gallery import TRAINING_GALLERY
from tests.support import scene_of

pytestmark = pytest.mark.parametrize(
    "engine", ["emulated", pytest.param("cupy", marks=pytest.mark.gpu)], indirect=True
)
AXES = [SweepAxis("lr", 0.01, 30, 6, True), SweepAxis("beta", 0, 1.1, 3)]
ON_A_TABLE = "(a x + b - y)^2 + sin(a)", (1, 1), "momentum:lr=0.1", 70


@pytest.fixture
def pause_at_once(engine, monkeypatch):
    """Once called, every kernel pauses as soon as it can. Returns the list of launches."""
    require_engine(engine)
    cupy_engine, cupy_kernel = (sys.modules[f"core.engines.cupy_{n}"] for n in ("engine", "kernel"))

    def begin():
        launches, launch = [], cupy_kernel.Kernel._launch
        monkeypatch.setattr(cupy_engine, "LONG_CELL", {Job: 0, ArrayJob: 0})
        monkeypatch.setattr(cupy_kernel, "FIRST_PAUSE", 0)
        monkeypatch.setattr(cupy_kernel, "LAUNCH_SECONDS", 0)
        monkeypatch.setattr(
            cupy_kernel.Kernel, "_launch", lambda *a: launches.append(1) or launch(*a)
        )
        return launches

    return begin


def test_a_map_and_a_path_do_not_change(engine, pause_at_once):
    scene = scene_of(*ON_A_TABLE, data=Generated("line", 600, 0.3, 1))

    def results():
        path = trace_path(scene, scene.runs[0], Engines(engine))
        return sweep(scene, scene.runs[0], AXES, Engines(engine)), path.weights, path.reached

    whole = results()
    launches = pause_at_once()
    np.testing.assert_equal(results(), whole)
    assert len(np.unique(whole[0]["verdict"])) > 2
    assert len(launches) > 50


@pytest.mark.parametrize("shared_bytes", [65536, 4096], ids=["in shared memory", "too large"])
def test_a_map_of_networks_does_not_change(engine, pause_at_once, monkeypatch, shared_bytes):
    monkeypatch.setitem(require_engine(engine)._card, "sharedMemPerBlockOptin", shared_bytes)
    scene = replace(TRAINING_GALLERY["spiral"].scene, steps=12)
    axes = [SweepAxis("lr", 0.01, 0.1, 3), SweepAxis("beta", 0, 0.5, 3)]
    whole = sweep(scene, scene.runs[-1], axes, Engines(engine))
    launches = pause_at_once()
    paused = sweep(scene, scene.runs[-1], axes, Engines(engine))
    # A compiler may fuse the two kernels' arithmetic differently.
    np.testing.assert_allclose(paused["final_loss"], whole["final_loss"], rtol=1e-12)
    assert len(launches) > 12


def test_one_long_run_can_be_cancelled(engine, pause_at_once):
    scene, token = scene_of(*ON_A_TABLE, data=Generated("line", 600, 0.3, 1)), CancelToken()
    launches = pause_at_once()
    token.on_check = lambda: len(launches) == 3 and token.cancel()
    with pytest.raises(Cancelled):
        trace_path(scene, scene.runs[0], Engines(engine), token)
    assert len(launches) == 3


def test_a_short_stretch_uses_the_kernel_of_its_long_run(engine):
    require_engine(engine)
    from core.engines.cupy_engine import _compile_arrays

    scene = replace(TRAINING_GALLERY["spiral"].scene, steps=2000)
    jobs = TrainingJobs(scene, scene.runs[-1])
    jobs.judged_cells(Engines(engine), CancelToken())
    compiled = _compile_arrays.cache_info().misses
    jobs.advance(jobs.first_state, 2, 1, 1, Engines(engine), CancelToken())
    assert _compile_arrays.cache_info().misses == compiled
