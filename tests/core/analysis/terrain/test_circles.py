import numpy as np
import pytest

from core.analysis.terrain.kinds import lowest_on_circles
from core.analysis.terrain.sample import Sampler
from core.objectives.landscape import landscape_of


@pytest.mark.parametrize("slope", [0.3, -0.77, 5, 1.001])
@pytest.mark.parametrize("wall", ["1000 abs({})", "1e6 ({})^2", "sqrt(abs({}))"])
def test_the_lower_way_out_of_a_narrow_valley_is_found(wall, slope):
    """Both ways look alike at first, and the samples lie far above the floor."""
    text = wall.format(f"y - ({slope}) x") + " - x/1000"
    point, height, doubt = lowest_on_circles(
        Sampler(landscape_of(text, {})), np.zeros((1, 2)), np.ones(1)
    )
    way = np.array([1, slope]) / np.hypot(1, slope)
    assert point[0] == pytest.approx(way, abs=1e-7)
    assert height[0] == pytest.approx(-way[0] / 1000, abs=1e-7)
    assert doubt[0] < 1e-6


def test_a_deep_slit_is_not_given_up_for_a_broad_hollow():
    sampler = Sampler(landscape_of("min(60 abs(y - 0.3) + 60 relu(-x) - 2, x/10)", {}))
    point, height, _ = lowest_on_circles(sampler, np.zeros((1, 2)), np.ones(1))
    assert point[0] == pytest.approx([np.sqrt(0.91), 0.3])
    assert height[0] == pytest.approx(-2)
