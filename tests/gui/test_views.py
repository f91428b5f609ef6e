import gc

import numpy as np
import pytest
import shiboken6
from PySide6.QtCore import QPointF
from PySide6.QtGui import QOpenGLFunctions
from PySide6.QtTest import QTest

from core.errors import UserError
from core.scene.gallery import GALLERY
from core.scene.model import View
from gui.dialogs.view_range import RangeDialog
from gui.views.surface import gl, host
from tests.support import scene_of


def on_surface(app, weights):
    stage = app.surface.projection
    low, high = np.transpose(stage.surface.region)
    return stage.to_screen(stage.world((np.asarray(weights) - low) / (high - low)))


def test_every_run_is_drawn_through_its_iterates_in_every_view(app):
    app.press("End")
    loss = app.view("loss")
    for run, path in app.outcome.shown:
        step = 3
        assert app.has_ink_near(app.plane, run.style, app.plane.frame.to_pixels(path.weights[step]))
        assert app.has_ink_near(app.view("surface"), run.style, on_surface(app, path.weights[step]))
        assert app.has_ink_near(loss, run.style, loss.frame.to_pixels(loss.points_of(path)[60]))


def test_the_ball_moves_smoothly_between_iterates_and_scrubbing_back_erases(launch):
    app = launch(scene_of("x^2 + y^2", (-2, 1), "gd:lr=0.4", 10, view=View(overlays=())))
    halfway, later = np.array([-1.2, 0.6]), np.array([-0.4, 0.2])
    for position, reached in ((10, True), (0.5, False)):
        app.playback.seek(position)
        app.settle()
        assert app.has_ink_near(app.plane, 0, app.plane.frame.to_pixels(halfway), 2)
        assert app.has_ink_near(app.plane, 0, app.plane.frame.to_pixels(later)) == reached
        assert app.has_ink_near(app.view("surface"), 0, on_surface(app, halfway), 6)
        assert app.has_ink_near(app.view("surface"), 0, on_surface(app, later)) == reached


def test_the_contour_view_has_equal_scale_and_marks_the_minimum(app):
    frame = app.plane.frame
    origin, corner = frame.to_pixels(np.array([[0, 0], [1, 1]]))
    assert corner[0] - origin[0] == pytest.approx(origin[1] - corner[1], rel=1e-3)
    app.press("F")
    app.session.document.look(overlays=())
    x, y = origin.astype(int)
    assert app.picture(app.plane)[y - 1 : y + 2, x - 1 : x + 2].sum(-1).min() < 330


def test_dragging_the_start_is_one_step_to_undo(app):
    before, frame = app.scene, app.plane.frame
    app.drag(app.plane.viewport(), *frame.to_pixels(np.array([before.start, (0.5, 1)])))
    assert app.outcome.paths[0].weights[0] == pytest.approx((0.5, 1), abs=0.02)
    app.press("Ctrl+Z")
    assert app.scene == before


def test_pan_and_zoom_resample_but_recompute_no_run(app):
    outcome, viewport = app.outcome, app.plane.viewport()
    width = np.ptp(app.plane.contours.window[0])
    app.scroll(viewport, (300, 80), 480)
    assert np.ptp(app.plane.contours.window[0]) < 0.6 * width
    left = app.plane.contours.window[0][0]
    app.drag(viewport, (300, 60), (200, 60))
    assert app.plane.contours.window[0][0] > left
    assert app.plane.contours.window == app.plane.frame.window == app.surface.surface.region
    assert app.outcome is outcome
    app.press("Ctrl+0")
    assert np.ptp(app.plane.contours.window[0]) == pytest.approx(width)


def test_the_value_under_the_cursor(launch):
    app = launch(scene_of("x^2 + 3y^2", (-2, 1), "gd"))
    QTest.mouseMove(
        app.plane.viewport(), QPointF(*app.plane.frame.to_pixels(np.array([1, -1]))).toPoint()
    )
    app.settle()
    assert float(app.plane.readout.partition("=")[2]) == pytest.approx(4, abs=0.1)


def test_the_surface_turns_zooms_and_takes_a_click(app):
    before = app.picture(app.view("surface"))
    app.drag(app.surface, (100, 100), (140, 130))
    app.scroll(app.surface, (100, 100), 120)
    camera = app.scene.view.camera
    assert (camera.azimuth, camera.elevation) == (-64, 50)
    assert camera.zoom > 1
    assert (abs(app.picture(app.view("surface")) - before).sum(-1) > 20).mean() > 0.1
    app.click(app.surface, on_surface(app, (-1, 0.5)))
    assert app.scene.start == pytest.approx((-1, 0.5), abs=0.04)


