"""What an engine is given, and what every engine offers."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Protocol, TypeAlias

import numpy as np

from core.arrays import Array
from core.cancel import CancelToken
from core.engines.arrays.job import ArrayJob
from core.engines.program import Output, Program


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

    def parameters(self) -> Array:
        return np.array([self.inputs[name] for name in self.program.parameters], np.float64)

    def looked_up(self) -> list[Array]:
        return [np.ascontiguousarray(self.tables[name], float) for name in self.program.tables]

    def columns(self, padded: int, xp: Any = np) -> list[Array]:
        """The varying inputs, flat, with the last cell repeated to fill the last tile."""
        cells, columns = self.cells, []
        block = xp.empty((len(self.program.columns), padded))
        for column, name in zip(block, self.program.columns, strict=True):
            given = xp.asarray(self.inputs[name])
            if given.size == cells == padded:
                columns.append(xp.ascontiguousarray(given, float).ravel())
                continue
            column[:cells].reshape(self.shape)[...] = given
            if padded > cells:
                column[cells:] = column[cells - 1 : cells]
            columns.append(column)
        return columns

    def empty_outputs(self, padded: int, xp: Any = np) -> list[Array]:
        """Steps that a run never reaches stay NaN."""
        outputs, plain = self.program.outputs.values(), Output("float64", per_step=False)
        # One large block gets huge pages. Several would cost a small map a quarter of its time.
        rows = iter(xp.empty((sum(output == plain for output in outputs), 1, padded)))

        def empty(output: Output) -> Any:
            if output.per_step:
                return xp.full((self.steps + 1, padded), np.nan)
            return next(rows) if output == plain else xp.empty((1, padded), output.storage)

        return list(map(empty, outputs))

    def results(self, outputs: list[Array]) -> dict[str, Array]:
        shaped, shape, cells = {}, self.shape, self.cells
        copies = math.prod(shape) // cells if cells else 1
        for (name, output), array in zip(self.program.outputs.items(), outputs, strict=True):
            rows = array[:, :cells] if copies == 1 else np.repeat(array[:, :1], copies, axis=1)
            shaped[name] = rows.reshape(len(array), *shape)[slice(None) if output.per_step else 0]
        return shaped


# From a single cell's parameters to its outputs, each in the program's order.
CellFunction: TypeAlias = Callable[[Array], Array]


class Engine(Protocol):
    def describe(self) -> str: ...

    def run(self, job: Job) -> dict[str, Array]: ...

    def run_arrays(self, job: ArrayJob) -> dict[str, Array]: ...

    def as_function(self, job: Job) -> CellFunction:
        """For a small job that is run again and again, where setting it up would take longest."""
