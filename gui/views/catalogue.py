"""The views. To add one, write its widget and list it here."""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtWidgets import QStackedWidget, QWidget

from core.errors import translatable
from core.scene.model import Scene
from gui.state.session import Session
from gui.views.contour import ContourView
from gui.views.curve import CurveView
from gui.views.loss import LossView
from gui.views.surface.host import SurfaceHost


class ViewKind(NamedTuple):
    title: str
    hint: str
    row: int
    build: Callable[[Session], QWidget]
    suits: Callable[[Scene], bool] = lambda scene: True


class LandscapeView(QStackedWidget):
    """Contours for two weights, a curve for one."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.curve, self.contour = CurveView(session), ContourView(session)
        self.addWidget(self.curve)
        self.addWidget(self.contour)
        session.document.changed.connect(self._choose)
        self._choose()

    def _choose(self) -> None:
        self.setCurrentIndex(len(self._session.scene.start) - 1)


VIEWS = {
    "contour": ViewKind(
        translatable("2D view"),
        translatable("drag the start, pan, scroll to zoom"),
        0,
        LandscapeView,
    ),
    "surface": ViewKind(
        translatable("3D view"),
        translatable("drag to turn, click to start"),
        0,
        SurfaceHost,
        lambda scene: len(scene.start) == 2,
    ),
    "loss": ViewKind(translatable("Loss"), translatable("against the step"), 1, LossView),
}
