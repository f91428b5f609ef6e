"""Evaluates a landscape at points, whose coordinates lie along the last axis."""

from collections.abc import Sequence

import numpy as np

from core.arrays import Array
from core.cancel import CancelToken
from core.engines.catalogue import AUTO, UNCOMPILED
from core.engines.choice import Engines
from core.engines.job import Job
from core.kernels.field import field_program
from core.objectives.landscape import Landscape
from core.scene.region import Region

WORTH_COMPILING = 30_000  # points × rows of a table


class Sampler:
    """Unless given engines, it compiles only for a job that repays it."""

    def __init__(
        self, landscape: Landscape, engines: Engines | None = None, token: CancelToken | None = None
    ) -> None:
        self.landscape = landscape
        self.dimension = landscape.loss.dimension
        self.token = token or CancelToken()
        self._engines = engines

    def on(self, landscape: Landscape) -> "Sampler":
        return Sampler(landscape, self._engines, self.token)

    def _parts(self, quantity: str, points: Array, cells: Sequence[Array] = ()) -> Array:
        landscape, count = self.landscape, points.size // self.dimension
        single, rows = count == 1, 1 if cells else landscape.rows
        inputs: dict[str, Array | float] = {f"cell{i}": values for i, values in enumerate(cells)}
        for axis in range(self.dimension):
            inputs[f"point{axis}"] = points[..., axis].item() if single else points[..., axis]
        program = field_program(landscape.loss.graphs, quantity, single)
        job = Job(program, inputs | landscape.inputs, 0, rows, self.token, landscape.tables)
        engines = self._engines or Engines(
            AUTO if rows > 1 and count * rows > WORTH_COMPILING else UNCOMPILED
        )
        parts = np.stack(list(engines.run(job).values()), axis=-1)
        return parts if cells else parts.reshape(*points.shape[:-1], len(program.outputs))

    def value(self, points: Array) -> Array:
        return self._parts("value", points)[..., 0]

    def value_without_offset(self, points: Array) -> Array:
        return self._parts("value_without_offset", points)[..., 0]

    def rounding(self, points: Array) -> Array:
        return np.nan_to_num(self._parts("rounding", points)[..., 0], posinf=0)

    def gradient(self, points: Array) -> Array:
        return self._parts("gradient", points)

    def curvatures(self, points: Array) -> tuple[Array, Array]:
        """The Hessian's eigenvalues, rising (0 where it has none), and eigenvectors as columns."""
        upper = self._parts("hessian", points)
        upper = np.where(np.isfinite(upper).all(-1, keepdims=True), upper, 0)
        return np.linalg.eigh(upper[..., [[0, 1], [1, 2]] if self.dimension == 2 else [[0]]])

    def example_values(self, point: Array, cells: Sequence[Array]) -> Array:
        """The loss of each example, given an array of cells for each column in the formula."""
        return self._parts("example_value", point, cells)[..., 0]

    def example_gradients(self, point: Array, cells: Sequence[Array]) -> Array:
        return self._parts("example_gradient", point, cells)


def grid(region: Region, counts: tuple[int, ...] | int) -> Array:
    """Points that span the region, shaped [x, (y,) coordinate]."""
    sizes = np.broadcast_to(counts, len(region))
    axes = [np.linspace(*span, size) for span, size in zip(region, sizes, strict=True)]
    return np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1)


def compass(dimension: int, count: int) -> Array:
    """Unit directions, evenly spread."""
    if dimension == 1:
        return np.array([[1.0], [-1.0]])
    angles = np.arange(count) * 2 * np.pi / count
    return np.stack([np.cos(angles), np.sin(angles)], axis=-1).round(15)
