"""An adaptive rule's factor for each weight, as an ellipse within the circle of equal factors."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPainter, QPen

from core.analysis.runs.anatomy import scaling_at
from core.analysis.runs.playhead import point_at
from core.arrays import Array
from core.scene.model import Run, Scene
from gui.i18n.text import number, tr
from gui.style.theme import faded
from gui.views import marks
from gui.views.geometry import Frame, inside
from gui.views.overlays.overlay import Overlay
from gui.views.overlays.spokes import label_spoke, spoke_length


def adaptive_run(scene: Scene) -> Run | None:
    run = scene.selected_run(lambda run: run.rule.definition.is_adaptive)
    return run if run and run.rule.definition.is_adaptive else None


class ScalingOverlay(Overlay):
    shown: tuple[Run, Array, Array] | None = None  # with its place and its factors

    def refresh(self, frame: Frame) -> None:
        paths, run = self.session.paths_on(self.plot.landscape), adaptive_run(self.session.scene)
        pair = paths.pair_of(run.id) if paths and run else None
        self.shown = None
        if paths and pair and pair[0].rule.definition.is_adaptive:
            (traced, path), position = pair, self.session.playback.position
            factors = scaling_at(path, min(position, paths.scene.steps - 1))
            self.shown = traced, point_at(path, position), factors

    def notes(self) -> list[str]:
        if adaptive_run(self.session.scene) is None:
            return [tr("The selected run is not adaptive. Try Adam or RMSprop.")]
        if self.shown and np.isnan(self.shown[2]).any():
            return [tr("No ellipse: a weight is not moving, so its scaling cannot be seen.")]
        return [tr("Ellipse: the scaling of each weight's step. Circle: equal scaling.")]

    def _centre(self, frame: Frame) -> Array | None:
        centre = frame.to_pixels(self.shown[1]) if self.shown else None
        return centre if centre is not None and inside(centre, frame.rect) else None

    def paint_over(self, painter: QPainter, frame: Frame) -> None:
        if self.shown is None or (centre := self._centre(frame)) is None:
            return
        (run, _, factors), theme = self.shown, self.session.theme
        radius, colour = spoke_length(frame.rect), theme.run_colour(run.style)
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.setPen(QPen(QColor(theme.muted), 1, Qt.PenStyle.DashLine))
        painter.drawEllipse(marks.point(centre), radius, radius)
        # Factors run from 10⁻⁸ to 10⁸, so the circle stands for the larger one and not for 1.
        if np.isfinite(radii := radius * abs(factors) / abs(factors).max()).all():
            painter.setBrush(faded(colour, 0.16))
            painter.setPen(QPen(colour, 1.8))
            painter.drawEllipse(marks.point(centre), *radii.tolist())

    def paint_top(self, painter: QPainter, frame: Frame) -> None:
        if self.shown is None or (centre := self._centre(frame)) is None:
            return
        (run, _, factors), theme = self.shown, self.session.theme
        # Left and below, since the eigenvalues stand to the right and above.
        spokes = spoke_length(frame.rect) * np.array([[-1, 0], [0, 1]])
        for factor, spoke in zip(factors, spokes, strict=True):
            if np.isfinite(factor):
                text, colour = f"× {number(factor, 3)}", theme.run_colour(run.style)
                label_spoke(painter, frame.rect, centre, spoke, text, colour, theme)
