"""What a card says must be true of the run that it is on."""

import re

import pytest
from msgspec.structs import replace
from PySide6.QtCore import Qt

from core.engines.job import Control
from core.experiments.outcome import outcome_of
from core.gallery import GALLERY
from core.scene.defaults import completed, gallery_scene
from core.scene.edits import with_setting
from core.scene.spec import read_spec
from gui.panels.theory_words import advice_for
from gui.text import tr
from tests.support import ROOT, scene_of

RINGS = "Underdamped: it overshoots and rings. At this γ, β = 0.78 settles fastest."


def scene_on(loss, spec):
    if loss in GALLERY:
        return completed(replace(gallery_scene(GALLERY[loss]), runs=(read_spec(spec),)))
    return scene_of(loss, (-1.85, 1.15), spec, 201)


def advice_of(scene):
    outcome = outcome_of(scene, "auto", Control())
    return advice_for(scene.runs[0], outcome.paths[0], outcome.diagnoses[outcome.paths[0]])


@pytest.mark.parametrize(
    ("loss", "spec", "words"),
    [
        # The bowl's curvatures are 1 and 25. While the roots are complex the rate is √β.
        ("bowl", "momentum:lr=0.014,beta=0.998", RINGS),
        ("bowl", "momentum:lr=0.014,beta=0.9999", RINGS),
        ("bowl", "momentum:lr=0.014,beta=0.7", "rings across the valley, and creeps along"),
        ("bowl", "gd:lr=0.0765", "zigzags across the valley, and creeps along"),
        ("bowl", "gd:lr=0.04", "Overdamped: it creeps in"),
        ("bowl", "gd:lr=0.1", "Keep γ below 0.08; 0.0769 settles fastest"),
        ("bowl", "momentum:lr=0.014,beta=1.05", "Keep β below 1; 0.78 settles fastest"),
        ("bowl", "adamw", "Try more steps"),  # the decay pulls towards this minimum
        ("(x - 1)^2 + y^2", "adam:lr=0.1,weight_decay=1", "held off the minimum"),
        ("beale", "gd:lr=0.02", "The wand"),
        ("x^2 + x^4 + y^2", "momentum:lr=0.01,beta=0.999", "Underdamped"),
        ("|x| + |y|", "momentum:lr=0.1,beta=0.9999", "too little friction"),
        ("|x| + |y|", "momentum:lr=0.1,beta=1.2", "Nothing damps it"),
        ("|x| + |y|", "momentum:lr=0.1,beta=0.3", "at a kink, a decaying one"),
        ("|x| + |y|", "momentum:lr=0.1,beta=-0.3", "at a kink, a decaying one"),
        ("|x| + |y|", "gd:lr=0.1,schedule=cosine", "has decayed"),
        ("x^2 + 10y^2", "gd:lr=0.08", "zigzags across"),  # by a factor of −0.6
        ("x^2 + y^2", "lion:lr=0.1", "do not shrink with the slope"),
        ("|x| + |y|", "newton", "no curvature here"),
        ("x^2 - y^2", "newton", "be it a minimum or not"),
        ("sqrt(1 + x^2) + y^2", "newton", "It runs away"),  # x becomes −x³
        ("bowl", "sgd:lr=0.1,noise=2", "Keep γ below 0.08."),
        ("(1 - x)^2 + 100(y - x^2)^2", "sgd:lr=0.0001,noise=300", "far from the minimum"),
        ("line", "sgd:lr=0.24,batch=1", "minibatches are too steep"),
        ("bowl", "sgd:lr=0.025,noise=2,average=78", "Its mean jitters less"),
    ],
)
def test_advice(loss, spec, words):
    assert words in advice_of(scene_on(loss, spec))


def test_advice_at_the_end_of_float64_prints_no_warning():
    scene = scene_of("tanh(x) + tanh(y)", (1.7e308, 1.7e308), "gd:lr=1e-9")
    assert advice_of(scene).endswith(".")


def test_a_run_that_was_steered_over_the_edge_is_told_so():
    assert "steered" in advice_of(with_setting(scene_on("bowl", "gd:lr=0.05"), 0, "lr", 0.2, 49))


def test_averaging_as_the_card_suggests_does_lower_the_floor(app):
    assert "averaging lowers the floor" in app.cards[1].advice.text()
    app.more(1, "Average")
    path = app.outcome.paths[1]
    assert path.average.losses[-50:].mean() < path.losses[-50:].mean() / 2


@pytest.mark.parametrize("language", ["en", "ar"])
def test_the_longest_advice_fits_its_two_lines(language, app):
    app.window.choose_language(language)
    app.settle()
    lines = app.cards[0].advice
    source = (ROOT / "gui/panels/theory_words.py").read_text(encoding="utf-8")
    sentences = [tr(text) for text in re.findall(r'"([A-Z][^"{}\n]+\.)"', source)]
    remedy = tr(
        "At this {other}, {symbol} = {value} settles fastest.", other="β", symbol="γ", value=0.00383
    )
    happening = tr("It zigzags across the valley, and creeps along it.")
    assert len(sentences) > 20
    for text in (*sentences, f"{happening} {remedy}"):
        needed = lines.fontMetrics().boundingRect(lines.rect(), Qt.TextFlag.TextWordWrap, text)
        assert needed.height() <= lines.height(), text
