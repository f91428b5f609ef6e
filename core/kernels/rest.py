"""Whether a run is at rest at a stationary point, and whether it will stay there.

Every test compares lengths with lengths, so none depends on the loss's scale or offset.
One or two weights have closed forms. For more, a factorisation and bounds take their place.
"""

import math
from functools import reduce

from core.engines.subroutine import called
from core.expr.functions import larger, smaller, sqrt
from core.expr.graph import FALSE, ZERO, Node, constant, equal, select
from core.expr.matrix import Factorisation, row_norms
from core.expr.rounding import EPSILON
from core.expr.vector import Vector, symmetric_times
from core.kernels.stepping import KernelSpec
from core.objectives.loss_graphs import LossGraphs
from core.theory.roots import margins

STALL = 256 * EPSILON  # of the weights' size
REST = 1e-6  # of the distance from the start
SETTLED = 1e-9  # the same, for stopping early
LONGEST_TRAVEL = 100  # that counts; else a distant start would blur whole wells into a point
TRACE = 1e-9  # of the Hessian's size: a curvature that stands in for 0


def resolution(w: Vector) -> Node:
    """Rounding stalls a run about this far from where it is heading."""
    return STALL * w.norm1()


def tolerance(w: Vector, start: Vector, share: float) -> Node:
    return larger(share * smaller(LONGEST_TRAVEL, (w - start).norm1()), resolution(w))


def normalised(hessian: Vector) -> Vector:
    """The inverse of the Hessian's size, then its entries over that size."""
    inverse = 1 / hessian.norm1()
    if len(hessian) <= 3:
        return Vector([inverse, *(inverse * hessian)])
    # Zeros that stay visible spare a factorisation most of its work.
    return Vector([inverse, *(entry if entry is ZERO else inverse * entry for entry in hessian)])


def is_stationary(
    w: Vector, start: Vector, gradient: Vector, curvature: Vector, share: float
) -> Node:
    """Whether Newton's step is within the tolerance. Tiny steps from a tiny γ do not pass."""
    within = tolerance(w, start, share)
    inverse, *entries = curvature
    scaled = inverse * gradient
    close = scaled.norm1() <= within
    if len(w) == 1:
        close &= inverse > 0  # a curvature that overflowed says nothing
    elif len(w) == 2:
        # Multiplied through by the determinant, which is 0 along the floor of a level valley.
        (xx, xy, yy), (gx, gy) = entries, scaled
        newton = abs(yy * gx - xy * gy) + abs(xx * gy - xy * gx)
        rounding = 16 * EPSILON * (w.norm1() + within) * (abs(xx * yy) + abs(xy))
        close &= newton <= within * abs(xx * yy - xy * xy) + rounding
    else:
        # Along a level valley's floor, a slope no larger than its own rounding must pass. So each
        # weight gains the curvature that makes a step of the usual tolerance out of that slope.
        upper, usual = Vector(entries), tolerance(w, start, REST)
        shift = 16 * EPSILON * (w.norm1() / usual + 1) * row_norms(upper) + 1e-300
        close &= (_solved(upper, shift, scaled).norm1() <= within) & (inverse > 0)
    return close | equal(gradient.norm1(), 0)


def _solved(upper: Vector, shift: Vector, vector: Vector) -> Vector:
    return called(lambda a, added, b: Factorisation(a, added).solve(b), upper, shift, vector)


def _is_positive_definite(curvature: Vector, size: int, shift: float) -> Node:
    def holds(upper: Vector) -> Vector:
        factors = Factorisation(upper, Vector([constant(shift)] * size))
        return Vector([select(factors.is_positive_definite, 1, 0)])

    return called(holds, Vector(curvature.parts[1:])).total() > 0


def newton_step(gradient: Vector, hessian: Vector) -> Vector:
    """For two weights or more. A trace of curvature is added, for the floor of a level valley."""
    inverse, *entries = normalised(hessian)
    if len(gradient) > 2:
        return _solved(
            Vector(entries), Vector([constant(TRACE)] * len(gradient)), inverse * gradient
        )
    xx, xy, yy = entries
    xx, yy, (gx, gy) = xx + TRACE, yy + TRACE, inverse * gradient
    return Vector([yy * gx - xy * gy, xx * gy - xy * gx]) / (xx * yy - xy * xy)


