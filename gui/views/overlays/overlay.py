"""What an overlay of the 2D view can do."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtGui import QPainter

from core.errors import UserError
from gui.state.worker import Worker
from gui.views.geometry import Frame

if TYPE_CHECKING:
    from gui.views.landscape_plot import LandscapePlot


class Overlay(QObject):
    """`refresh` is called before each frame, and asks the worker for whatever is out of date."""

    def __init__(self, plot: LandscapePlot) -> None:
        super().__init__(plot)
        self.plot, self.session = plot, plot.session
        self.worker = Worker(self)
        self.worker.failed.connect(self.fail)

    def fail(self, error: UserError) -> None:
        pass

    def refresh(self, frame: Frame) -> None:
        pass

    def notes(self) -> list[str]:
        return []

    def paint_still(self, painter: QPainter, frame: Frame) -> None:
        """On the landscape; kept until the plot is invalidated."""

    def paint_under(self, painter: QPainter, frame: Frame) -> None:
        """Under the trails."""

    def paint_over(self, painter: QPainter, frame: Frame) -> None:
        """Over the trails."""

    def paint_top(self, painter: QPainter, frame: Frame) -> None:
        """Over the runs' markers too."""
