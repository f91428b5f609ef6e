"""Chooses an engine for each job. Under `auto`, one that is absent or fails hands over."""

from functools import cache
from importlib import import_module

from core.arrays import Array
from core.engines.job import Engine, Job
from core.errors import Cancelled, EngineError

_ENGINES = {
    "numpy": ("core.engines.numpy_engine", "NumpyEngine"),
    "native": ("core.engines.native.engine", "NativeEngine"),
    "cupy": ("core.engines.cupy_engine", "CupyEngine"),
}
ENGINE_NAMES = tuple(_ENGINES)

# A smaller job is over on the processor before a GPU has filled its threads.
GPU_CELLS = 16_384
GPU_COST = 20_000_000
_NO_CUPY = "No module named 'cupy'"  # which is no news, since it is an extra


@cache
def load_engine(name: str) -> Engine | str:
    """The engine, or why it cannot be had. CuPy takes a second to import, so this is lazy."""
    module, factory = _ENGINES[name]
    try:
        engine: Engine = getattr(import_module(module), factory)()
    except Exception as error:  # drivers and libraries fail in ways of their own
        return _first_line(error)
    return engine


def require_engine(name: str) -> Engine:
    engine = load_engine(name)
    if isinstance(engine, str):
        raise EngineError("the {name} engine is not available: {reason}", name=name, reason=engine)
    return engine


def _first_line(error: Exception) -> str:
    return (str(error).strip() or type(error).__name__).splitlines()[0]


class Engines:
    """Runs jobs on the chosen engine, and remembers what ran and what handed over."""

    def __init__(self, choice: str = "auto") -> None:
        self.choice = choice
        self.used = ""
        self.handovers: dict[str, str] = {}

    @property
    def is_automatic(self) -> bool:
        return self.choice == "auto"

    def run(self, job: Job) -> dict[str, Array]:
        *preferred, last = self._candidates(job)
        for name in preferred:
            try:
                return self._run_on(name, job)
            except EngineError as error:
                if (reason := str(error.fields["reason"])) != _NO_CUPY:
                    self.handovers[name] = reason
        return self._run_on(last, job)

    def _candidates(self, job: Job) -> list[str]:
        if self.choice != "auto":
            return [self.choice]
        large = job.cells >= GPU_CELLS and job.cells * job.cost >= GPU_COST
        return ["cupy", "native", "numpy"] if large else ["native", "numpy"]

    def _run_on(self, name: str, job: Job) -> dict[str, Array]:
        engine = require_engine(name)
        try:
            results = engine.run(job)
        except Cancelled:
            raise
        except Exception as error:
            raise EngineError(
                "the {name} engine failed: {reason}", name=name, reason=_first_line(error)
            ) from error
        self.used = name
        return results
