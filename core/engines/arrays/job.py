"""A program on arrays, and a job that runs it for each cell in turn."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from core.arrays import Array
from core.cancel import CancelToken
from core.engines.arrays.routines import PADDING
from core.engines.program import Program
from core.expr.graph import Node, constant, substitute, variable

MEMORY = "memory"  # the table that a cell works in
TILE, STRIDE = variable("tile", uniform=True), variable("stride", uniform=True)
THREADS = 128  # that a GPU typically gives a cell


def length_input(output: str) -> str:
    return f"length of {output}"


@dataclass(frozen=True, eq=False)
class ArrayProgram:
    code: Program
    memory: Node  # how many numbers a cell works on, in terms of the sizes
    streamed: frozenset[str]  # the tables that an `Elementwise` reads, and may read past


class Layout(NamedTuple):
    sizes: tuple[tuple[str, int], ...]  # with the tile and its stride
    memory: int


@dataclass
class ArrayJob:
    program: ArrayProgram
    sizes: Mapping[str, int]  # inputs that change so seldom that an engine may compile them in
    inputs: Mapping[str, float]
    tables: Mapping[str, Array]
    outputs: Mapping[str, int]  # the length of each, for one cell
    cells: int = 1
    cost: float = 1  # for each cell, counted in evaluations of a small formula's gradient
    token: CancelToken = field(default_factory=CancelToken)
    rows: int = 1  # the most that one evaluation reads
    rows_vary: bool = False  # then tiles do not depend on them, so that sums round the same way
    run_cost: float = 0  # of the whole run: its stretches and a map's cells must share a kernel
    seconds: float = 0  # that it took, apart from compiling

    @property
    def threads(self) -> int:
        return self.cells * THREADS

    def layout(self, most_rows: int, multiple: int = 1, gap: int = 0) -> Layout:
        """For equal tiles of up to so many rows, with a gap after each."""
        tiles = -(-self.rows // most_rows)
        rows = min(self.rows, most_rows) if self.rows_vary else -(-self.rows // tiles)
        tile = -(-rows // multiple) * multiple
        sizes = (*self.sizes.items(), (TILE.name, tile), (STRIDE.name, tile + gap))
        return _layout(self.program.memory, sizes)

    def parameters(self, layout: Layout) -> Array:
        lengths = {length_input(name): length + PADDING for name, length in self.outputs.items()}
        known = {**self.inputs, **dict(layout.sizes), **lengths}
        return np.array([known[name] for name in self.program.code.parameters], np.float64)

    def looked_up(self) -> dict[str, Array]:
        flat = {
            name: np.ascontiguousarray(self.tables[name], float).ravel()
            for name in self.program.code.tables
            if name in self.tables
        }
        room = np.zeros(PADDING)
        return flat | {name: np.concatenate([flat[name], room]) for name in self.program.streamed}

    def empty_outputs(self, xp: Any = np) -> dict[str, Array]:
        return {name: xp.zeros(self.cells * (n + PADDING)) for name, n in self.outputs.items()}

    def results(self, outputs: Mapping[str, Array]) -> dict[str, Array]:
        """Each shaped [cell, number]."""
        return {name: outputs[name].reshape(self.cells, -1)[:, :-PADDING] for name in self.outputs}


@lru_cache(maxsize=64)
def _layout(memory: Node, sizes: tuple[tuple[str, int], ...]) -> Layout:
    known = {variable(name, uniform=True): constant(value) for name, value in sizes}
    return Layout(sizes, int(substitute([memory], known)[0].value))
