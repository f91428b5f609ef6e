"""Arrows down the gradient, on a grid."""

import numpy as np
from PySide6.QtGui import QPainter

from core.analysis.terrain.sample import Sampler
from core.analysis.terrain.surfaces import downhill_field
from core.arrays import Array
from core.cancel import CancelToken
from gui.style.theme import faded
from gui.views import marks
from gui.views.geometry import Frame
from gui.views.overlays.overlay import Overlay

SPACING = 30  # pixels


class GradientOverlay(Overlay):
    field: tuple[Array, Array] | None = None

    def refresh(self, frame: Frame) -> None:
        landscape = self.session.scene.landscape
        counts = (
            max(2, int(frame.rect.width() / SPACING)),
            max(2, int(frame.rect.height() / SPACING)),
        )

        def sample(token: CancelToken) -> tuple[Array, Array]:
            return downhill_field(Sampler(landscape, token=token), frame.window, counts)

        self.slot.submit(sample, self._receive, (landscape, frame.window, counts))

    def _receive(self, field: tuple[Array, Array]) -> None:
        self.field = field
        self.plot.invalidate()

    def paint_still(self, painter: QPainter, frame: Frame) -> None:
        if self.field:
            centres, half = (
                frame.to_pixels(self.field[0]).clip(-1e5, 1e5),
                self.field[1] * (1, -1) * 0.4 * SPACING,
            )
            tips = centres + half
            lines = np.vstack([np.hstack([centres - half, tips]), *marks.barbs(tips, 0.6 * half)])
            marks.draw_lines(painter, lines, faded(self.session.theme.ink, 0.45), 1)
