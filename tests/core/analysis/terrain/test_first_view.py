"""Where standard test functions open when they are typed in."""

import numpy as np
import pytest

from core.analysis.runs.judging import trace_path
from core.analysis.surveyed_edits import with_loss, with_table
from core.analysis.terrain.sample import Sampler, grid
from core.data.losses import ready_formula
from core.data.reader import open_table
from core.engines.choice import Engines
from core.scene.gallery import OPENING, gallery_scene
from tests.support import ROOT, cases

FUNCTIONS = cases("test-functions")
# The textbook's minimum or, where they deepen without end, a point among the nearest features.
SHOWN = {
    **dict.fromkeys(
        ("Ackley", "Cross-in-tray", "Eggholder", "Holder", "Schwefel", "xcosy"), (0, 0)
    ),
    **dict.fromkeys(("x sin x", "x+2sin", "logcosh"), (0,)),
    **{"Beale": (3, 0.5), "Booth": (1, 3), "Bukin 6": (-10, 1), "Easom": (np.pi, np.pi)},
    **{"Goldstein": (0, -1), "McCormick": (-0.547, -1.547), "Michalewicz": (2.2, 1.57)},
    **{"far Rastrigin": (100, 0), "box": (1, 2), "kinked": (1.6, 2), "diag pole": (0.5, 0.5)},
    **{"x+1/x": (1,), "LJ": (1.122,), "Forrester": (0.757,), "x^3-3x": (1,)},
}


def opened(name):
    return with_loss(gallery_scene(OPENING), FUNCTIONS[name])


@pytest.mark.parametrize("name", FUNCTIONS)
def test_the_view_is_not_aliased_and_gd_can_be_seen_to_move(name):
    scene = opened(name)
    low, high = np.transpose(scene.view.region)
    assert abs(low + high).max() < 250 or name == "slow"
    assert ((low < scene.start) & (high > scene.start)).all()
    if name in SHOWN:
        assert ((low < SHOWN[name]) & (high > SHOWN[name])).all()
    line = low + np.linspace(0.01, 0.99, 5000)[:, None] * (high - low)
    assert (np.diff(np.diff(Sampler(scene.landscape).value(line)) > 0)).sum() <= 30
    path = trace_path(scene, scene.runs[0], Engines())
    assert (np.ptp(path.weights, axis=0) / (high - low)).max() > 0.025


@pytest.mark.parametrize(
    ("name", "minimum"),
    [("x+1/x", [1]), ("box", [1, 2]), ("LJ", [2 ** (1 / 6)]), ("diag pole", [0.5, 0.5])],
)
def test_the_start_is_on_the_minimums_side_of_a_pole(name, minimum):
    path = trace_path(scene := opened(name), scene.runs[0], Engines())
    assert path.weights.sum(-1).min() > 0
    assert abs(path.weights[-1] - minimum).sum() < 0.5 * abs(path.weights[0] - minimum).sum()


@pytest.mark.parametrize(("name", "highest"), [("LJ", 5), ("Morse", 5), ("x^x", 2), ("logcosh", 5)])
def test_no_wall_dwarfs_the_well(name, highest):
    scene = opened(name)
    assert np.nanmax(Sampler(scene.landscape).value(grid(scene.view.region, 500))) < highest


def test_bukin_and_separable_classes_get_a_view_of_ordinary_size():
    data = open_table(ROOT / "tests/cases/tables/separable.csv").data
    fit = with_table(gallery_scene(OPENING), data, ready_formula("logistic", data, "x", "y"))
    for scene in (opened("Bukin 6"), fit):
        assert 2 < np.ptp(scene.view.region, axis=1).max() < 20
