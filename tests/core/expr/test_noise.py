import numpy as np
import pytest
from scipy import stats

from core.expr.noise import threefry, word
from tests.support import path_of


@pytest.mark.parametrize(
    ("key", "counter", "expected"),
    [  # Random123's known answers
        ((0, 0), (0, 0), (0x6B200159, 0x99BA4EFE)),
        ((2**32 - 1,) * 2, (2**32 - 1,) * 2, (0x1CB996FC, 0xBB002BE7)),
        ((0x13198A2E, 0x03707344), (0x243F6A88, 0x85A308D3), (0xC4923A9C, 0x483DF7A0)),
    ],
)
def test_threefry(key, counter, expected):
    result = threefry(tuple(map(word, key)), tuple(map(word, counter)))
    assert tuple(node.value for node in result) == expected


def draws(spec="sgd:lr=1,noise=1", steps=50_000, **options):
    return -np.diff(path_of("0x + 0y", (0, 0), spec, steps, **options).weights, axis=0)


def test_noise_is_independent_standard_normal():
    noise = np.vstack([draws(seed=seed) for seed in range(20)])
    for column in noise.T:
        assert stats.kstest(column, "norm").pvalue > 0.01
    correlations = np.corrcoef([*noise[1:].T, *noise[:-1].T]) - np.eye(4)
    assert abs(correlations).max() < 4 / np.sqrt(len(noise))


def test_a_slider_does_not_reshuffle_the_noise_but_a_seed_does():
    plain = draws(steps=50)
    np.testing.assert_allclose(draws("sgd:lr=0.5,noise=6", 80)[:50], 3 * plain, atol=1e-12)
    assert not np.isclose(draws(steps=50, seed=2**32 - 1), plain).any()
