"""Whether a run is at rest at a stationary point, and whether it will stay there.

Every test compares lengths with lengths, so none depends on the loss's scale or offset.
"""

from core.expr.functions import larger, sqrt
from core.expr.graph import FALSE, TRUE, ZERO, Node, equal
from core.expr.vector import Vector
from core.kernels.stepping import Recipe
from core.theory.roots import margins

EPSILON = 2.0**-52
REST = 1e-6  # of the distance from the start
SETTLED = 1e-9  # the same, for stopping early


def resolution(w: Vector) -> Node:
    """Rounding stalls a run about this far from where it is heading."""
    return 256 * EPSILON * w.size()


def tolerance(w: Vector, start: Vector, share: float) -> Node:
    return larger(share * (w - start).size(), resolution(w))


def normalised(hessian: Vector) -> Vector:
    """The inverse of the Hessian's size, then its entries over that size."""
    inverse = 1 / hessian.size()
    return Vector([inverse, *(inverse * hessian)])


def is_stationary(w: Vector, gradient: Vector, curvature: Vector, within: Node) -> Node:
    """Whether Newton's step is shorter than `within`. Tiny steps from a tiny γ do not pass."""
    inverse, *entries = curvature
    scaled = inverse * gradient
    close = scaled.size() <= within
    if len(w) == 2:
        # Multiplied through by the determinant, which is 0 along the floor of a level valley.
        (xx, xy, yy), (gx, gy) = entries, scaled
        newton = abs(yy * gx - xy * gy) + abs(xx * gy - xy * gx)
        rounding = 16 * EPSILON * (w.size() + within)
        close &= newton <= within * abs(xx * yy - xy * xy) + rounding
    return close | equal(gradient.size(), 0)


def eigenvalues(curvature: Vector) -> list[Node]:
    """Largest first."""
    inverse, *entries = curvature
    if len(entries) == 1:
        return [entries[0] / inverse]
    xx, xy, yy = entries
    middle, half_gap = 0.5 * (xx + yy), 0.5 * (xx - yy)
    radius = sqrt(half_gap * half_gap + xy * xy)
    return [(middle + radius) / inverse, (middle - radius) / inverse]


def is_contracting(recipe: Recipe, curvature: Vector) -> Node:
    """Whether both roots lie inside the unit circle (Jury's test), in every direction."""
    if recipe.rule.characteristic is None or recipe.scheduled:
        return FALSE
    stable = TRUE
    for eigenvalue in eigenvalues(curvature):
        b, c = recipe.rule.characteristic(recipe.settings(ZERO), eigenvalue)
        for margin in margins(b, ZERO + c):
            stable &= margin > 0
    return stable


def is_unstable(recipe: Recipe, curvature: Vector) -> Node:
    """Whether the loss curves upwards all round, and the rule would still not settle there."""
    if recipe.rule.characteristic is None or recipe.scheduled:
        return FALSE
    return (eigenvalues(curvature)[-1] > 0) & ~is_contracting(recipe, curvature)
