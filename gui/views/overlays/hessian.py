"""The Hessian's eigenvectors and eigenvalues, where the selected run is."""

import numpy as np
from PySide6.QtCore import QLineF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from core.analysis.runs.playhead import Eigenpair, eigenpairs_at, point_at
from core.analysis.terrain.sample import Sampler
from core.arrays import Array
from gui.i18n.text import number, tr
from gui.views import marks
from gui.views.geometry import Frame, inside
from gui.views.overlays.overlay import Overlay
from gui.views.overlays.spokes import label_spoke, spoke_length

BARB = 7  # pixels


class HessianOverlay(Overlay):
    point: Array | None = None
    pairs: list[Eigenpair] | None = None  # while playing, of the frame before

    def refresh(self, frame: Frame) -> None:
        paths, run = self.session.paths_on(self.plot.landscape), self.session.scene.featured_run()
        path = paths.path_of(run.id) if paths and run else None
        if not (paths and path):
            self.slot.cancel()
            self.point = self.pairs = None
            return
        self.point = point = point_at(path, self.session.playback.position)
        landscape = paths.scene.landscape
        self.slot.submit(
            lambda token: eigenpairs_at(Sampler(landscape, token=token), point),
            self._receive,
            (landscape, point.tobytes()),
        )

    def _receive(self, pairs: list[Eigenpair]) -> None:
        self.pairs, playback = pairs, self.session.playback
        if not (playback.playing and playback.position < playback.steps):  # or a frame is due
            self.plot.redraw()

    def notes(self) -> list[str]:
        if self.pairs == []:
            return [tr("The Hessian is 0 or undefined here.")]
        if any(pair.curvature < 0 for pair in self.pairs or ()):
            return [tr("Arrows: the Hessian's eigenvectors. Dashed: the loss curves down.")]
        return [tr("Arrows: the Hessian's eigenvectors. λ is the curvature along each.")]

    def _spokes(self, frame: Frame) -> list[tuple[float, Array, Array, QColor]]:
        """The curvature, the centre, the way to one tip, and the colour of each."""
        if self.point is None or not inside(centre := frame.to_pixels(self.point), frame.rect):
            return []
        theme, reach = self.session.theme, 1.3 * spoke_length(frame.rect) * np.array([1, -1])
        return [
            (value, centre, way * reach, QColor(theme.alarm if value < 0 else theme.ink))
            for value, way in self.pairs or ()
        ]

    def paint_over(self, painter: QPainter, frame: Frame) -> None:
        for curvature, centre, spoke, colour in self._spokes(frame):
            both = np.array([spoke, -spoke])
            style = Qt.PenStyle.DashLine if curvature < 0 else Qt.PenStyle.SolidLine
            painter.setPen(QPen(colour, 1.4, style, Qt.PenCapStyle.FlatCap))
            for tip in centre + both:
                painter.drawLine(QLineF(marks.point(tip), marks.point(centre)))
            barbs = marks.barbs(centre + both, BARB * both / np.hypot(*spoke))
            marks.draw_lines(painter, np.vstack(barbs), colour, 1.4)

    def paint_top(self, painter: QPainter, frame: Frame) -> None:
        for curvature, centre, spoke, colour in self._spokes(frame):
            # The label changes ends at a slant that no valley along an axis or a diagonal has.
            spoke = spoke if spoke @ (1, -2) > 0 else -spoke
            text = f"λ = {number(curvature, 3)}"
            label_spoke(painter, frame.rect, centre, spoke, text, colour, self.session.theme)
