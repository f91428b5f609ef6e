"""A one-weight landscape as a curve, with an arrow for each step."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QLinearGradient, QPainter, QPen

from core.analysis.runs.trajectory import Trajectory
from core.analysis.terrain.sample import Sampler
from core.analysis.terrain.surfaces import Curve, curves_of
from core.arrays import Array
from core.objectives.landscape import Landscape
from core.scene.region import Region
from gui.i18n.text import tr
from gui.state.session import Session
from gui.style.theme import Theme, faded
from gui.views import marks
from gui.views.geometry import Frame, Strokes
from gui.views.landscape_plot import LandscapePlot

SHORTEST_ARROW = 22  # pixels
MOST_ARROWS = 60


def height_range(curve: Curve) -> tuple[float, float]:
    margin = 0.08 * (curve.high - curve.low)
    return curve.low - margin, curve.high + margin


def paint_curve(painter: QPainter, curve: Curve, frame: Frame, theme: Theme) -> None:
    rect = frame.rect
    pixels = frame.to_pixels(curve.points)
    pixels[:, 1] = pixels[:, 1].clip(rect.top() - 50, rect.bottom() + 50)
    fill = QLinearGradient(rect.topLeft(), rect.bottomLeft())
    fill.setStops([(0, faded(theme.middle, 0.35)), (1, faded(theme.middle, 0.9))])
    # Neither a gap in the domain nor the jump across a pole is part of the curve.
    breaks = np.flatnonzero(~(abs(np.diff(pixels[:, 1])) < rect.height())) + 1
    for piece in np.split(pixels, breaks):
        if len(piece) > 1 and abs(piece).max() < 1e6:
            line = pg.functions.arrayToQPolygonF(*piece.T)
            marks.fill_under(painter, piece, rect.bottom(), fill)
            painter.setPen(QPen(QColor(theme.contour), 1.5))
            painter.drawPolyline(line)


class CurveView(LandscapePlot):
    dimension = 1

    def __init__(self, session: Session) -> None:
        self.curve: Curve | None = None
        super().__init__(session, tr("Curve view"))
        self.box.setMouseEnabled(x=True, y=False)

    def show_region(self, region: Region) -> None:
        self.box.setXRange(*region[0], padding=0)

    def resample(self, landscape: Landscape, region: Region, frame: Frame, key: object) -> None:
        count = int(frame.rect.width())
        self.sampling.submit_stages(
            lambda token: curves_of(Sampler(landscape, token=token), frame.window[:1], count),
            self._receive,
            key,
        )

    def _receive(self, curve: Curve) -> None:
        self.curve = curve
        self.box.setYRange(*height_range(curve), padding=0)
        self.arrived(curve.landscape, curve.resolution)

    def points_of(self, path: Trajectory) -> Array:
        return np.column_stack([path.weights, path.losses])

    def strokes_of(self, pixels: Array, path: Trajectory, rect: QRectF) -> tuple[Strokes, Strokes]:
        (lines, times), dots = super().strokes_of(pixels, path, rect)
        along = lines[:, 2:] - lines[:, :2]
        length = np.hypot(*along.T)
        long = np.flatnonzero(length >= SHORTEST_ARROW)[:MOST_ARROWS]
        forward = along[long] / length[long, None]
        barbs = marks.barbs(lines[long, 2:] - 5 * forward, 8 * forward)
        times = np.concatenate([times, times[long], times[long]])
        order = times.argsort(kind="stable")
        return Strokes(np.vstack([lines, *barbs])[order], times[order]), dots

    def height_at(self, weights: Array) -> float:
        height = np.interp(weights[0], *self.curve.points.T) if self.curve else np.nan
        return float(np.clip(np.nan_to_num(height), *self.frame.window[1]))

    def paint_still(self, painter: QPainter, frame: Frame) -> None:
        if self.curve:
            paint_curve(painter, self.curve, frame, self.session.theme)
            self.paint_landmarks(painter, frame, self.curve.landscape.weights[0], tr("loss"))
