"""Whether a noisy run has stopped improving, around a minimum, in the later half of its steps."""

from core.engines.program import Builder
from core.expr.functions import larger, smaller, sqrt
from core.expr.graph import ONE, TRUE, ZERO, Node, apply, constant, select
from core.expr.vector import Vector
from core.kernels.rest import eigenvalues, newton_step, normalised
from core.kernels.stepping import KernelSpec
from core.objectives.loss_graphs import LossGraphs

# In standard deviations of the last quarter's loss. A steady decline scores √12, about 3.5.
LARGEST_CHANGE = 2
# The true gradient's variance over the noise's, at a floor, for GD at 98% of its largest stable γ.
LARGEST_GAIN = 50
LARGEST_DRIFT = 0.1  # of a scheduled setting, over the later half
FEWEST_SAMPLES = 4
NEWTON_STEPS = 6


class _Surrounding:
    """Whether the run has been on all sides of a minimum."""

    def __init__(self, code: Builder, loss: LossGraphs) -> None:
        self._code, self._loss = code, loss
        self._first, self._lowest, self._low, self._high = (
            code.locals([0] * loss.dimension) for _ in range(4)
        )
        self._depth = code.local(0)
        # How far the gradients have turned from the first, left and right: 1 to −1, as a cosine.
        self._turns = code.locals([1, 1])

    def sample(self, w: Vector, gradient: Vector, early: Node) -> None:
        way, first, (left, right) = gradient / gradient.norm1(), self._first, self._turns
        along, across, height = (first * way).total(), ZERO, self._loss.value_without_offset(w)
        if len(way) == 2:
            across = first.parts[0] * way.parts[1] - first.parts[1] * way.parts[0]
        turn, deeper = along / (abs(along) + abs(across)), early | (height < self._depth)
        self._code.set(
            {
                first: way.where(early | ~(first.norm1() > 0), first),
                left: select(~early & (across >= 0), smaller(turn, left), left),
                right: select(~early & (across < 0), smaller(turn, right), right),
                self._lowest: w.where(deeper, self._lowest),
                self._depth: select(deeper, height, self._depth),
                self._low: w.where(early, w.map(smaller, self._low)),
                self._high: w.where(early, w.map(larger, self._high)),
            }
        )

    def is_complete(self) -> Node:
        """On a mere slope the true gradients share a half plane. A bend in a valley turns them
        all ways too, but Newton's method then leads from its lowest point to somewhere else.
        """
        code, loss, point = self._code, self._loss, self._lowest
        all_ways = self._turns.total() <= 1e-9  # across a level valley they are exactly opposed
        if loss.dimension == 1 or not loss.is_smooth:
            return all_ways
        with code.repeat(constant(NEWTON_STEPS)):
            code.set({point: point - newton_step(loss.gradient(point), loss.hessian(point))})
        outside = (self._low - point).map(larger, point - self._high).map(larger, 0)
        return all_ways & (outside.norm1() <= 0.05 * (self._high - self._low).norm1())


class FloorWatch:
    def __init__(self, code: Builder, spec: KernelSpec) -> None:
        self._code, self._spec = code, spec
        # Losses are measured from the half-way one and in its gradient's units, against overflow.
        self._origin, self._unit = code.locals([0, 1])
        self._earlier = code.locals([0, 0])  # count, Σ loss
        self._later = code.locals([0] * 5)  # count, Σ loss, Σ loss², Σ gradient², Σ noise²
        self._surrounding = _Surrounding(code, spec.loss)

    def _level(self, w: Vector) -> Node:
        return (self._spec.loss.value_without_offset(w) - self._origin) / self._unit

    def sample(self, w: Vector, noisy_gradient: Vector, progress: Node) -> None:
        loss, origin, unit = self._spec.loss, self._origin, self._unit
        exact = loss.gradient(w)
        noise = noisy_gradient - exact
        level, signal, error = self._level(w), exact / unit, noise / unit
        size = exact.norm1() + noise.norm1()
        early, late = progress <= 0.5, progress > 0.75
        moments = [level, level * level, (signal * signal).total(), (error * error).total()]
        earlier, later = self._earlier, self._later
        count, total = earlier
        self._surrounding.sample(w, exact, early)
        self._code.set(
            {
                origin: select(early, loss.value_without_offset(w), origin),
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

    def _settings_hold_still(self) -> Node:
        """The floor moves with γ, β and the noise, so a run cannot be on it while they change."""
        spec, steps, still = self._spec, self._spec.input("steps"), TRUE
        for key in sorted(spec.scheduled):
            last = spec.setting(key, steps)
            for share in (0.5, 0.625, 0.75, 0.875):
                earlier = spec.setting(key, apply("floor", share * steps))
                still &= abs(earlier - last) <= LARGEST_DRIFT * abs(last)
        return still

    def reached(self, w: Vector) -> Node:
        spec = self._spec
        mean, spread = self._mean_and_spread()
        count, total = self._earlier
        steady = (abs(total / count - mean) <= LARGEST_CHANGE * spread) & (count >= FEWEST_SAMPLES)
        # A ring that is dying away looks steady too, but is too large for the noise to explain.
        steps = spec.input("steps")
        friction = 1 / steps
        if spec.rule.characteristic is not None:
            steepest = larger(eigenvalues(normalised(spec.loss.hessian(w)))[0], 0)
            friction = ONE - spec.rule.characteristic(spec.settings(steps), steepest)[1]
        *_, signal, noise = self._later
        steady &= self._surrounding.is_complete() & self._settings_hold_still()
        return steady & (friction > 0) & (signal * friction <= LARGEST_GAIN * noise)

    def touches(self, w: Vector) -> Node:
        mean, spread = self._mean_and_spread()
        return self._level(w) <= mean + spread
