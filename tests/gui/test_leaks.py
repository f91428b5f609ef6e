"""What the window has finished with is freed: no task, signal or cache keeps it."""

import gc
import weakref

import pytest
from PySide6.QtCore import QCoreApplication, QEvent, QSize
from PySide6.QtGui import QUndoCommand

from core.analysis.defaults import framed
from core.analysis.surveyed_edits import with_loss
from core.scene.edits import with_constant, with_view, without_run
from core.scene.gallery import GALLERY, gallery_scene
from gui.export.offscreen import OffscreenViews
from gui.state.scheduler import scheduler
from gui.state.task_slot import TaskSlot
from gui.style.theme import LIGHT
from gui.views.catalogue import VIEWS
from gui.views.plot import Plot
from gui.window.main_window import Window

EVERY_VIEW = with_view(framed(gallery_scene(GALLERY["line"])), panels=tuple(VIEWS), particles=100)


@pytest.fixture
def survivors(qtbot):
    def still_alive(references):
        qtbot.waitUntil(lambda: scheduler().is_idle, timeout=60_000)
        for _ in range(2):
            QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            gc.collect()
        return [type(each()).__name__ for each in references if each() is not None]

    return still_alive


def watch(*things):
    return list(map(weakref.ref, things))


def watch_all_of(widget):
    return watch(widget, *widget.findChildren(Plot), *widget.findChildren(TaskSlot))


@pytest.mark.parametrize("at_work", [False, True])
def test_a_closed_window(qtbot, survivors, at_work):
    window = Window(EVERY_VIEW)
    with qtbot.waitExposed(window):
        window.show()
    qtbot.waitUntil(lambda session=window.session: session.results.paths is not None)
    if not at_work:
        survivors([])
    references = watch_all_of(window) + watch(window.session, window.session.results.paths)
    assert window.close()
    window.deleteLater()
    del window
    assert survivors(references) == []


def test_the_views_of_an_export(survivors):
    views = OffscreenViews(EVERY_VIEW, QSize(900, 600), LIGHT, "auto")
    views.pose(3)
    references = watch_all_of(views) + watch(views.session, views.session.results.outcome)
    views.finish()
    del views
    assert survivors(references) == []


def test_the_parts_that_a_change_of_language_rebuilds(app, survivors):
    references = watch_all_of(app.window.centralWidget()) + watch(*app.cards)
    app.window.choose_language("ar")
    app.settle()
    assert survivors(references) == []


def test_the_audiences_picture(app, survivors):
    app.window.presenter.toggle()
    app.settle()
    references = watch_all_of(app.window.presenter.audience)
    app.window.presenter.toggle()
    assert survivors(references) == []


def test_a_removed_runs_card_and_an_overlay_that_was_switched_off(app, survivors):
    document = app.session.document
    document.look(overlays=("basins", "gradient"))
    app.settle()
    references = watch(app.cards[0], *app.plane.overlays)
    document.show(with_view(without_run(app.scene, 0), overlays=()))
    app.settle()
    assert (len(references), survivors(references)) == (3, [])


@pytest.mark.parametrize(
    "edit", [lambda s: with_constant(s, "κ", 3.0), lambda s: with_loss(s, "x^4 + y^2")]
)
def test_results_that_newer_ones_have_replaced(app, survivors, edit):
    references = watch(app.outcome, *app.outcome.paths, app.plane.contours, app.surface.surface)
    app.session.document.show(edit(app.scene))
    app.settle()
    assert survivors(references) == []


def test_the_moves_of_a_drag_and_the_scenes_that_they_hold(app):
    def commands():
        app.settle()
        gc.collect()
        return sum(isinstance(each, QUndoCommand) for each in gc.get_objects())

    document, first, drag, before = app.session.document, app.scene, object(), commands()
    for kappa in (3.0, 4.0, 5.0, 6.0):
        document.edit(with_constant(app.scene, "κ", kappa), "κ", drag)
    assert (app.scene.constants["κ"], commands()) == (6, before + 1)
    document.history.undo()
    assert app.scene == first
    document.load(first, None)
    assert commands() == before
