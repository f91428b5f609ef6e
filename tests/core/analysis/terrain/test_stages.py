import numpy as np

from core.analysis.terrain.sample import Sampler
from core.analysis.terrain.surfaces import contours_of
from core.data.source import Generated
from core.objectives.landscape import landscape_of


def test_a_stage_that_builds_on_the_last_has_the_loss_at_every_point():
    data, window = Generated("neuron", 5000, 0.2, 1), ((-1.0, 2.0), (-3.0, 0.5))
    sampler = Sampler(landscape_of("(tanh(a x + b) - y)^2", {}, data))
    *coarser, last = contours_of(sampler, window, window, (129, 129), with_losses=True)
    assert [stage.resolution.points for stage in coarser] == [33, 65]
    x, y, b = data.values("x"), data.values("y"), np.linspace(-3, 0.5, 129)[:, None]
    for row in (0, 1, 2, 4, 77, 128):
        expected = np.mean((np.tanh((-1 + 3 * row / 128) * x + b) - y) ** 2, axis=1)
        np.testing.assert_allclose(last.losses[row], expected, rtol=1e-12)
