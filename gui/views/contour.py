"""A two-weight landscape from above, at equal scale so that gradients cross contours squarely."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage, QPainter, QPen

from core.engines.job import Array
from core.experiments.paths import Path
from core.landscape import Landscape
from core.scene.model import Region
from core.terrain.relief import Contours, contours_of
from gui.state.session import Session
from gui.text import tr
from gui.theme import Theme, faded
from gui.views import marks
from gui.views.geometry import Frame
from gui.views.landscape_plot import LandscapePlot

PIXELS_A_SAMPLE = 2.5


def paint_contours(painter: QPainter, contours: Contours, target: QRectF, theme: Theme) -> None:
    shades = contours.shades.T[::-1]
    words = theme.colour_map()[(np.nan_to_num(shades).clip(0, 1) * 255).astype(np.uint8)]
    words = np.ascontiguousarray(np.where(np.isnan(shades), np.uint32(0), words))
    rows, columns = words.shape
    image = QImage(words.data, columns, rows, QImage.Format.Format_ARGB32_Premultiplied)
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
    # The samples lie on the window's edges, and so at the centres of the outer pixels.
    painter.drawImage(target, image, QRectF(0.5, 0.5, columns - 1, rows - 1))
    pen = QPen(faded(theme.contour, 0.38), 1)
    pen.setCosmetic(True)
    painter.setPen(pen)
    frame = Frame(target, contours.window)
    for line in contours.lines:
        painter.drawPolyline(pg.functions.arrayToQPolygonF(*frame.place(line).T))


class ContourView(LandscapePlot):
    dimension = 2

    def __init__(self, session: Session) -> None:
        self.contours: Contours | None = None
        super().__init__(session, tr("Contour view"))
        self.box.setAspectLocked(True)
        self.box.sigResized.connect(self._refit)

    def _refit(self) -> None:
        if self.in_use:
            self.show_region(self.session.scene.view.region)

    def show_region(self, region: Region) -> None:
        self.box.setRange(xRange=region[0], yRange=region[1], padding=0)

    def resample(self, landscape: Landscape, region: Region, frame: Frame) -> None:
        columns, rows = (
            int(side / PIXELS_A_SAMPLE) + 2 for side in (frame.rect.width(), frame.rect.height())
        )
        laboratory = self.session.laboratory
        self.sampling.submit(
            lambda control: contours_of(
                laboratory.sampler(landscape, control), region, frame.window, (columns, rows)
            ),
            self._receive,
        )

    def _receive(self, contours: Contours) -> None:
        self.contours = contours
        self.arrived(contours.landscape)

    def points_of(self, path: Path) -> Array:
        return path.weights

    def start_point(self) -> Array:
        return np.array(self.session.scene.start)

    def paint_still(self, painter: QPainter, frame: Frame) -> None:
        if self.contours is None:
            return
        # While a new sample is on its way, the last one moves with the view.
        low, high = frame.to_pixels(np.transpose(self.contours.window))
        target = QRectF(marks.point(low), marks.point(high)).normalized()
        if target.intersects(frame.rect) and target.width() < 20 * frame.rect.width():
            paint_contours(painter, self.contours, target, self.session.theme)
        self.paint_landmarks(painter, frame, *self.contours.landscape.weights)
