"""A quadratic loss on a table, whose gradient needs the rows only once."""

from functools import lru_cache

from core.expr.graph import ZERO
from core.expr.vector import Vector
from core.objectives.landscape import Loss


class _FromMoments(Loss):
    """g(w) = g(0) + Hw. Neither mean depends on w, so a program takes them before it steps."""

    def gradient(self, point: Vector) -> Vector:
        origin = point.map(lambda _: ZERO)
        upper = self.hessian(origin).parts
        rows = (Vector(upper[axis : axis + len(point)]) for axis in range(len(point)))
        return super().gradient(origin) + Vector((row * point).total() for row in rows)


@lru_cache(maxsize=64)
def from_moments(loss: Loss) -> Loss | None:
    """Not for Newton's method, which would magnify the rounding by the condition number."""
    return _FromMoments(loss.formula) if loss.formula.columns and loss.is_quadratic else None
