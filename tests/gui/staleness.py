"""Finds what a window at rest shows that is not of its scene."""

import numpy as np
from PySide6.QtWidgets import QApplication, QToolTip

from core.analysis.paths import path_key, problem_of
from core.analysis.runs.judging import trace_path
from core.engines.choice import Engines
from gui.i18n.verdict_words import verdict_in_words
from gui.state.clouds import clouded_run
from gui.views.landscape_plot import LandscapePlot
from gui.views.map.view import MapView
from gui.views.plot import Plot
from gui.views.surface.host import SurfaceHost
from tests.gui.driver import on_screen


def _shown(window, kind):
    return [widget for widget in window.findChildren(kind) if widget.isVisible()]


def stale_results(window):
    session = window.session
    scene, outcome, cloud = session.scene, session.results.outcome, session.clouds.cloud
    if outcome is None:
        if not window.status.trouble.text():
            yield "there are no paths, and no word of why"
        return
    if (problem_of(outcome.scene), outcome.scene.runs) != (problem_of(scene), scene.runs):
        yield "the paths"
        return
    for run, path, card in zip(scene.runs, outcome.paths, window.sidebar.cards, strict=True):
        if outcome.engine == "native":
            fresh = trace_path(scene, run, Engines("native"))
            if not np.array_equal(fresh.weights, path.weights, equal_nan=True):
                yield "a path that was kept from before"
        if not card.isVisible():
            continue
        if scene.view.future and not card.verdict.text().count(verdict_in_words(path)):
            yield "a card's verdict"
        values = {key: slider.value for key, slider in card.sliders.items()}
        if not session.steering and values != run.settings:
            yield "a card's sliders"
    if any(plot.landscape != scene.landscape for plot in _shown(window, LandscapePlot)):
        yield "the 2D view's landscape"
    for host in _shown(window, SurfaceHost):
        if host.view and host.view.isExposed():
            surface = host.view.surface
            if not surface or surface.landscape != scene.landscape:
                yield "the 3D view's landscape"
    if any(
        view.map_spec and view.painted and not view.is_fresh for view in _shown(window, MapView)
    ):
        yield "the map"
    if cloud:
        run = clouded_run(scene)
        wanted = problem_of(scene), run and path_key(run)
        if (problem_of(cloud.scene), path_key(cloud.run)) != wanted:
            yield "the cloud"


def changed_by_repainting(window, settle):
    """A change of theme drops every layer that a plot keeps, so it must change no pixel."""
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
        plot.accessibleName()
        for plot, pixels in before.items()
        if (after := on_screen(plot)).shape == pixels.shape
        and (abs(after - pixels).sum(-1) > 90).mean() > 0.002
    ]
