"""The loss view's other quantities, and the eigenvector and scaling overlays, on the screen."""

import numpy as np
import pytest
from PySide6.QtCore import QSize
from PySide6.QtGui import QColor

from core.analysis.defaults import framed
from core.scene.edits import with_view
from core.scene.model import View
from gui.export.offscreen import OffscreenViews
from gui.style.theme import LIGHT
from gui.views.overlays.spokes import spoke_length
from tests.gui.driver import pixels_of
from tests.support import scene_of

BOWL = "(x^2 + 7y^2)/2"
SQUARE = ((-3.0, 3.0), (-3.0, 3.0))


def scene_with(loss, start, spec, steps=100, **view):
    view = {"panels": ("contour", "loss"), "overlays": (), "region": SQUARE} | view
    return scene_of(loss, start, spec, steps, view=View(**view))


def choose(app, panel, text):
    app.choose(app.tools(panel)[0].menu(), text)


def notes_of(plot):
    return plot.notes(plot.frame.rect).text


def has_colour(picture, pixel, colour, radius=4):
    x, y = np.rint(pixel).astype(int)
    patch = picture[y - radius : y + radius + 1, x - radius : x + radius + 1]
    return abs(patch - QColor(colour).getRgb()[:3]).sum(-1).min() < 150


def test_each_quantity_is_drawn_and_named_and_the_first_look_comes_back(launch):
    app = launch(scene_with("(3x^2 + 7y^2)/2", (2, 1), "gd:lr=0.05"))
    app.press("End")
    loss, title = app.view("loss"), app.window.views.panels["loss"].title
    first = app.picture(loss)
    assert loss.measured is None  # nothing is computed until it is chosen
    for name, size in (("Distance to the minimum", 2), ("Norm of the gradient", 6)):
        choose(app, "loss", name)
        assert title.text() == name
        at = loss.frame.to_pixels(np.array([80, np.log10(size * 0.85**80)]))
        assert app.has_ink_near(loss, 0, at, 2)
    choose(app, "loss", "Loss")
    assert (abs(app.picture(loss) - first).sum(-1) > 30).mean() < 0.002


def test_log_log_axes_space_the_decades_evenly_and_a_click_finds_its_step(launch):
    app = launch(scene_with("x^4 + y^4", (1, 1), "gd:lr=0.05", 10_000, loss_quantity="distance"))
    choose(app, "loss", "Log-log")
    app.press("End")
    loss = app.view("loss")
    a, b, c = loss.frame.to_pixels(loss.points_of(app.outcome.paths[0])[[100, 1000, 10_000]])
    assert b == pytest.approx((a + c) / 2, abs=1)  # 1/√k is straight
    assert app.has_ink_near(loss, 0, (a + b) / 2, 2)
    app.click(loss.viewport(), a)
    assert app.playback.position == pytest.approx(100, abs=2)


def test_the_predicted_rate_runs_dashed_beside_its_curve(launch):
    app = launch(scene_with(BOWL, (2, 1), "gd:lr=0.1"))
    app.press("End")
    choose(app, "loss", "The predicted rate")
    loss = app.view("loss")
    picture, colour = app.picture(loss), LIGHT.runs[0]
    start, end = loss.frame.to_pixels(loss.points_of(app.outcome.paths[0])[[60, 90]])
    inked = [has_colour(picture, at - (0, 6), colour, 1) for at in np.linspace(start, end, 60)]
    assert np.mean(inked) > 0.4
    assert "×0.81" in notes_of(loss)
    assert "local" not in notes_of(loss)


def test_a_run_without_a_minimum_has_a_note_and_no_curve(launch):
    app = launch(scene_with("exp(-x) + y^2", (0, 1), "gd:lr=0.1", loss_quantity="distance"))
    app.press("End")
    assert not len(app.ink(app.view("loss"), 0))
    assert "no known minimum" in notes_of(app.view("loss"))


def test_eigenvectors_ride_on_the_marker_and_negative_curvature_has_its_own_colour(launch):
    app = launch(scene_with("x y", (1, 0.5), "gd:lr=0.5", 3))
    choose(app, "contour", "The Hessian")
    app.playback.set_playing(False)
    app.playback.seek(0.5)
    app.settle()
    frame, picture = app.plane.frame, app.picture(app.plane)
    centre, reach = frame.to_pixels(np.array([0.875, 0.25])), 0.7 * spoke_length(frame.rect)
    for side in (-1, 1):
        assert has_colour(picture, centre + side * reach * np.array([1, -1]), LIGHT.ink)
        assert has_colour(picture, centre + side * reach * np.array([1, 1]), LIGHT.alarm)


def test_the_ellipse_has_the_rules_proportions_and_other_rules_get_a_note(launch):
    app = launch(scene_with(BOWL, (2, 1), "adagrad:lr=0.01", 3, overlays=("scaling",)))
    app.playback.set_playing(False)
    app.playback.seek(0)
    app.settle()
    frame, style = app.plane.frame, app.scene.runs[0].style
    centre, radius = frame.to_pixels(np.array([2, 1])), spoke_length(frame.rect)
    for angle in (0, 0.8, 2.4, 4):
        at = centre + radius * np.array([np.cos(angle), 2 / 7 * np.sin(angle)])
        assert app.has_ink_near(app.plane, style, at, 2.5)
    assert not app.has_ink_near(app.plane, style, centre - (0, radius))
    app.session.document.show(scene_with(BOWL, (2, 1), "gd:lr=0.01", 3, overlays=("scaling",)))
    app.settle()
    assert "not adaptive" in notes_of(app.plane)


@pytest.mark.parametrize(
    "change",
    [{"overlays": ("hessian",)}, {"overlays": ("scaling",)}, {"loss_quantity": "gradient"}],
)
def test_an_export_has_them(change):
    scene, pictures = framed(scene_with(BOWL, (2, 1), "adam:lr=0.1")), []
    for each in (scene, with_view(scene, **change)):
        views = OffscreenViews(each, QSize(800, 600), LIGHT, "auto")
        views.pose(50, moving=True)
        pictures.append(pixels_of(views.image()))
        views.finish()
    coloured = [(np.ptp(picture, axis=-1) > 80) | (picture.sum(-1) < 220) for picture in pictures]
    assert (coloured[1] & ~coloured[0]).sum() > 120
