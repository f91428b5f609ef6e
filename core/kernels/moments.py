"""A quadratic loss on a table, whose gradient needs the rows only once."""

from functools import lru_cache

from core.expr.graph import ZERO
from core.expr.vector import Vector, symmetric_times
from core.objectives.loss_graphs import LossGraphs


class _FromMoments(LossGraphs):
    """g(w) = g(0) + Hw. Neither mean depends on w, so a program takes them before it steps."""

    def gradient(self, point: Vector) -> Vector:
        origin = point.map(lambda _: ZERO)
        return super().gradient(origin) + symmetric_times(self.hessian(origin), point)


@lru_cache(maxsize=64)
def from_moments(loss: LossGraphs) -> LossGraphs | None:
    """Not for Newton's method, which would magnify the rounding by the condition number."""
    return _FromMoments(**vars(loss)) if loss.columns and loss.is_quadratic else None
