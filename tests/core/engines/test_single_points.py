"""When a line search asks for point after point, its job is set up only once."""

import numpy as np
import pytest

from core.analysis.terrain.sample import MANY_CALLS, Sampler
from core.cancel import CancelToken
from core.data.source import Generated
from core.engines.choice import Engines
from core.errors import Cancelled, EngineError
from core.objectives.landscape import landscape_of

POINTS = np.random.default_rng(2).normal(size=(MANY_CALLS + 3, 3))


def test_each_point_gets_its_own_values(engine):
    sampler = Sampler(landscape_of("c z^3 + y sin(z) + 5x", {"c": 7.0}), Engines(engine))
    for point in POINTS:
        x, y, z = point
        assert sampler.value(point) == pytest.approx(7 * z**3 + y * np.sin(z) + 5 * x, rel=1e-14)
        slopes = [[5, np.sin(z), 21 * z * z + y * np.cos(z)]]
        np.testing.assert_allclose(sampler.gradient(point[None]), slopes, rtol=1e-14, strict=True)
    x, y, z = np.moveaxis(few := POINTS[:4].reshape(2, 2, 3), -1, 0)
    np.testing.assert_allclose(sampler.value(few), 7 * z**3 + y * np.sin(z) + 5 * x, rtol=1e-14)


def test_each_point_reads_the_whole_table(engine):
    data = Generated("neuron", 37, 0.2, 3)
    sampler = Sampler(landscape_of("(tanh(a x + b) - y)^2", {}, data), Engines(engine))
    for point in POINTS[:, :2]:
        errors = np.tanh(point[0] * data.values("x") + point[1]) - data.values("y")
        assert sampler.value(point) == pytest.approx(np.mean(errors**2), rel=1e-13)


def test_a_series_of_points_can_be_cancelled(engine):
    sampler = Sampler(landscape_of("x y z", {}), Engines(engine), token := CancelToken())
    for point in POINTS:
        sampler.value(point)
    token.cancel()
    with pytest.raises(Cancelled):
        sampler.value(POINTS[0])


def test_an_engine_that_fails_in_the_middle_is_named(emulated_gpu, monkeypatch):
    sampler = Sampler(landscape_of("x y z", {}), Engines("cupy"))
    for point in POINTS:
        sampler.value(point)
    monkeypatch.setattr(emulated_gpu, "asarray", None)
    with pytest.raises(EngineError, match="the cupy engine failed"):
        sampler.value(POINTS[0])
