"""Runs a rule that loops on the host, and keeps count of what it asks for."""

from itertools import islice
from typing import NamedTuple

import numpy as np

from core.analysis.terrain.sample import Sampler
from core.arrays import Array
from core.messages import Message
from core.optimizers.host import LineSearch
from core.scene.model import Run, Scene


class HostPath(NamedTuple):
    iterates: Array
    work: Array
    searches: dict[int, LineSearch]
    gave_up: Message | None


class _CountingOracle:
    """A value with its gradient counts 1, and a Hessian as one gradient for each weight."""

    def __init__(self, sampler: Sampler, steps: int) -> None:
        self._sampler, self._steps = sampler, steps
        self.evaluations = self.step = 0
        self.searches: dict[int, LineSearch] = {}
        self.gave_up: Message | None = None

    def evaluate(self, w: Array) -> tuple[float, Array]:
        return np.float64(self._sampler.value_without_offset(w)), self.gradient(w)

    def gradient(self, w: Array) -> Array:
        self.evaluations += 1
        return self._sampler.gradient(w)

    def curvatures(self, w: Array) -> tuple[Array, Array]:
        self.evaluations += len(w)
        return self._sampler.curvatures(w)

    def report(self, search: LineSearch) -> None:
        if self.step < self._steps:
            self.searches[self.step] = search

    def give_up(self, reason: Message) -> None:
        if self.step < self._steps:
            self.gave_up = reason


def run_on_host(scene: Scene, run: Run, sampler: Sampler, beyond: int) -> HostPath:
    """Runs some steps beyond K, where the detector looks for a cycle."""
    assert run.rule.on_host is not None
    oracle, length = _CountingOracle(sampler, scene.steps), scene.steps + beyond
    iterates, work = [np.array(scene.start_of(run))], [0]
    for w in islice(run.rule.on_host(iterates[0], run.settings, oracle), length):
        iterates.append(w)
        work.append(oracle.evaluations)
        oracle.step += 1
        if not np.isfinite(w).all():
            break
    # A rule that has stopped stays where it is, having paid for finding that out.
    resting = length + 1 - len(iterates)
    iterates += iterates[-1:] * resting
    work += [oracle.evaluations] * resting
    if run.rule.is_continuous:  # the integrator's work is not the flow's: it keeps pace with GD
        work = list(range(length + 1))
    return HostPath(np.array(iterates), np.array(work, float), oracle.searches, oracle.gave_up)
