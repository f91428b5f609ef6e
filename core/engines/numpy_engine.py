"""The reference engine: a program becomes a Python function over NumPy arrays or scalars."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from core.arrays import Array
from core.engines.arrays.job import MEMORY, ArrayJob
from core.engines.arrays.numpy_routines import numpy_routine
from core.engines.cores import CORES, share_out
from core.engines.job import CellFunction, Job
from core.engines.numpy_source import defined, numpy_source
from core.engines.program import CELL, Program

MOST_THREADS = 2  # more would only queue for the GIL
TILE = 32768  # cells at a time: few enough to stay in the cache
MOST_ROWS = 2048  # in hand at once, in a program on arrays
WORTH_NARROWING = 0.8  # share of the cells still wanted

# A function goes when its program does.
_functions: WeakKeyDictionary[Program, Callable[..., None]] = WeakKeyDictionary()


class NumpyEngine:
    def describe(self) -> str:
        return f"NumPy {np.__version__}"

    def run(self, job: Job) -> dict[str, Array]:
        function = _compile(job.program)
        parameters = dict(zip(job.program.parameters, job.parameters(), strict=True))
        parameters |= zip(job.program.tables, job.looked_up(), strict=True)
        columns = dict(zip(job.program.columns, job.columns(job.cells), strict=True))
        outputs = job.empty_outputs(job.cells)

        @np.errstate(all="ignore")
        def run_tile(first: int, last: int) -> None:
            inputs = parameters | {name: column[first:last] for name, column in columns.items()}
            rows = partial(_row_chunks, 0 if job.program.single else last - first)
            function(inputs, [out[:, first:last] for out in outputs], job.token.check, rows)

        share_out(job, TILE, run_tile, min(CORES, MOST_THREADS))
        return job.results(outputs)

    def as_function(self, job: Job) -> CellFunction:
        program, rows, tables = job.program, partial(_row_chunks, 0), job.looked_up()

        @np.errstate(all="ignore")
        def function(parameters: Array) -> Array:
            return np.array(_call(program, job.token.check, rows, *tables, *parameters))

        return function

    @np.errstate(all="ignore")
    def run_arrays(self, job: ArrayJob) -> dict[str, Array]:
        program, layout = job.program.code, job.layout(MOST_ROWS)
        function, outputs = _compile(program), job.empty_outputs()
        inputs: dict[str, Any] = dict(zip(program.parameters, job.parameters(layout), strict=True))
        inputs |= job.looked_up() | outputs | {MEMORY: np.zeros(layout.memory)}
        inputs["routines"] = list(map(numpy_routine, program.routines))
        for cell in range(job.cells):
            function(inputs | {CELL.name: np.float64(cell)}, [], job.token.check, None)
            job.token.finished(1)
        return job.results(outputs)


def _row_chunks(cells: int, count: float) -> Iterator[Array]:
    """Row numbers along the first axis, so that they broadcast against the cells."""
    size = TILE // max(cells, 1)
    for first in range(0, int(count), size):
        rows = np.arange(first, min(first + size, count), dtype=float)
        yield rows[:, None] if cells else rows


class _Narrowing:
    """Drops the cells that a block is finished with, and puts them back after it."""

    def __init__(self) -> None:
        self._dropped: list[tuple[int, Array, tuple[Any, ...], tuple[Any, ...]]] = []

    def keep(self, wanted: Any, *values: Any) -> tuple[Any, ...]:
        if not wanted.ndim or np.count_nonzero(wanted) > WORTH_NARROWING * len(wanted):
            return values
        index = np.flatnonzero(wanted)
        kept = tuple(value[index] if value.ndim else value for value in values)
        self._dropped.append((len(wanted), index, values, kept))
        return kept

    def restore(self, *values: Any) -> tuple[Any, ...]:
        for cells, index, before, kept in reversed(self._dropped):
            merged = list(before)
            for place, value in enumerate(values):
                if value is not kept[place]:
                    merged[place] = np.full(cells, before[place])
                    merged[place][index] = value
            values = tuple(merged)
        return values


def _compile(program: Program) -> Callable[..., None]:
    if program not in _functions:
        holds = bool if program.single else np.count_nonzero
        called = [partial(_call, each) for each in program.subroutines]
        _functions[program] = defined(
            numpy_source(program), Narrowing=_Narrowing, holds=holds, subroutines=called
        )
    return _functions[program]


def _call(program: Program, check: object, rows: object, *arguments: Any) -> list[Any]:
    inputs = dict(zip(program.inputs, arguments, strict=True))
    outputs = [[None] for _ in program.outputs]
    _compile(program)(inputs, outputs, check, rows)
    return [result for (result,) in outputs]
