"""While paused: the points that the selected run's line search tried, and its slice in an inset."""

from itertools import product

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QPainter, QPen

from core.analysis.runs.line_slice import LineSlice, slice_of
from core.analysis.runs.trajectory import Trajectory
from core.analysis.terrain.sample import Sampler
from core.arrays import Array
from core.cancel import CancelToken
from gui.style.theme import faded
from gui.views import marks
from gui.views.geometry import Frame, clip, inside
from gui.views.overlays.overlay import Overlay
from gui.views.overlays.slice_card import paint_slice_card
from gui.views.overlays.trial_marks import paint_trials

SIZES = QSizeF(264, 184), QSizeF(200, 140)  # the larger is preferred
MARGIN = 24  # pixels for the axes' names and the pointer's readout


class LineSearchOverlay(Overlay):
    shown: LineSlice | None = None
    card: QRectF | None = None
    _path: Trajectory | None = None
    _style = 0

    def refresh(self, frame: Frame) -> None:
        session, run = self.session, self.session.scene.featured_run()
        paths, step = session.paths_on(self.plot.landscape), int(session.playback.position)
        path = paths.path_of(run.id) if paths and run else None
        if session.playback.playing or not (paths and run and path and step in path.searches):
            self.slot.cancel()
            self.shown = None
            return
        if self.shown and (self.shown.step, self._style) != (step, run.style):
            self.shown = None  # only through an edit is the last slice better than none
        landscape = paths.scene.landscape

        def compute(token: CancelToken) -> LineSlice | None:
            return slice_of(Sampler(landscape, token=token), path, step)

        def receive(line: LineSlice | None) -> None:
            self.shown, self._path, self._style = line, path, run.style
            self.plot.redraw()

        self.slot.submit(compute, receive, (path, step, run.style))

    def _trial_pixels(self, line: LineSlice, frame: Frame) -> Array:
        return frame.to_pixels(np.column_stack([line.weights, line.losses])[:, :2])

    def paint_over(self, painter: QPainter, frame: Frame) -> None:
        line, theme = self.shown, self.session.theme
        if line and self.plot.dimension == 2:
            furthest = line.weights[line.trials[:, 0].argmax()]
            ends = frame.to_pixels(np.array([[line.origin], [furthest]]))
            painter.setPen(QPen(faded(theme.ink, 0.6), 1, Qt.PenStyle.DashLine))
            for tail, tip in clip(ends[0], ends[1], frame.rect)[0].reshape(-1, 2, 2):
                painter.drawLine(marks.point(tail), marks.point(tip))

    def paint_top(self, painter: QPainter, frame: Frame) -> None:
        line, theme, self.card = self.shown, self.session.theme, None
        if line is None:
            return
        pixels, colour = self._trial_pixels(line, frame), theme.run_colour(self._style)
        taken = [box for overlay in self.plot.overlays for box in overlay.occupied()]
        cards = [card for overlay in self.plot.overlays for card in overlay.cards()]
        shown = inside(pixels, frame.rect)
        for card in cards:
            shown &= ~inside(pixels, card)
        marked = paint_trials(
            painter, pixels, shown, line.accepted, frame.rect, cards, colour, theme
        )
        self.card = self._place(frame, cards + taken, marked)
        if self.card:
            paint_slice_card(painter, self.card, line, colour, theme)

    def _place(self, frame: Frame, taken: list[QRectF], marked: list[QRectF]) -> QRectF | None:
        """Where it hides least. None in a view that has no room for it."""
        top, bottom = self.plot.notes_margins
        room = frame.rect.adjusted(5, max(MARGIN, top + 4), -5, -max(MARGIN, bottom + 4))
        heads = np.array([frame.to_pixels(self.plot.start_point()), *self.plot.heads()])
        assert self._path is not None
        trail = frame.to_pixels(self.plot.points_of(self._path)[:: 1 + self._path.last // 200])
        costs = []
        for size, across, down in product(SIZES, (1, 0, 0.5), (0, 1, 0.5)):
            spare = room.size() - size
            corner = room.topLeft() + QPointF(across * spare.width(), down * spare.height())
            card = QRectF(corner, size)
            near = card.adjusted(-4, -4, 4, 4)
            if spare.isValid() and not any(near.intersects(box) for box in taken):
                hidden = sum(map(near.intersects, marked)) + inside(heads, near).sum()
                is_cornered = 0.5 not in (across, down)
                cost = 4 * hidden + 1.5 * inside(trail, near).any() + 2 * (size != SIZES[0])
                costs.append((cost - is_cornered, card))
        return min(costs, key=lambda pair: pair[0])[1] if costs else None
