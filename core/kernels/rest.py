"""Whether a run is at rest at a stationary point, and whether it will stay there.

Every test compares lengths with lengths, so none depends on the loss's scale or offset.
"""

from functools import reduce

from core.expr.functions import larger, smaller, sqrt
from core.expr.graph import FALSE, ZERO, Node, constant, equal, select
from core.expr.rounding import EPSILON
from core.expr.vector import Vector, symmetric_times
from core.kernels.stepping import KernelSpec
from core.objectives.loss_graphs import LossGraphs
from core.theory.roots import margins

STALL = 256 * EPSILON  # of the weights' size
REST = 1e-6  # of the distance from the start
SETTLED = 1e-9  # the same, for stopping early
LONGEST_TRAVEL = 100  # that counts; else a distant start would blur whole wells into a point


def resolution(w: Vector) -> Node:
    """Rounding stalls a run about this far from where it is heading."""
    return STALL * w.norm1()


def tolerance(w: Vector, start: Vector, share: float) -> Node:
    return larger(share * smaller(LONGEST_TRAVEL, (w - start).norm1()), resolution(w))


def normalised(hessian: Vector) -> Vector:
    """The inverse of the Hessian's size, then its entries over that size."""
    inverse = 1 / hessian.norm1()
    return Vector([inverse, *(inverse * hessian)])


def is_stationary(w: Vector, gradient: Vector, curvature: Vector, within: Node) -> Node:
    """Whether Newton's step is shorter than `within`. Tiny steps from a tiny γ do not pass."""
    inverse, *entries = curvature
    scaled = inverse * gradient
    close = scaled.norm1() <= within
    if len(w) == 1:
        close &= inverse > 0  # a curvature that overflowed says nothing
    else:
        # Multiplied through by the determinant, which is 0 along the floor of a level valley.
        (xx, xy, yy), (gx, gy) = entries, scaled
        newton = abs(yy * gx - xy * gy) + abs(xx * gy - xy * gx)
        rounding = 16 * EPSILON * (w.norm1() + within) * (abs(xx * yy) + abs(xy))
        close &= newton <= within * abs(xx * yy - xy * xy) + rounding
    return close | equal(gradient.norm1(), 0)


def newton_step(gradient: Vector, hessian: Vector) -> Vector:
    """For two weights. A trace of curvature is added, for the floor of a level valley."""
    inverse, xx, xy, yy = normalised(hessian)
    xx, yy, (gx, gy) = xx + 1e-9, yy + 1e-9, inverse * gradient
    return Vector([yy * gx - xy * gy, xx * gy - xy * gx]) / (xx * yy - xy * xy)


def only_seems_at_rest(loss: LossGraphs, w: Vector, start: Vector) -> Node:
    """Newton's step is short beside a pole or a cusp too, and where rounding has eaten the slope.

    Only beside a stationary point is the slope, a little way uphill, clearly steeper.
    """
    gradient = loss.gradient(w)
    slope, travel = gradient.norm1(), (w - start).norm1()
    level = equal(slope, 0)
    uphill = (gradient / slope).where(~level, Vector(map(constant, (0.37, 0.63)[: len(w)])))
    away = 32 * larger(tolerance(w, start, REST), select(equal(travel, 0), REST, 0))
    steeper = loss.gradient(w + away * uphill).norm1()
    # So far out that whole waves lie between two floats, a slope is steeper only by chance.
    bend = symmetric_times(loss.hessian(w), uphill).norm1()
    aliased = (resolution(w) > REST * LONGEST_TRAVEL) & (steeper < 0.01 * away * bend)
    is_flat = FALSE if loss.may_underflow else level
    return ~is_flat & (~(steeper > 2 * slope) | aliased)


def eigenvalues(curvature: Vector) -> list[Node]:
    """Largest first."""
    inverse, *entries = curvature
    if len(entries) == 1:
        return [entries[0] / inverse]
    xx, xy, yy = entries
    middle, half_gap = 0.5 * (xx + yy), 0.5 * (xx - yy)
    radius = sqrt(half_gap * half_gap + xy * xy)
    return [(middle + radius) / inverse, (middle - radius) / inverse]


def _margins(spec: KernelSpec, curvature: Vector) -> list[Node]:
    """Jury's test, in every direction: all are positive if the roots lie inside the unit circle."""
    if spec.rule.characteristic is None or spec.scheduled:
        return [ZERO]
    settings = spec.settings(ZERO)
    pairs = (spec.rule.characteristic(settings, value) for value in eigenvalues(curvature))
    return [margin for b, c in pairs for margin in margins(b, ZERO + c)]


def is_contracting(spec: KernelSpec, curvature: Vector) -> Node:
    return reduce(Node.__and__, (margin > 0 for margin in _margins(spec, curvature)))


def is_unstable(spec: KernelSpec, curvature: Vector) -> Node:
    """Whether the loss curves upwards all round, yet errors would grow. At β = 1 they ring."""
    growing = reduce(Node.__or__, (margin < 0 for margin in _margins(spec, curvature)))
    return (eigenvalues(curvature)[-1] > 0) & growing
