"""Finds what a window at rest shows that is not of its scene."""

import numpy as np
from PySide6.QtWidgets import QApplication, QToolTip

from core.analysis.paths import path_key, problem_of, whole_path
from core.analysis.training.spectrum import errors_of
from core.cancel import CancelToken
from core.engines.choice import Engines
from gui.i18n.verdict_words import verdict_in_words
from gui.state.clouds import clouded_run
from gui.views.landscape_plot import LandscapePlot
from gui.views.map.view import MapView
from gui.views.plane import PlaneView
from gui.views.plot import Plot
from gui.views.surface.host import SurfaceHost
from gui.views.training.fit import NetworkFitView
from gui.views.training.spectrum import SpectrumView
from tests.gui.driver import on_screen


def _shown(window, kind):
    """Without the views of a slide's second scene, which has a session of its own."""
    return [
        view
        for view in window.findChildren(kind)
        if view.isVisible() and view.session is window.session
    ]


def stale_results(window):
    session = window.session
    scene, outcome, cloud = session.scene, session.results.outcome, session.clouds.cloud
    if outcome is None:
        if not (window.status.trouble.text() or session.results.is_stopped):
            yield "there are no paths, and no word of why"
        fits = [view.fitted for view in _shown(window, NetworkFitView)]
        if session.results.failure and any(fitted and fitted.models for fitted in fits):
            yield "a fit without paths"
        return
    if (problem_of(outcome.scene), outcome.scene.runs) != (problem_of(scene), scene.runs):
        yield "the paths"
        return
    for run, path, card in zip(scene.runs, outcome.paths, window.sidebar.cards, strict=True):
        if outcome.engine == "native":
            fresh = whole_path(scene, run, Engines("native"), CancelToken())
            if not np.array_equal(fresh.weights, path.weights, equal_nan=True):
                yield "a path that was kept from before"
        if not card.isVisible():
            continue
        if scene.view.future and not card.verdict.text().count(
            verdict_in_words(path, session.results.advice(path).phase)
        ):
            yield "a card's verdict"
        values = {key: slider.value for key, slider in card.sliders.items()}
        if not session.steering and values != run.settings:
            yield "a card's sliders"
    if any(plot.landscape != scene.landscape for plot in _shown(window, LandscapePlot)):
        yield "the 2D view's landscape"
    for host in _shown(window, SurfaceHost):
        if host.view and host.view.isExposed():
            surface = host.view.surface
            if scene.family != "drawable":
                plane = session.planes.shown
                if surface is not (plane and plane.picture.surface):
                    yield "the 3D view's plane"
            elif not surface or surface.objective != scene.landscape:
                yield "the 3D view's landscape"
    if scene.family != "drawable":
        yield from _stale_with_many_weights(window)
    if any(
        view.map_spec and view.painted and not view.is_fresh for view in _shown(window, MapView)
    ):
        yield "the map"
    if cloud:
        run = clouded_run(scene)
        wanted = problem_of(scene), run and path_key(run)
        if (problem_of(cloud.scene), path_key(cloud.run)) != wanted:
            yield "the cloud"


def _stale_with_many_weights(window):
    session = window.session
    scene, results, plane = session.scene, session.results, session.planes.shown
    paths = {path for _, path in results.outcome.shown}
    run = scene.featured_run()
    featured = run and results.outcome.path_of(run.id)
    if not results.sharpness or set(results.sharpness.of_path) != paths:
        yield "the sharpness"
    if _shown(window, PlaneView) and paths and not session.planes.failure:
        if not plane or not paths <= set(plane.picture.projected):
            yield "the plane's paths"
        elif plane.picture.scene.view.plane != scene.view.plane:
            yield "the choice of plane"
        elif plane.featured.path is not featured:
            yield "the run that the plane passes through"
    if plane and not paths:
        yield "a plane without runs"
    for view in _shown(window, NetworkFitView):
        if not view.fitted or view.fitted.picture.network != scene.objective:
            yield "the fit view's data"
        elif [m.drawn_run.path for m in view.fitted.models[-1:]] != [featured] * bool(paths):
            yield "the fit view's models"
    for view in _shown(window, SpectrumView):
        sizes = errors_of(featured, scene.quadratic).sizes if paths else []
        if not np.array_equal(view.errors.sizes if view.errors else [], sizes, equal_nan=True):
            yield "the errors along the directions"


def changed_by_repainting(window, settle):
    """A change of theme drops every layer that a plot keeps, so it must change no pixel.

    Returns the name of each plot that did change, with its pixels before and after.
    """
    session = window.session
    session.playback.set_playing(False)
    session.playback.seek(0)  # trails that cross are layered by when they were drawn
    if not settle():
        return []
    scene, top = session.scene, QApplication.activeWindow()
    before = {plot: on_screen(plot) for plot in _shown(window, Plot) if plot.window() is top}
    covered = QToolTip.isVisible()
    session.set_theme(session.theme)
    if not settle() or session.scene is not scene or covered or QToolTip.isVisible():
        return []
    return [
        (plot.accessibleName(), np.hstack([pixels, after]))
        for plot, pixels in before.items()
        if (after := on_screen(plot)).shape == pixels.shape
        and (abs(after - pixels).sum(-1) > 90).mean() > 0.002
    ]
