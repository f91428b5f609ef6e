"""What an overlay of the 2D view can do."""

import numpy as np
from PySide6.QtCore import QObject, QRectF
from PySide6.QtGui import QPainter

from core.arrays import Array
from core.errors import UserError
from core.objectives.landscape import Landscape
from gui.state.scheduler import Priority
from gui.state.task_slot import TaskSlot
from gui.views.geometry import Frame
from gui.views.trail_plot import TrailPlot


class OverlaidPlot(TrailPlot):
    """What an overlay may ask of the plot that it is drawn on."""

    dimension = 0
    landscape: Landscape | None = None  # the one on screen
    overlays: list["Overlay"]

    def point_of(self, weights: tuple[float, ...]) -> Array:
        """In this plot's coordinates."""
        at = np.array(weights)
        return at if self.dimension == 2 else np.append(at, self.height_at(at))

    def start_point(self) -> Array:
        return self.point_of(self.session.scene.start)

    def height_at(self, weights: Array) -> float:
        """Where one weight's point lies on the upward axis."""
        return 0


class Overlay(QObject):
    """`refresh` is called before each frame, and asks the slot for whatever is out of date."""

    def __init__(self, plot: OverlaidPlot) -> None:
        super().__init__(plot)
        self.plot, self.session = plot, plot.session
        self.slot = self.make_slot()
        self.slot.failed.connect(self.fail)

    def make_slot(self) -> TaskSlot:
        return TaskSlot(self, Priority.DETAILS)

    def fail(self, error: UserError) -> None:
        pass

    def refresh(self, frame: Frame) -> None:
        pass

    def notes(self) -> list[str]:
        return []

    def cards(self) -> list[QRectF]:
        """Those that it has just painted, on which a later overlay must draw nothing."""
        return []

    def occupied(self) -> list[QRectF]:
        """Its other marks that a later overlay's card must not cover."""
        return []

    def paint_still(self, painter: QPainter, frame: Frame) -> None:
        """On the landscape; kept until the plot is invalidated."""

    def paint_under(self, painter: QPainter, frame: Frame) -> None:
        """Under the trails."""

    def paint_over(self, painter: QPainter, frame: Frame) -> None:
        """Over the trails."""

    def paint_top(self, painter: QPainter, frame: Frame) -> None:
        """Over the runs' markers too."""
