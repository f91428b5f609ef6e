"""Chooses an engine for each job. Under `auto`, one that is absent or fails hands over."""

import math
from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import TypeVar

from core.arrays import Array
from core.engines.arrays.job import ArrayJob
from core.engines.catalogue import AUTO, ENGINES, ON_GPU, UNCOMPILED
from core.engines.job import CellFunction, Engine, Job
from core.engines.speeds import is_worth_a_gpu, note_speed
from core.errors import Cancelled, EngineError

T = TypeVar("T")


@cache
def load_engine(name: str) -> Engine | str:
    """The engine, or why it cannot be had. CuPy takes a second to import, so this is lazy."""
    kind = ENGINES[name]
    try:
        engine: Engine = getattr(import_module(kind.module), kind.factory)()
    except Exception as error:  # drivers and libraries fail in ways of their own
        return _first_line(error)
    return engine


def require_engine(name: str) -> Engine:
    engine = load_engine(name)
    if isinstance(engine, str):
        raise EngineError("the {name} engine is not available: {reason}", name=name, reason=engine)
    return engine


def _rating() -> float:
    """A GPU that cannot be had is tried all the same, so that its failure is reported."""
    rated_speed: Callable[[], float] = getattr(load_engine(ON_GPU), "rated_speed", lambda: math.inf)
    return rated_speed()


def _first_line(error: Exception) -> str:
    return (str(error).strip() or type(error).__name__).splitlines()[0]


class Engines:
    """Runs jobs on the chosen engine, and remembers what ran and what handed over."""

    default = AUTO  # the user's choice, for jobs that are not told it, such as sampling a loss

    def __init__(self, choice: str = "") -> None:
        self.choice = choice or Engines.default
        self.used = ""
        self.handovers: dict[str, str] = {}

    @classmethod
    def for_small_jobs(cls) -> "Engines":
        """Which would not repay compiling. If the user's choice is missing, the runs say so."""
        is_named = cls.default != AUTO and not isinstance(load_engine(cls.default), str)
        return cls(cls.default if is_named else UNCOMPILED)

    @property
    def is_automatic(self) -> bool:
        return self.choice == AUTO

    def run(self, job: Job | ArrayJob) -> dict[str, Array]:
        results = self._on_best(
            job, lambda engine: engine.run(job) if isinstance(job, Job) else engine.run_arrays(job)
        )
        note_speed(job, self.used)
        return results

    def as_function(self, job: Job) -> CellFunction:
        """Of a job with a single cell. It is tried once, so that an engine can still hand over."""

        def tried(engine: Engine) -> CellFunction:
            function = engine.as_function(job)
            function(job.parameters())
            return function

        function, name = self._on_best(job, tried), self.used
        return lambda parameters: self._on(name, lambda _: function(parameters))

    def _on_best(self, job: Job | ArrayJob, action: Callable[[Engine], T]) -> T:
        *preferred, last = self._candidates(job)
        for name in preferred:
            try:
                return self._on(name, action)
            except EngineError as error:
                reason = str(error.fields["reason"])
                if reason != f"No module named {ENGINES[name].extra!r}":
                    self.handovers[name] = reason
        return self._on(last, action)

    def _candidates(self, job: Job | ArrayJob) -> list[str]:
        if not self.is_automatic:
            return [self.choice]
        return [
            kind.name
            for kind in reversed(ENGINES.values())
            if kind.suits(job.threads, job.cells * job.cost)
            and (not kind.needs_gpu or is_worth_a_gpu(job, _rating))
        ]

    def _on(self, name: str, action: Callable[[Engine], T]) -> T:
        engine = require_engine(name)
        try:
            results = action(engine)
        except Cancelled:
            raise
        except Exception as error:
            raise EngineError(
                "the {name} engine failed: {reason}", name=name, reason=_first_line(error)
            ) from error
        self.used = name
        return results
