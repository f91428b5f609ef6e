"""A file as format 2 was first written. It is never regenerated: people have files like it."""

import numpy as np
import pytest

from core.analysis.runs.judging import trace_path
from core.analysis.terrain.sample import Sampler
from core.data.source import BadCell, Column, Stored
from core.engines.choice import Engines
from core.scene.storage import open_document
from tests.support import ROOT


def stored(*values):
    return np.array(values, "<f8").tobytes()


def test_the_sample_opens_whole():
    scene = open_document(ROOT / "tests/cases/format-2.descent")
    columns = (
        Column("hours", stored(1, 3, 4, 5)),
        Column("passed", stored(0, 1, 0, 1), labels=("no", "yes")),
        Column("age", stored(20, np.nan, 23, 24), BadCell(4, "", "missing")),
    )
    assert scene.data == Stored("class.csv", columns, skipped=1)
    assert scene.landscape.weights == ("w[1]", "w[2]")
    margins = np.array([1, -3, 4, -5])
    assert Sampler(scene.landscape).value(np.array([1.0, 0])) == pytest.approx(
        np.logaddexp(0, margins).mean()
    )


def test_the_sample_with_a_typed_rule_opens_whole():
    scene = open_document(ROOT / "tests/cases/format-2-rule.descent")
    (run,), view = scene.runs, scene.view
    assert (run.name, run.start, run.id, run.style, view.selected) == ("Mine", (2,), 7, 1, 7)
    assert (view.loss_quantity, view.log_log, view.predicted_rate) == ("distance", True, True)
    assert trace_path(scene, run, Engines()).weights[:, 0].tolist() == [2, 1, 0]
