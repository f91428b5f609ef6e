"""Whether a noisy run has stopped improving: its last two quarters, compared."""

from core.engines.program import Builder
from core.expr.functions import larger, sqrt
from core.expr.graph import ONE, Node, select
from core.expr.vector import Vector
from core.kernels.rest import eigenvalues, normalised
from core.kernels.stepping import Recipe

# In standard deviations of the last quarter's loss. A steady decline scores √12, about 3.5.
LARGEST_CHANGE = 2
# The true gradient's variance over the noise's, at a floor, for GD at 98% of its largest stable γ.
LARGEST_GAIN = 50
FEWEST_SAMPLES = 4


class FloorWatch:
    def __init__(self, code: Builder, recipe: Recipe) -> None:
        self._code, self._recipe = code, recipe
        # Losses are measured from the half-way one and in its gradient's units, against overflow.
        self._origin, self._unit = code.locals([0, 1])
        self._earlier = code.locals([0, 0])  # count, Σ loss
        self._later = code.locals([0] * 5)  # count, Σ loss, Σ loss², Σ gradient², Σ noise²

    def _level(self, w: Vector) -> Node:
        return (self._recipe.loss.relief(w) - self._origin) / self._unit

    def sample(self, w: Vector, noisy_gradient: Vector, progress: Node) -> None:
        loss, origin, unit = self._recipe.loss, self._origin, self._unit
        exact = loss.gradient(w)
        noise = noisy_gradient - exact
        level, signal, error = self._level(w), exact / unit, noise / unit
        size = exact.size() + noise.size()
        early, late = progress <= 0.5, progress > 0.75
        moments = [level, level * level, (signal * signal).total(), (error * error).total()]
        earlier, later = self._earlier, self._later
        count, total = earlier
        self._code.set(
            {
                origin: select(early, loss.relief(w), origin),
                unit: select(early & (size > 0), size, unit),
                earlier: Vector([count + 1, total + level]).where(~early & ~late, earlier),
                later: Vector(a + b for a, b in zip(later, [ONE, *moments], strict=True)).where(
                    late, later
                ),
            }
        )

    def _mean_and_spread(self) -> tuple[Node, Node]:
        count, total, squares, _, _ = self._later
        mean = total / count
        return mean, sqrt(larger(squares / count - mean * mean, 0))

    def reached(self, w: Vector) -> Node:
        recipe = self._recipe
        mean, spread = self._mean_and_spread()
        count, total = self._earlier
        steady = (abs(total / count - mean) <= LARGEST_CHANGE * spread) & (count >= FEWEST_SAMPLES)
        # A ring that is dying away looks steady too, but is too large for the noise to explain.
        steps = recipe.input("steps")
        friction = 1 / steps
        if recipe.rule.characteristic is not None:
            steepest = larger(eigenvalues(normalised(recipe.loss.hessian(w)))[0], 0)
            friction = ONE - recipe.rule.characteristic(recipe.settings(steps), steepest)[1]
        *_, signal, noise = self._later
        return steady & (friction > 0) & (signal * friction <= LARGEST_GAIN * noise)

    def touches(self, w: Vector) -> Node:
        mean, spread = self._mean_and_spread()
        return self._level(w) <= mean + spread
