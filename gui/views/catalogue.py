"""The views and the overlays. To add one, write its class and list it here."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from PySide6.QtWidgets import QWidget

from core.errors import UserError, translatable
from core.scene.model import Scene
from gui.i18n.text import tr
from gui.state.clouds import clouded_run
from gui.state.session import Session
from gui.views.damping.data import studied_run
from gui.views.damping.view import DampingView, damping_tools
from gui.views.fit import FitView
from gui.views.gradients import GradientsView
from gui.views.landscape import LandscapeView
from gui.views.loss import LossView, axis_chooser
from gui.views.map.spec import map_tools
from gui.views.map.view import MapView
from gui.views.overlays.anatomy import AnatomyOverlay
from gui.views.overlays.basins import BasinsOverlay
from gui.views.overlays.cloud import CloudOverlay, cloud_runs
from gui.views.overlays.gradient import GradientOverlay
from gui.views.overlays.minibatch import MinibatchOverlay
from gui.views.overlays.overlay import Overlay
from gui.views.surface.host import SurfaceHost
from gui.views.tools import run_chooser
from gui.widgets.chooser import Choice, Chooser

PARTICLE_COUNTS = (1000, 20_000, 100_000, 1_000_000)


class OverlayKind(NamedTuple):
    title: str
    build: type[Overlay]
    suits: Callable[[Scene], object] = lambda scene: True


class ViewKind(NamedTuple):
    title: str
    teaches: str
    hint: str
    row: int
    build: Callable[[Session], QWidget]
    suits: Callable[[Scene], object] = lambda scene: True
    tools: Callable[[Session], list[QWidget]] = lambda session: []
    offered: bool = True  # whether it has a button even while hidden
    needs: str = ""  # said when it does not suit the scene


def _has_two_weights(scene: Scene) -> bool:
    return len(scene.start) == 2


OVERLAYS = {
    "basins": OverlayKind(translatable("Basins of the selected run"), BasinsOverlay),
    "gradient": OverlayKind(translatable("The gradient field"), GradientOverlay, _has_two_weights),
    "anatomy": OverlayKind(translatable("The anatomy of a step, when paused"), AnatomyOverlay),
    "minibatch": OverlayKind(
        translatable("The minibatch's contours and gradients"),
        MinibatchOverlay,
        lambda scene: scene.data and _has_two_weights(scene),
    ),
}


def _overlays_of(scene: Scene) -> list[type[Overlay]]:
    return [
        kind.build
        for name, kind in OVERLAYS.items()
        if name in scene.view.overlays and kind.suits(scene)
    ]


def overlay_choices(session: Session) -> list[Choice]:
    shown = session.scene.view.overlays
    return [
        Choice(
            tr(kind.title),
            name in shown,
            partial(session.document.look, overlays=tuple(sorted({*shown} ^ {name}))),
        )
        for name, kind in OVERLAYS.items()
        if kind.suits(session.scene)
    ]


def _landscape_tools(session: Session) -> list[QWidget]:
    choices = partial(overlay_choices, session)
    return [
        Chooser(
            choices, tr("Draw more over the landscape"), session.document.changed, tr("Overlays")
        ),
    ]


def _cloud_view(session: Session) -> QWidget:
    view = LandscapeView(session, lambda scene: [CloudOverlay], partial(cloud_runs, session))
    for plot in (view.curve, view.contour):
        session.clouds.changed.connect(plot.retrace)
    return view


def _cloud_tools(session: Session) -> list[QWidget]:
    def counts() -> list[Choice]:
        present = session.scene.view.particles
        return [
            Choice(f"{count:,}", count == present, partial(session.document.look, particles=count))
            for count in sorted({*PARTICLE_COUNTS, present})
        ]

    return [
        run_chooser(session, clouded_run),
        Chooser(counts, tr("Number of particles"), session.document.changed),
    ]


VIEWS = {
    "contour": ViewKind(
        translatable("2D view"),
        translatable("The landscape from above. Gradients cross its contours at right angles."),
        translatable("drag the start, pan, scroll to zoom"),
        0,
        lambda session: LandscapeView(session, _overlays_of),
        tools=_landscape_tools,
    ),
    "surface": ViewKind(
        translatable("3D view"),
        translatable("The loss as a height over the two weights."),
        translatable("drag to turn, click to start"),
        0,
        SurfaceHost,
        _has_two_weights,
        needs=translatable("The 3D view needs a loss with two weights."),
    ),
    "loss": ViewKind(
        translatable("Loss"),
        translatable("The loss at each step. A straight line falls by a steady factor."),
        "",
        1,
        LossView,
        tools=lambda session: [axis_chooser(session)],
    ),
    "fit": ViewKind(
        translatable("Fit"),
        translatable("The table, and the model that each run has reached."),
        translatable("markers are the minibatch"),
        1,
        FitView,
        lambda scene: scene.data,
        needs=translatable("The fit view needs a table: open one, or choose one from the gallery."),
    ),
    "map": ViewKind(
        translatable("Map"),
        translatable(
            "A whole run for every pair of γ and β: see which are fast, and which diverge."
        ),
        "",
        1,
        MapView,
        tools=map_tools,
    ),
    "damping": ViewKind(
        translatable("Damping"),
        translatable(
            "Why a run creeps or rings: its error along the steep and the shallow direction."
        ),
        "",
        1,
        DampingView,
        tools=damping_tools,
    ),
    "cloud": ViewKind(
        translatable("Cloud"),
        translatable("Thousands of copies of a noisy run, and where they end up."),
        "",
        0,
        _cloud_view,
        tools=_cloud_tools,
    ),
    "gradients": ViewKind(
        translatable("Gradients"),
        translatable("The raw gradients, and how momentum smooths them."),
        "",
        1,
        GradientsView,
        tools=lambda session: [run_chooser(session, studied_run)],
        offered=False,
    ),
}


def require_view(name: str, scene: Scene) -> None:
    if not VIEWS[name].suits(scene):
        raise UserError(
            "this scene has no {name} view: `surface` needs two weights, and `fit` a table",
            name=name,
        )