def _askew(size: int) -> Vector:
    """A direction that no valley is likely to follow."""
    if size <= 2:
        return Vector(map(constant, (0.37, 0.63)[:size]))
    parts = [math.sin(1 + axis * axis) for axis in range(size)]
    return Vector(constant(part / sum(map(abs, parts))) for part in parts)


def only_seems_at_rest(loss: LossGraphs, w: Vector, start: Vector) -> Node:
    """Newton's step is short beside a pole or a cusp too, and where rounding has eaten the slope.

    Only beside a stationary point is the slope, a little way uphill, clearly steeper.
    """
    gradient = loss.gradient(w)
    slope, travel = gradient.norm1(), (w - start).norm1()
    level = equal(slope, 0)
    uphill = (gradient / slope).where(~level, _askew(len(w)))
    away = 32 * larger(tolerance(w, start, REST), select(equal(travel, 0), REST, 0))
    steeper = loss.gradient(w + away * uphill).norm1()
    # So far out that whole waves lie between two floats, a slope is steeper only by chance.
    bend = symmetric_times(loss.hessian(w), uphill).norm1()
    aliased = (resolution(w) > REST * LONGEST_TRAVEL) & (steeper < 0.01 * away * bend)
    is_flat = FALSE if loss.may_underflow else level
    return ~is_flat & (~(steeper > 2 * slope) | aliased)


def _eigenvalues(curvature: Vector) -> list[Node]:
    """For one or two weights, largest first."""
    inverse, *entries = curvature
    if len(entries) == 1:
        return [entries[0] / inverse]
    xx, xy, yy = entries
    middle, half_gap = 0.5 * (xx + yy), 0.5 * (xx - yy)
    radius = sqrt(half_gap * half_gap + xy * xy)
    return [(middle + radius) / inverse, (middle - radius) / inverse]


def sharpest(curvature: Vector, gradient: Vector) -> Node:
    """The largest eigenvalue. For more than two weights, a step of the power method estimates it:
    from below if the loss curves upwards, and closely once an instability rules the gradient.
    """
    if len(gradient) <= 2:
        return _eigenvalues(curvature)[0]
    inverse, *entries = curvature
    way = gradient / gradient.norm1()
    bent = symmetric_times(Vector(entries), way)
    return (bent * bent).total() / (bent * way).total() / inverse


def _margins(spec: KernelSpec, curvatures: list[Node]) -> list[Node]:
    """Jury's test, for each curvature: all are positive if the roots lie inside the unit circle."""
    if spec.rule.characteristic is None or spec.scheduled:
        return [ZERO]
    settings = spec.settings(ZERO)
    pairs = (spec.rule.characteristic(settings, value) for value in curvatures)
    return [margin for b, c in pairs for margin in margins(b, ZERO + c)]


def is_contracting(spec: KernelSpec, curvature: Vector) -> Node:
    """True only where that is proven."""
    size, characteristic = spec.loss.dimension, spec.rule.characteristic
    if size <= 2:
        return reduce(Node.__and__, (m > 0 for m in _margins(spec, _eigenvalues(curvature))))
    if characteristic is None or not characteristic.is_affine_in_curvature:
        return FALSE
    # The margins are lines in λ, so both ends of a range that holds every eigenvalue settle it.
    inverse, *entries = curvature
    bound = reduce(larger, row_norms(Vector(entries))) / inverse
    tests = [m > 0 for m in _margins(spec, [bound])] + [m >= 0 for m in _margins(spec, [ZERO])]
    return reduce(Node.__and__, tests) & _is_positive_definite(curvature, size, -TRACE)


def is_unstable(spec: KernelSpec, curvature: Vector, gradient: Vector) -> Node:
    """Whether the loss curves upwards all round, yet errors would grow. At β = 1 they ring."""
    if len(gradient) <= 2:
        values = _eigenvalues(curvature)
        is_convex = values[-1] > 0
    else:
        values = [sharpest(curvature, gradient)]
        is_convex = _is_positive_definite(curvature, len(gradient), TRACE)
    return is_convex & reduce(Node.__or__, (margin < 0 for margin in _margins(spec, values)))
