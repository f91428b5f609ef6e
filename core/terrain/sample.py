"""Evaluates a landscape at points, whose coordinates lie along the last axis."""

import numpy as np

from core.engines.choice import Engines
from core.engines.job import Array, Control, Job
from core.kernels.field import field_program
from core.landscape import Landscape
from core.scene.model import Region


class Sampler:
    """Uses the numpy engine unless given others: a few points are not worth compiling for."""

    def __init__(
        self, landscape: Landscape, engines: Engines | None = None, control: Control | None = None
    ) -> None:
        self.landscape = landscape
        self.dimension = landscape.loss.dimension
        self._engines = engines or Engines("numpy")
        self._control = control or Control()

    def _parts(self, quantity: str, points: Array) -> Array:
        inputs = {f"point{axis}": points[..., axis] for axis in range(self.dimension)}
        program = field_program(self.landscape.loss, quantity)
        job = Job(program, {**inputs, **self.landscape.inputs}, control=self._control)
        return np.stack(list(self._engines.run(job).values()), axis=-1)

    def value(self, points: Array) -> Array:
        return self._parts("value", points)[..., 0]

    def relief(self, points: Array) -> Array:
        return self._parts("relief", points)[..., 0]

    def gradient(self, points: Array) -> Array:
        return self._parts("gradient", points)

    def curvatures(self, points: Array) -> tuple[Array, Array]:
        """The Hessian's eigenvalues, rising (0 where it has none), and eigenvectors as columns."""
        upper = self._parts("hessian", points)
        upper = np.where(np.isfinite(upper).all(-1, keepdims=True), upper, 0)
        return np.linalg.eigh(upper[..., [[0, 1], [1, 2]] if self.dimension == 2 else [[0]]])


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


def extent(region: Region) -> float:
    return max(high - low for low, high in region)
