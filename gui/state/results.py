"""Keeps the results that several views share up to date with the scene."""

from collections.abc import Iterator

import numpy as np
from PySide6.QtCore import QObject, Signal

from core.analysis.advice.advice import Advice, advise
from core.analysis.outcome import Outcome, ground_of, identity_of, outcome_of
from core.analysis.runs.trajectory import Path
from core.analysis.terrain.minima import minima_in
from core.analysis.terrain.sample import Sampler
from core.arrays import Array
from core.cancel import Control
from core.engines.choice import Engines
from core.errors import UserError
from core.limits import check_drawn
from core.objectives.landscape import Landscape
from core.scene.model import Run
from gui.state.document import Document
from gui.state.worker import Worker


class Laboratory(QObject):
    outcome_changed = Signal()
    advice_changed = Signal()
    minima_changed = Signal()
    batch_changed = Signal()

    def __init__(self, document: Document, choice: str, parent: QObject) -> None:
        super().__init__(parent)
        self.choice = choice
        self.outcome: Outcome | None = None
        self.failure: UserError | None = None
        self.batch: tuple[str, dict[str, str]] = "", {}
        self._replays: dict[object, str] = {}
        self._document = document
        self._minima: tuple[Landscape, Array] | None = None
        self._advice: dict[Path, Advice] = {}
        self._paths, self._survey, self.advising = Worker(self), Worker(self), Worker(self)
        self._paths.failed.connect(self._fail)
        document.changed.connect(self._refresh)
        self._refresh()

    def choose_engine(self, choice: str) -> None:
        self.choice, self.batch = choice, ("", {})
        self._paths.cancel()
        self._refresh()

    def replay_on(self, run: Run, engine: str) -> None:
        """For a run picked from a sweep, which only the sweep's engine repeats to the last bit."""
        if engine == "cupy":
            self._replays = {**self._replays, identity_of(run): engine}

    def note_batch(self, engine: str, handovers: dict[str, str]) -> None:
        """Which engine made the latest map or cloud."""
        if self.batch != (engine, handovers):
            self.batch = engine, handovers
            self.batch_changed.emit()

    def minima(self, landscape: Landscape) -> Array:
        """Rows of a minimum's weights and its loss, lowest first."""
        if self._minima and self._minima[0] == landscape:
            return self._minima[1]
        return np.empty((0, len(landscape.weights) + 1))

    def advice(self, path: Path) -> Advice:
        """For a path of the present outcome. Until its trials have run, only what it does."""
        assert self.outcome is not None
        return self._advice.get(path) or Advice(self.outcome.observations[path])

    def _refresh(self) -> None:
        scene, choice = self._document.scene, self.choice
        landscape, region = scene.landscape, scene.view.region
        key = ground_of(scene), scene.runs, choice

        def trace(control: Control) -> Outcome:
            check_drawn(sum(1 + bool(run.average) for run in scene.runs), scene.steps)
            return outcome_of(scene, choice, control, self.outcome, self._replays)

        self._paths.submit(trace, self._arrive, key)
        self._paths.hurry()

        def find_minima(control: Control) -> tuple[Landscape, Array]:
            sampler = Sampler(landscape, control=control)
            points = minima_in(sampler, region)
            return landscape, np.column_stack([points, sampler.value(points)])

        self._survey.submit(find_minima, self._mark, (landscape, region))

    def _arrive(self, outcome: Outcome) -> None:
        same = self.outcome and self.outcome.lowest == outcome.lowest
        self._advice = {p: self._advice[p] for p in outcome.paths if same and p in self._advice}
        self.outcome, self.failure = outcome, None
        self.outcome_changed.emit()
        cases = [c for c in outcome.cases if not (c.run.hidden or c.path in self._advice)]

        def stages(control: Control) -> Iterator[dict[Path, Advice]]:
            control.before_refining()
            engines = Engines(outcome.choice)
            for case in cases:
                yield {case.path: advise(case, engines, control)}

        self.advising.cancel()
        self.advising.submit_stages(stages, self._take_advice)

    def _take_advice(self, advice: dict[Path, Advice]) -> None:
        self._advice |= advice
        self.advice_changed.emit()

    def _fail(self, error: UserError) -> None:
        self.outcome, self.failure = None, error
        self.outcome_changed.emit()

    def _mark(self, minima: tuple[Landscape, Array]) -> None:
        self._minima = minima
        self.minima_changed.emit()
