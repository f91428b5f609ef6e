"""The cloud view: the landscape with a noisy run's particles on it."""

from functools import partial

from PySide6.QtWidgets import QWidget

from gui.i18n.text import tr
from gui.state.clouds import clouded_run
from gui.state.session import Session
from gui.views.landscape import LandscapeView
from gui.views.overlays.cloud import CloudOverlay, cloud_runs
from gui.views.tools import run_chooser
from gui.widgets.chooser import Choice, Chooser

PARTICLE_COUNTS = (1000, 20_000, 100_000, 1_000_000)


def cloud_view(session: Session) -> QWidget:
    view = LandscapeView(session, lambda scene: [CloudOverlay], partial(cloud_runs, session))
    for plot in (view.curve, view.contour):
        session.clouds.changed.connect(plot.retrace)
    return view


def cloud_tools(session: Session) -> list[QWidget]:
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
