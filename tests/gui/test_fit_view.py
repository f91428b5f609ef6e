from itertools import combinations

import pytest
from msgspec.structs import replace

from core.scene.edits import with_view
from core.scene.gallery import GALLERY, gallery_scene
from core.scene.training_gallery import TRAINING_GALLERY
from gui.views import marks
from gui.views.fit import FitView
from gui.views.training.fit import NetworkFitView


def painted(launch, monkeypatch, scene, mark):
    """The arguments of each such mark, in one frame of the fit view."""
    app, calls = launch(with_view(scene, panels=("fit",))), []
    app.session.playback.seek(scene.steps - 1)
    app.settle()
    with monkeypatch.context() as patch:
        patch.setattr(marks, mark, lambda _, *arguments: calls.append(arguments))
        app.window.findChild(FitView).viewport().repaint()
    return calls


@pytest.mark.parametrize("words", [1, 7])
def test_long_names_do_not_cover_each_other(words, launch, monkeypatch):
    scene = gallery_scene(GALLERY["neuron"])
    runs = tuple(replace(run, name="name " * words + str(run.id)) for run in scene.runs)
    labels = painted(launch, monkeypatch, replace(scene, runs=runs), "draw_label")
    boxes = [box for box, text, *_ in labels if text.startswith("name")]
    assert len(boxes) == 3
    assert not any(a.intersects(b) for a, b in combinations(boxes, 2))


def test_a_small_batch_is_not_hidden_under_a_larger_one(launch, monkeypatch):
    scene = gallery_scene(GALLERY["neuron"])
    _, small, large = scene.runs
    styles = [style for _, style, *_ in painted(launch, monkeypatch, scene, "draw_marker")]
    assert styles == [large.style] * 16 + [small.style] * 4


def test_the_first_painting_makes_room_for_long_class_names(launch):
    app = launch(with_view(replace(TRAINING_GALLERY["penguins"].scene, steps=5), panels=("fit",)))
    view = app.window.findChild(NetworkFitView)
    settled = view.viewport().grab().toImage()
    view.fit_left_axis([])  # as wide as it is before the classes are known
    view.plotItem.layout.activate()
    assert view.viewport().grab().toImage() == settled
