import numpy as np
import pytest
from PySide6.QtCore import QSize
from PySide6.QtGui import QColor

from core.analysis.defaults import framed
from core.data.source import Generated
from core.scene.edits import with_view
from gui.export.offscreen import OffscreenViews
from gui.style.theme import DARK
from gui.views.overlays.trial_marks import numbered
from tests.gui.driver import pixels_of
from tests.support import scene_of

TABLE = Generated("line", 20, 0.8, 3)


def paused(launch, loss, start, spec, **fields):
    app = launch(with_view(scene_of(loss, start, spec, 20, **fields), panels=("contour",)))
    app.playback.seek(0)
    app.settle()
    return app


def count(picture, box, colour):
    part = picture[int(box.top()) : int(box.bottom()), int(box.left()) : int(box.right())]
    return (abs(part - QColor(colour).getRgb()[:3]).sum(-1) < 60).sum()


@pytest.mark.parametrize(
    ("loss", "start", "spec", "data"),
    [
        ("(1 - x)^2 + 100(y - x^2)^2", (-1.2, 1), "backtracking", None),
        ("x^4 - 3x", 1.5, "exact-search", None),
        ("(a x + b - y)^2", (-1, 3), "lbfgs", TABLE),
    ],
)
def test_the_inset_shows_the_slice_clear_of_the_anatomy(launch, loss, start, spec, data):
    app = paused(launch, loss, start, spec, data=data)
    picture, (anatomy, search) = app.picture(app.plane), app.plane.overlays
    colour, card = app.session.theme.run_colour(app.scene.runs[0].style), search.card
    assert count(picture, card, colour) > 100
    assert count(picture, card, app.session.theme.paper) > 0.5 * card.width() * card.height()
    assert anatomy.cards()
    assert not any(map(card.intersects, anatomy.cards() + anatomy.occupied()))

    app.session.document.look(overlays=())
    app.settle()
    assert count(app.picture(app.plane), card, colour) < 100


def test_the_trials_are_marked_on_the_landscape_only_while_paused(launch):
    app = paused(launch, "(x^2 + 7y^2)/2", (1, 0.3), "backtracking:lr=0.8")
    theme, picture, search = app.session.theme, app.picture(app.plane), app.plane.overlays[1]
    colour = theme.run_colour(app.scene.runs[0].style)
    points = np.array([1, 0.3]) - np.array([[0.8], [0.4], [0.2]]) * [1, 2.1]
    for (x, y), fill in zip(
        app.plane.frame.to_pixels(points).astype(int),
        (theme.paper, theme.paper, colour),
        strict=True,
    ):
        assert abs(picture[y, x] - QColor(fill).getRgb()[:3]).sum() < 30

    app.playback.playing = True
    app.plane.prepare()
    assert search.shown is None
    app.playback.playing = False


def test_only_a_line_search_has_an_inset_and_a_count(launch):
    app = paused(launch, "x^2 + 3y^2", (1, 1), "flow")
    assert app.plane.overlays[1].card is None
    assert "evaluations" not in app.cards[0].verdict.text()


def test_an_exported_picture_has_the_inset():
    scene = with_view(framed(scene_of("x^2 + 3y^2", (1, 1), "cg", 5)), panels=("contour",))
    views = OffscreenViews(scene, QSize(1000, 620), DARK, "numpy")
    views.pose(0)
    picture, plot = pixels_of(views.image()), views.views.panels["contour"].view.currentWidget()
    card = plot.overlays[1].card.translated(plot.mapTo(views, plot.rect().topLeft()))
    views.finish()
    assert count(picture, card, DARK.run_colour(scene.runs[0].style)) > 100


def test_trials_that_share_a_dot_share_a_label():
    assert numbered([6, 1, 3, 4, 5]) == "2, 4–7"
