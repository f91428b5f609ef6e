"""Looks for a cycle: runs on from step K until the run is back where it was, moving as it was."""

from core.engines.program import Builder
from core.expr.functions import larger
from core.expr.graph import Node, equal, select
from core.expr.vector import Vector
from core.kernels import rest
from core.kernels.stepping import KernelSpec

NEAR_RETURN = 1e-3  # of the orbit's size
RETURN = 1e-6


class Orbit:
    """`period` is 0 where none was found. The search moves `state` on."""

    def __init__(
        self, code: Builder, spec: KernelSpec, state: Vector, final: Vector, candidate: Node
    ) -> None:
        self._here, self._next = final, code.locals(final)
        self._size, self.period = code.locals([0, 0])
        seeking, near = code.locals([candidate, candidate])
        turns = code.local(0, uniform=True)
        traced = spec.trace(state, spec.input("steps") + turns)
        w, following = spec.iterate(state), traced.step.iterate
        with code.when(seeking), code.repeat(spec.input("longest_period") + 1):
            with code.when(near):
                code.set({self._next: following.where(equal(turns, 0), self._next)})
                # The first near return decides, or a closing cycle would pass for a longer one.
                back = seeking & (self._gap(w, following) <= self._tolerance(NEAR_RETURN))
                closed = back & (self._gap(w, following) <= self._tolerance(RETURN))
                code.set(
                    {self.period: select(closed, turns, self.period), seeking: seeking & ~back}
                )
            gap = (following - self._here).norm1()
            size = larger(gap, self._size)
            code.set({near: seeking & (gap < 2 * NEAR_RETURN * size), self._size: size})
            code.set({state: traced.state, turns: turns + 1})
        self._reach = code.local(self._tolerance(RETURN))

    def _tolerance(self, share: float) -> Node:
        """Negative for an orbit so small that it may be rounding."""
        grain = rest.resolution(self._here)
        return select(self._size > grain / NEAR_RETURN, share * self._size + grain, -1)

    def _gap(self, w: Vector, following: Vector) -> Node:
        return larger((w - self._here).norm1(), (following - self._next).norm1())

    def is_close(self, w: Vector) -> Node:
        """Half of `is_revisited`, which is enough to pass over most steps."""
        return (w - self._here).norm1() <= self._reach

    def is_revisited(self, w: Vector, following: Vector) -> Node:
        return self._gap(w, following) <= self._reach