def test_one_weight_gets_a_curve_with_step_arrows(launch):
    app = launch(scene_of("x^2", -2, "gd:lr=0.9", 8))
    app.press("End")
    assert not app.window.views.panels["surface"].isVisible()
    start, end = app.plane.frame.to_pixels(np.array([[-2, 4], [1.6, 2.56]]))
    forward = (end - start) / np.hypot(*(end - start))
    for side in (1, -1):
        barb = end - 12.5 * forward + side * 3.3 * forward[::-1] * (1, -1)
        assert app.has_ink_near(app.plane, 0, barb, 1.5)


def test_divergence_leaves_an_arrow_at_the_edge_and_the_rest_readable(app):
    top = app.view("loss").scale.top
    app.type(app.cards[0].sliders["lr"].field, "1e6")
    app.press("End")
    assert app.cards[0].verdict.text() == "diverged at step 2"
    rect, ink = app.plane.frame.rect, app.ink(app.plane, 0)
    assert (np.minimum(ink[:, 1] - rect.top(), rect.bottom() - ink[:, 1]) < 22).sum() > 70
    assert len(app.ink(app.plane, 2)) > 300
    assert app.view("loss").scale.top <= top + 3


@pytest.mark.parametrize("name", GALLERY)
def test_every_gallery_entry_draws(name, app):
    card = app.window.sidebar.landscape
    app.click(card.gallery_button)
    assert not card.gallery.buttons[name].icon().isNull()
    app.click(card.gallery.buttons[name])
    app.playback.seek(app.scene.steps)
    app.settle()
    assert app.scene.loss == GALLERY[name].formula
    for view in [app.plane, app.view("loss"), app.view("surface")][: len(app.scene.start) + 1]:
        assert len(app.ink(view, app.scene.runs[-1].style)) > 30


@pytest.mark.parametrize(
    "loss",
    [
        "1/x + y^2",
        "log(x) + sqrt(y)",
        "0x + 0y",
        "x^2 - y^2",
        "1e300(x^2 + y^2)",
        "1e-300x^2",
        "tan(x)",
        "sqrt(-1 - x^2 - y^2)",
        "(x - 1e9)^2 + y^2",
        "0x",
    ],
)
def test_awkward_losses_draw_without_a_warning(loss, app):
    app.type(app.editor.field, loss)
    app.playback.seek(app.scene.steps)
    app.settle()
    assert app.outcome.scene.loss == app.plane.landscape.loss.formula.text == loss


def test_a_hundred_thousand_steps(app):
    app.type(app.window.playback_bar.steps, "100,000")
    app.playback.seek(100_000)
    app.settle()
    assert app.outcome.paths[1].last == 100_000
    assert app.ink(app.view("loss"), 1)[:, 0].max() >= app.view("loss").frame.rect.right() - 2


def test_without_opengl_the_rest_works_and_the_panel_says_why(launch, monkeypatch):
    def refuse():
        raise UserError("this display offers no OpenGL")

    monkeypatch.setattr(host, "describe_opengl", refuse)
    app = launch()
    assert "offers no OpenGL" in app.view("surface").apology.text()
    app.press("Space")
    app.qtbot.waitUntil(lambda: len(app.ink(app.plane, 0)) > 300)


def test_a_refused_shader_is_explained(launch, monkeypatch, qtlog):
    monkeypatch.setattr(gl, "read_source", lambda name: "nonsense")
    with qtlog.disabled():
        app = launch()
    assert "refused a shader" in app.view("surface").apology.text()


def test_no_wrapper_can_outlive_what_a_gl_context_owns(app):
    tables = [each for each in gc.get_objects() if isinstance(each, QOpenGLFunctions)]
    assert tables and all(map(shiboken6.ownedByPython, tables))


def test_a_pause_on_the_last_step_before_overflow(launch):
    app = launch(scene_of("x^2 + y^2", (1, 1), "gd:lr=1.5", 1100))
    (path,) = app.outcome.paths
    assert abs(path.weights[-1]).max() > 1e307
    for step in range(path.last - 3, path.last + 1):
        app.playback.seek(step)
        app.settle()
        assert len(app.ink(app.plane, 0))  # the arrow that points to it


def test_the_range_can_be_typed(app):
    app.press("Ctrl+Shift+R")
    dialog = app.window.findChild(RangeDialog)
    for field, text in zip(
        [*dialog.fields[0], *dialog.fields[1]], ("-2pi", "2pi", "3", "1"), strict=True
    ):
        field.setText(text)
    app.click(dialog.go)
    assert "low to high" in dialog.message.text()
    dialog.fields[1][0].setText("-0,5")
    app.click(dialog.go)
    assert app.scene.view.region == ((-2 * np.pi, 2 * np.pi), (-0.5, 1))
    assert app.plane.frame.window[0] == pytest.approx((-2 * np.pi, 2 * np.pi), rel=0.02)
