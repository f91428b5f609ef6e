"""What an engine is given, and what every engine offers."""

import math
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Protocol

import numpy as np

from core.arrays import Array
from core.cancel import CancelToken
from core.engines.arrays.job import ArrayJob
from core.engines.program import Program


@dataclass
class Job:
    """Runs a program once for each cell of the shape that its column inputs broadcast to."""

    program: Program
    inputs: Mapping[str, Array | float]
    steps: int = 0
    cost: float = 1  # evaluations for each cell: steps × rows
    token: CancelToken = field(default_factory=CancelToken)
    tables: Mapping[str, Array] = field(default_factory=dict)
    seconds: float = 0  # that it took, apart from compiling

    @cached_property
    def shape(self) -> tuple[int, ...]:
        shapes = {value.shape for value in self.inputs.values() if isinstance(value, np.ndarray)}
        return shapes.pop() if len(shapes) == 1 else np.broadcast_shapes(*shapes)

    @cached_property
    def cells(self) -> int:
        """How many runs differ: one, if the program reads nothing that varies."""
        return 1 if self.program.single else math.prod(self.shape)

    @property
    def threads(self) -> int:
        """How many a GPU could keep busy."""
        return self.cells

    @property
    def kernel_key(self) -> Hashable:
        return self.program

    def parameters(self) -> Array:
        return np.array([self.inputs[name] for name in self.program.parameters], np.float64)

    def looked_up(self) -> list[Array]:
        return [np.ascontiguousarray(self.tables[name], float) for name in self.program.tables]

    def columns(self, padded: int, xp: Any = np) -> list[Array]:
        """The varying inputs, flat, with the last cell repeated to fill the last tile."""
        return [self._column(self.inputs[name], padded, xp) for name in self.program.columns]

    def _column(self, values: Array | float, padded: int, xp: Any) -> Array:
        cells, given = self.cells, xp.asarray(values)
        is_whole = given.size == cells == padded
        column: Array = xp.ascontiguousarray(given, float).ravel() if is_whole else xp.empty(padded)
        if not is_whole:
            column[:cells].reshape(self.shape)[...] = given
        if padded > cells:
            column[cells:] = column[cells - 1 : cells]
        return column

    def empty_outputs(self, padded: int, xp: Any = np) -> list[Array]:
        """Steps that a run never reaches stay NaN."""
        return [
            xp.full((self.steps + 1, padded), np.nan)
            if per_step
            else xp.empty((1, padded), storage)
            for storage, per_step in self.program.outputs.values()
        ]

    def results(self, outputs: list[Array]) -> dict[str, Array]:
        shaped, shape, cells = {}, self.shape, self.cells
        copies = math.prod(shape) // cells if cells else 1
        for (name, output), array in zip(self.program.outputs.items(), outputs, strict=True):
            rows = array[:, :cells] if copies == 1 else np.repeat(array[:, :1], copies, axis=1)
            shaped[name] = rows.reshape(len(array), *shape)[slice(None) if output.per_step else 0]
        return shaped


class Engine(Protocol):
    def describe(self) -> str: ...

    def run(self, job: Job) -> dict[str, Array]: ...

    def run_arrays(self, job: ArrayJob) -> dict[str, Array]: ...
