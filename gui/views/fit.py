"""The data, each run's current model, and the rows of the current minibatch."""

from typing import NamedTuple

import numpy as np
from PySide6.QtGui import QPainter

from core.analysis.fit import Scatter, model_curve, scatter_of
from core.analysis.runs.minibatch import rows_at
from core.arrays import Array
from core.cancel import CancelToken
from gui.i18n.text import tr
from gui.state.drawn_runs import DrawnRun, drawn_runs_of
from gui.state.scheduler import Priority
from gui.state.session import Session
from gui.state.task_slot import TaskSlot
from gui.style.theme import faded, font
from gui.views import marks
from gui.views.figure_runs import draw_run
from gui.views.geometry import Frame, at_edge, clip, head_of, inside
from gui.views.labels import CurveLabels
from gui.views.plot import Plot

MOST_RINGS = 300


class Model(NamedTuple):
    drawn_run: DrawnRun
    curve: Array
    batch: Array  # the minibatch's points


class FitView(Plot):
    def __init__(self, session: Session) -> None:
        self.scatter: Scatter | None = None
        self.models: list[Model] = []
        self._points = np.empty((0, 2))
        self._labels = CurveLabels()
        super().__init__(session, tr("Data and models"))
        self._reading = TaskSlot(self, Priority.DETAILS)
        self._modelling = TaskSlot(self, Priority.VERDICTS)
        for signal in (session.results.paths_changed, session.playback.moved):
            signal.connect(self.redraw)

    def reframe(self, frame: Frame) -> None:
        self.fit_left_axis_to(frame)

    def refresh(self, frame: Frame) -> None:
        paths, scatter = self.session.results.paths, self.scatter
        if paths is None or paths.scene.data is None:
            self.models = []
            return
        scene, landscape, position = (
            paths.scene,
            paths.scene.landscape,
            self.session.playback.position,
        )
        self._reading.submit(
            lambda _: (read := scatter_of(landscape), read.points()), self._show_data, landscape
        )
        if scatter is None or scatter.landscape != landscape:
            return
        drawn_runs, runs = drawn_runs_of(paths), {run.style: run for run in scene.runs}

        def model(drawn_run: DrawnRun, token: CancelToken) -> Model:
            run, rows = runs[drawn_run.style], np.zeros(0, int)
            if "batch" in run.settings and drawn_run.kind == "run":
                rows = rows_at(scene, run, int(position), token)[:MOST_RINGS]
            return Model(
                drawn_run,
                model_curve(scatter, head_of(drawn_run.path.weights, position)[1]),
                scatter.points(rows),
            )

        self._modelling.submit(
            lambda token: [model(t, token) for t in drawn_runs],
            self._show_models,
            (paths, position),
        )

    def _show_data(self, read: tuple[Scatter, Array]) -> None:
        self.scatter, self._points = read
        self.box.setRange(xRange=self.scatter.box[0], yRange=self.scatter.box[1], padding=0)
        self.invalidate()

    def _show_models(self, models: list[Model]) -> None:
        self.models = models
        if not self.session.playback.playing:
            self.redraw()

    def paint_still(self, painter: QPainter, frame: Frame) -> None:
        if self.scatter is None:
            return
        theme, pixels = self.session.theme, frame.to_pixels(self._points)
        few = len(pixels) <= 400
        marks.draw_dots(
            painter,
            pixels[inside(pixels, frame.rect)],
            faded(theme.contour, 0.65 if few else 0.3),
            2.3 if few else 1.5,
        )
        feature, target = self.scatter.names
        self.paint_axis_names(painter, frame, feature or tr("row"), target)
        rows, notes = self.scatter.landscape.rows, []
        if rows > len(pixels):
            notes.append(
                tr(
                    "{shown} of {rows} examples are drawn.",
                    shown=f"{len(pixels):,}",
                    rows=f"{rows:,}",
                )
            )
        if len(self.scatter.means) > 2:
            notes.append(tr("The other columns are held at their means."))
        self.paint_notes(painter, frame, notes)

    @np.errstate(all="ignore")
    def paint_live(self, painter: QPainter, frame: Frame) -> None:
        theme, curves = self.session.theme, {}
        for drawn_run, curve, _ in self.models:
            colour, pixels = drawn_run.colour(theme), frame.to_pixels(curve)
            lines = curves[drawn_run] = clip(pixels[:-1], pixels[1:], frame.rect)[0]
            draw_run(painter, lines, drawn_run, theme)
            if not len(lines) and not np.isnan(middle := pixels[len(pixels) // 2]).any():
                tip, angle = at_edge(middle, frame.rect)
                marks.draw_arrowhead(painter, marks.point(tip), angle, colour, theme)
        if not theme.is_figure:
            self._mark_batches(painter, frame)
            strong = font(12, strong=True)
            for drawn_run, box in self._labels.place(curves, strong, frame.rect).items():
                colour = drawn_run.colour(theme)
                marks.draw_label(painter, box, drawn_run.title, strong, colour, theme)

    def _mark_batches(self, painter: QPainter, frame: Frame) -> None:
        """The smallest last: with one seed, a larger batch holds a smaller one's rows too."""
        for drawn_run, _, batch in sorted(self.models, key=lambda model: -len(model.batch)):
            rings, radius = frame.to_pixels(batch), 4.5 if len(batch) < 40 else 3.2
            for ring in map(marks.point, rings[inside(rings, frame.rect)]):
                marks.draw_marker(painter, ring, drawn_run.style, self.session.theme, radius)
