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
                back = seeking & self.is_revisited(w, following, NEAR_RETURN)
                closed = back & self.is_revisited(w, following)
                code.set(
                    {self.period: select(closed, turns, self.period), seeking: seeking & ~back}
                )
            gap = (following - self._here).norm1()
            size = larger(gap, self._size)
            code.set({near: gap < 2 * NEAR_RETURN * size, self._size: size})
            code.set({state: traced.state, turns: turns + 1})

    def is_revisited(self, w: Vector, following: Vector, share: float = RETURN) -> Node:
        grain = rest.resolution(self._here)
        gap = larger((w - self._here).norm1(), (following - self._next).norm1())
        return (gap <= share * self._size + grain) & (self._size > grain / NEAR_RETURN)
