"""Keeps the results that several views share up to date with the scene."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QObject, Signal

from core.analysis.advice.advice import Advice, advise
from core.analysis.defaults import minima_of
from core.analysis.outcome import Outcome, is_quick_to_judge, judged
from core.analysis.paths import ScenePaths, growing_paths_of, path_key, problem_of
from core.analysis.runs.sharpness import Sharpness
from core.analysis.runs.trajectory import Trajectory
from core.analysis.terrain.sample import Sampler
from core.analysis.training.sharpness import sharpness_along, step_size_limits
from core.arrays import Array
from core.cancel import CancelToken
from core.engines.catalogue import ENGINES
from core.engines.choice import Engines
from core.errors import UserError
from core.limits import check_drawn
from core.objectives.landscape import Landscape
from core.scene.model import Run, Scene
from gui.state.document import Document
from gui.state.scheduler import Priority, scheduler
from gui.state.task_slot import TaskSlot


class Sharpnesses(NamedTuple):
    paths: ScenePaths
    of_path: dict[Trajectory, Sharpness]
    step_size_limits: dict[int, Array | None]  # by run's id


class Results(QObject):
    """`paths` come first. `outcome` has their verdicts, and may be of a slightly older scene."""

    paths_changed = Signal()
    outcome_changed = Signal()
    advice_changed = Signal()
    sharpness_changed = Signal()
    minima_changed = Signal()
    engine_changed = Signal()

    def __init__(self, document: Document, choice: str, parent: QObject) -> None:
        super().__init__(parent)
        self.choice = choice
        self.paths: ScenePaths | None = None
        self.outcome: Outcome | None = None
        self.sharpness: Sharpnesses | None = None  # only with more than two weights
        self._stopped_at: object = None  # the request whose long run was called off
        self.failure: UserError | None = None
        self.latest_engine: tuple[str, dict[str, str]] = "", {}
        self._replays: dict[object, str] = {}
        self._document = document
        self._minima: tuple[Landscape, Array] | None = None
        self._advice: dict[Trajectory, Advice] = {}
        self._stepping = TaskSlot(self, Priority.PATHS)
        self._survey = TaskSlot(self, Priority.DETAILS, after_drags=True)
        self._judging = TaskSlot(self, Priority.VERDICTS)
        # A training run's advice needs its sharpness too, and one measurement serves both.
        self._measuring = TaskSlot(self, Priority.DETAILS, lane=f"sharpness {id(self)}")
        self.advising = TaskSlot(
            self, Priority.DETAILS, lane=f"sharpness {id(self)}", after_drags=True
        )
        self._stepping.failed.connect(self._fail)
        self._judging.failed.connect(self._fail)
        document.family_changing.connect(self._forget)
        document.changed.connect(self._refresh)
        self._refresh()

    def choose_engine(self, choice: str) -> None:
        self.choice, self.latest_engine = choice, ("", {})
        Engines.default = choice
        scheduler().engine_chosen.emit()
        self._stepping.cancel()
        self._refresh()

    def replay_on(self, run: Run, engine: str) -> None:
        """For a run picked from a sweep, which only the sweep's engine repeats to the last bit."""
        if not ENGINES[engine].suits(cells=1, cost=0):  # or `auto` would choose it anyway
            self._replays = {**self._replays, path_key(run): engine}

    def note_engine(self, engine: str, handovers: dict[str, str]) -> None:
        """Which engine made the latest map or cloud."""
        if self.latest_engine != (engine, handovers):
            self.latest_engine = engine, handovers
            self.engine_changed.emit()

    def minima(self, landscape: Landscape) -> Array:
        """Rows of a minimum's weights and its loss, lowest first."""
        if self._minima and self._minima[0] == landscape:
            return self._minima[1]
        return np.empty((0, len(landscape.weights) + 1))

    def advice(self, path: Trajectory) -> Advice:
        """For a path of the present outcome. Until its trials have run, only what it does."""
        assert self.outcome is not None
        return self._advice.get(path) or Advice(self.outcome.observations[path])

    def _forget(self) -> None:
        """Without a signal: the views that could draw these are about to go."""
        for slot in self.findChildren(TaskSlot):
            slot.cancel()
        self.paths = self.outcome = self.sharpness = self.failure = None

    def stop_or_resume(self) -> None:
        """Any edit of the problem or of a run resumes too."""
        self._stepping.cancel()
        if self.is_stopped or not self.paths:
            self._stopped_at = None
            self._refresh()
        else:
            self._stopped_at = self._request
        self.paths_changed.emit()

    @property
    def is_stopped(self) -> bool:
        return self._stopped_at is not None

    @property
    def _request(self) -> object:
        return problem_of(self._document.scene), self._document.scene.runs, self.choice

    def _refresh(self) -> None:
        scene, choice = self._document.scene, self.choice

        def stages(token: CancelToken) -> Iterator[ScenePaths]:
            lines = sum(1 + bool(run.average) for run in scene.runs)
            check_drawn(lines, scene.steps, scene.objective.size)
            for stepped in growing_paths_of(scene, choice, token, self.paths, self._replays):
                # Then one frame shows both, which is quicker than two.
                is_quick = is_quick_to_judge(stepped, previous := self.outcome)
                yield judged(stepped, token, previous) if is_quick else stepped

        if self._stopped_at == self._request:
            return
        self._stopped_at = None
        if scene.is_trained:
            self._stepping.submit_stages(stages, self._take_paths, self._request)
        else:
            self._stepping.submit(
                lambda token: next(stages(token)), self._take_paths, self._request
            )
        self._find_minima()

    def _find_minima(self) -> None:
        """Not before the verdicts, whose own search is usually the same one."""
        if self._document.scene.family != "drawable":
            return
        landscape, region = self._document.scene.landscape, self._document.scene.view.region

        def find(token: CancelToken) -> tuple[Landscape, Array]:
            points = minima_of(landscape, region)
            values = Sampler(landscape, token=token).value(points)
            return landscape, np.column_stack([points, values])

        if self.failure or (self.outcome and self.outcome.scene.landscape == landscape):
            self._survey.submit(find, self._mark, (landscape, region))

    def _take_paths(self, stepped: ScenePaths) -> None:
        self.paths, self.failure = stepped, None
        if self.sharpness and not _is_same_model(self.sharpness.paths.scene, stepped.scene):
            self._measuring.cancel()
            self.sharpness = None  # the next may take seconds
            self.sharpness_changed.emit()
        if isinstance(stepped, Outcome):
            self._judging.cancel()
            self._take_outcome(stepped, stepped)
            return
        if stepped.is_growing:
            for slot in (self._measuring, self.advising):
                slot.cancel()
            self.outcome = self.sharpness = None
            for signal in (self.paths_changed, self.outcome_changed, self.sharpness_changed):
                signal.emit()
            return
        self._judging.submit(
            lambda token: judged(stepped, token, self.outcome), partial(self._take_outcome, stepped)
        )
        self.paths_changed.emit()

    def _take_outcome(self, stepped: ScenePaths, outcome: Outcome) -> None:
        same = self.outcome and self.outcome.lowest == outcome.lowest
        self._advice = {p: self._advice[p] for p in outcome.paths if same and p in self._advice}
        self.outcome, self.failure = outcome, None
        if stepped is self.paths:
            self.paths = outcome
            self.paths_changed.emit()
        self.outcome_changed.emit()
        self._find_minima()
        if outcome.scene.family != "drawable":
            is_urgent = self._measuring.is_dragged or self.sharpness is None
            drafts = (True, False) if is_urgent else (False,)
            measure = partial(_sharpnesses_of, outcome, drafts)
            self._measuring.submit_stages(measure, self._take_sharpness)
        cases = [c for c in outcome.cases if not (c.run.hidden or c.path in self._advice)]

        def stages(token: CancelToken) -> Iterator[dict[Trajectory, Advice]]:
            engines = Engines(outcome.choice)
            for case in cases:
                yield {case.path: advise(case, engines, token)}

        self.advising.cancel()
        self.advising.submit_stages(stages, self._take_advice)

    def _take_sharpness(self, sharpness: Sharpnesses) -> None:
        self.sharpness = sharpness
        self.sharpness_changed.emit()

    def _take_advice(self, advice: dict[Trajectory, Advice]) -> None:
        self._advice |= advice
        self.advice_changed.emit()

    def _fail(self, error: UserError) -> None:
        for slot in (self._judging, self._measuring):
            slot.cancel()
        self.paths, self.outcome, self.sharpness, self.failure = None, None, None, error
        self.sharpness_changed.emit()
        self._find_minima()
        self.paths_changed.emit()
        self.outcome_changed.emit()

    def _mark(self, minima: tuple[Landscape, Array]) -> None:
        self._minima = minima
        self.minima_changed.emit()


def _is_same_model(old: Scene, new: Scene) -> bool:
    """A constant or a quadratic's κ may differ, since a slider moves those."""
    if new.network:
        return old.objective == new.objective
    return old.objective.loss == new.objective.loss


def _sharpnesses_of(
    paths: ScenePaths, drafts: tuple[bool, ...], token: CancelToken
) -> Iterator[Sharpnesses]:
    for draft in drafts:
        found = {
            p: sharpness_along(paths.scene, run, p, token, draft=draft) for run, p in paths.shown
        }
        limits = {run.id: step_size_limits(run, found[path]) for run, path in paths.shown}
        yield Sharpnesses(paths, found, limits)
