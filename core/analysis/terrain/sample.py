"""Evaluates a landscape at points, whose coordinates lie along the last axis."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from core.arrays import Array
from core.cancel import CancelToken
from core.engines.choice import Engines
from core.engines.job import Job
from core.kernels.field import field_program
from core.objectives.landscape import Landscape
from core.scene.region import Region

WORTH_COMPILING = 30_000  # points × rows of a table, over all of a sampler's jobs for a quantity
FEW_POINTS, MANY_CALLS = 4, 16  # as in a line search, where setting up each job takes longest


class Sampler:
    """Unless given engines, it compiles only for a job that repays it."""

    def __init__(
        self, landscape: Landscape, engines: Engines | None = None, token: CancelToken | None = None
    ) -> None:
        self.landscape = landscape
        self.dimension = landscape.loss.dimension
        self.token = token or CancelToken()
        self._engines = engines
        self._small_calls = Counter[str]()
        self._rows_read = Counter[str]()
        self._functions: dict[str, Callable[[Array], Array]] = {}

    def on(self, landscape: Landscape) -> "Sampler":
        return Sampler(landscape, self._engines, self.token)

    def _parts(self, quantity: str, points: Array, cells: Sequence[Array] = ()) -> Array:
        if 0 < points.size <= FEW_POINTS * self.dimension and not cells:
            self._small_calls[quantity] += 1
            if self._small_calls[quantity] > MANY_CALLS:
                listed = points.reshape(-1, self.dimension)
                if quantity not in self._functions:
                    self._functions[quantity] = self._function_of(quantity, listed[0])
                parts = np.array(list(map(self._functions[quantity], listed)))
                return parts.reshape(*points.shape[:-1], -1)
        job, engines = self._job(quantity, points, cells)
        parts = np.stack(list(engines.run(job).values()), axis=-1)
        return parts if cells else parts.reshape(*points.shape[:-1], len(job.program.outputs))

    def _job(self, quantity: str, points: Array, cells: Sequence[Array]) -> tuple[Job, Engines]:
        landscape, count = self.landscape, points.size // self.dimension
        single, rows = count == 1, 1 if cells else landscape.rows
        inputs: dict[str, Array | float] = {f"cell{i}": values for i, values in enumerate(cells)}
        for axis in range(self.dimension):
            inputs[f"point{axis}"] = points[..., axis].item() if single else points[..., axis]
        program = field_program(landscape.loss.graphs, quantity, single)
        job = Job(program, inputs | landscape.inputs, 0, rows, self.token, landscape.tables)
        self._rows_read[quantity] += count * rows if rows > 1 else 0
        # A subroutine is compiled in any case, for the runs.
        is_large = program.subroutines or self._rows_read[quantity] > WORTH_COMPILING
        return job, self._engines or (Engines() if is_large else Engines.for_small_jobs())

    def _function_of(self, quantity: str, point: Array) -> Callable[[Array], Array]:
        job, engines = self._job(quantity, point, ())
        function, others = engines.as_function(job), job.parameters()
        axes = {f"point{axis}": axis for axis in range(self.dimension)}
        names = enumerate(job.program.parameters, self.dimension)
        order = np.array([axes.get(name, place) for place, name in names], int)

        def at(point: Array) -> Array:
            job.token.check()
            return function(np.concatenate([point, others])[order])

        return at

    def value(self, points: Array) -> Array:
        return self._parts("value", points)[..., 0]

    def value_without_offset(self, points: Array) -> Array:
        return self._parts("value_without_offset", points)[..., 0]

    def rounding(self, points: Array) -> Array:
        return np.nan_to_num(self._parts("rounding", points)[..., 0], posinf=0)

    def gradient(self, points: Array) -> Array:
        return self._parts("gradient", points)

    def hessian(self, points: Array) -> Array:
        return self._parts("hessian", points)[..., _places_in_triangle(self.dimension)]

    def curvatures(self, points: Array) -> tuple[Array, Array]:
        """The Hessian's eigenvalues, rising (0 where it has none), and eigenvectors as columns."""
        hessian = self.hessian(points)
        return np.linalg.eigh(
            np.where(np.isfinite(hessian).all((-2, -1), keepdims=True), hessian, 0)
        )

    def example_values(self, point: Array, cells: Sequence[Array]) -> Array:
        """The loss of each example, given an array of cells for each column in the formula."""
        return self._parts("example_value", point, cells)[..., 0]

    def example_gradients(self, point: Array, cells: Sequence[Array]) -> Array:
        return self._parts("example_gradient", point, cells)


@cache
def _places_in_triangle(size: int) -> Array:
    """Where each entry of a symmetric matrix stands among the rows of its upper triangle."""
    places = np.zeros((size, size), int)
    rows, columns = np.triu_indices(size)
    places[rows, columns] = places[columns, rows] = np.arange(len(rows))
    return places


def grid(region: Region, counts: tuple[int, ...] | int) -> Array:
    """Points that span the region, shaped [x, (y,) coordinate]."""
    sizes = np.broadcast_to(counts, len(region))
    axes = [np.linspace(*span, size) for span, size in zip(region, sizes, strict=True)]
    return np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1)


@cache
def scattered(dimension: int, count: int) -> Array:
    """Points all over the unit cube, the same at every call and in every release of NumPy."""
    points = np.random.RandomState(dimension).random_sample((count, dimension))
    points.flags.writeable = False
    return points


def points_in(region: Region, side: int) -> Array:
    """A grid, as a list. With more than two weights, as many scattered points as a square has."""
    if len(region) <= 2:
        return grid(region, side).reshape(-1, len(region))
    low, high = np.transpose(region)
    return np.asarray(low + scattered(len(region), side * side) * (high - low))


def compass(dimension: int, count: int) -> Array:
    """Unit directions, evenly spread. With more than two weights: both ways along every axis,
    and then `count` slanting ones, in opposed pairs.
    """
    if dimension == 1:
        return np.array([[1.0], [-1.0]])
    if dimension > 2:
        slanting = scattered(dimension, count // 2) - 0.5
        slanting /= np.linalg.norm(slanting, axis=-1, keepdims=True)
        return np.vstack([np.eye(dimension), -np.eye(dimension), slanting, -slanting])
    angles = np.arange(count) * 2 * np.pi / count
    return np.stack([np.cos(angles), np.sin(angles)], axis=-1).round(15)
