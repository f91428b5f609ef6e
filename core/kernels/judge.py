"""The program that gives a run its verdict, in constant memory. It keeps none of the steps.

The inner loop only steps. Every few steps a checkpoint looks at the run, and keeps the last state
at which nothing had yet happened. Afterwards a probe looks for a cycle, and a replay from the kept
state finds the exact step at which the verdict was reached.
"""

import math
from functools import lru_cache
from typing import Literal, TypeAlias

from core.engines.program import Builder, Program
from core.expr.functions import is_finite, larger, smaller
from core.expr.graph import FALSE, NAN, Node, equal, select
from core.expr.vector import Vector
from core.kernels import rest
from core.kernels.floor import FloorWatch
from core.kernels.orbit import Orbit
from core.kernels.stepping import KernelSpec, Traced
from core.verdict import Verdict

# Besides the verdict: nothing, where the run ended, or its cycle's period after all K steps.
Detail: TypeAlias = Literal["verdict", "ending", "period"]

# Times the problem's scale. Downhill, a run may only be on its way to a distant minimum.
FAR, FAR_DOWNHILL = 20, 1e3
GROWTH = 1.5  # of the greatest distance, over the last quarter; a steady drift scores 4/3
RUNAWAY = 1e5  # a step this many times the first is more than any β ≤ 1 can build up
PARKED = 0.01  # of the greatest distance, covered in K more steps like the last


def checkpoint_inputs(spec: KernelSpec, steps: int) -> dict[str, float]:
    """The inputs that set how often a run is looked at, and the longest period looked for."""
    return {
        "steps": steps,
        "stride": min(max(steps // 64, 1), 32) if spec.stochastic else 32,
        "longest_period": min(max(steps // 16, 16), 1024),
    }


@lru_cache(maxsize=64)
def judge_program(spec: KernelSpec, detail: Detail) -> Program:
    return _ProgramWriter(spec, detail).write()


class _ProgramWriter:
    def __init__(self, spec: KernelSpec, detail: Detail) -> None:
        self.spec, self.detail = spec, detail
        self.code = code = Builder()
        self.steps = spec.input("steps")
        self.state = Vector(
            code.local(part, uniform=shared)
            for part, shared in zip(spec.initial_state(), spec.shared_parts(), strict=True)
        )
        self.kept, self.kept_step = code.locals(self.state), code.local(0)
        self.final = code.locals(self.w)
        self.resting, self.done = code.locals([FALSE, FALSE])
        self.scale, self.move, self.peak, self.earlier_peak = code.locals([1, 0, 0, 0])
        self.lost = ~is_finite(self.move)
        self.floor = FloorWatch(code, spec) if spec.stochastic else None

    @property
    def w(self) -> Vector:
        return self.spec.iterate(self.state)

    @property
    def travel(self) -> Node:
        return self.distance_of(self.w)

    def distance_of(self, point: Vector) -> Node:
        return (point - self.spec.start).norm1()

    def write(self) -> Program:
        code, spec = self.code, self.spec
        self.run()
        with code.when(self.resting):
            seeming = rest.only_seems_at_rest(spec.loss, self.final, spec.start)
            code.set({self.resting: self.resting & ~seeming})
        final_loss = code.local(spec.loss.value(self.final))
        diverged = code.local(self.lost | self.has_no_loss(final_loss) | self.is_escaping())
        undecided = code.local(~self.resting & ~diverged)
        may_cycle = FALSE if spec.scheduled else undecided & ~spec.noisy
        orbit = Orbit(code, spec, self.state, self.final, may_cycle)
        floored = FALSE
        if self.floor:
            calm = ~self.has_burst(FAR * larger(self.scale, self.distance_of(self.final)))
            floored = code.local(undecided & spec.noisy & calm & self.floor.reached(self.final))
        reached, undefined = self.replay(diverged, orbit, floored)

        undefined |= ~is_finite(final_loss) & spec.loss.is_undefined(self.final)
        verdict = select(self.resting, Verdict.CONVERGED, Verdict.UNFINISHED)
        verdict = select(floored, Verdict.NOISE_FLOOR, verdict)
        verdict = select(orbit.period > 0, Verdict.CYCLING, verdict)
        verdict = select(diverged, select(undefined, Verdict.UNDEFINED, Verdict.DIVERGED), verdict)
        overflowed = diverged & ~undefined & ~is_finite(final_loss)
        code.store("verdict", verdict, "uint8")
        code.store("steps", reached, "int32")
        code.store("final_loss", select(overflowed, math.inf, final_loss))
        if self.detail == "period":
            code.store("period", orbit.period, "int32")
        if self.detail == "ending":
            slopes = [spec.loss.gradient(point).norm1() for point in (self.final, spec.start)]
            code.store("shrink", slopes[0] / slopes[1])
            travel = self.distance_of(self.final)
            code.store("closing", rest.tolerance(self.final, spec.start, rest.REST) / travel)
            for axis, value in enumerate(self.final):
                code.store(f"final.{axis}", value)
        return code.finish()

    def trace(self, k: Node) -> tuple[Traced, Node]:
        """The next step, and its length."""
        traced = self.spec.trace(self.state, k)
        return traced, (traced.step.iterate - self.w).norm1()

    def run(self) -> None:
        code = self.code
        k = code.local(0, uniform=True)
        traced, move = self.trace(k)
        with code.loop():
            code.compute(*traced.state)
            self.checkpoint(traced, move, k)
            # The step that the checkpoint looked at is the first of the stride.
            code.set({self.state: traced.state.where(k < self.steps, self.state), k: k + 1})
            code.leave_unless(~self.done & (k <= self.steps))
            with code.repeat(smaller(self.spec.input("stride") - 1, self.steps - k)):
                code.set({self.state: traced.state, k: k + 1})
        code.set({self.final: self.final.where(self.done, self.w)})

    def checkpoint(self, traced: Traced, move: Node, k: Node) -> None:
        code, w, done = self.code, self.w, self.done
        if self.floor:
            self.floor.sample(traced.probe, traced.gradient, k / self.steps)
        slow = code.local(~done & (move <= rest.tolerance(w, self.spec.start, rest.REST)))
        code.set(
            {
                self.move: move,
                self.peak: larger(self.travel, self.peak),
                self.resting: self.resting & done,
            }
        )
        with code.when(equal(k, 0)):
            code.set({self.scale: larger(self.move, larger(self.first_stride(), 1))})
        with code.when(k <= 0.75 * self.steps):
            code.set({self.earlier_peak: self.peak})
        with code.when(slow):
            self.look_closer(slow)
        ordinary = ~self.resting & ~self.lost & ~self.is_far()
        gone = self.lost & (k < self.steps)
        code.set(
            {
                self.kept: self.state.where(ordinary, self.kept),
                self.kept_step: select(ordinary, k, self.kept_step),
                self.final: self.final.where(~gone, NAN),
                done: done | gone,
            }
        )

    def first_stride(self) -> Node:
        """How far the curvature at the start says there is to go, within reason."""
        loss, start = self.spec.loss, self.spec.start
        distance = loss.gradient(start).norm1() / loss.hessian(start).norm1()
        return select(is_finite(distance), smaller(distance, FAR_DOWNHILL * self.move), 0)

    def look_closer(self, slow: Node) -> None:
        code, spec = self.code, self.spec
        changes: dict[Node | Vector, Node | Vector] = {
            self.resting: self.resting | (slow & self.is_at_rest(self.move, rest.REST))
        }
        if self.detail != "period":
            safe = rest.is_contracting(spec, self.curvature(self.w)) & ~spec.noisy
            stop = slow & safe & (spec.input("stop_early") > 0)
            stop &= self.is_at_rest(self.move, rest.SETTLED)
            changes |= {self.done: self.done | stop, self.final: self.w.where(stop, self.final)}
        code.set(changes)

    def curvature(self, point: Vector) -> Vector:
        return rest.normalised(self.spec.loss.hessian(point))

    def is_far(self) -> Node:
        return self.travel > FAR * self.scale

    def is_at_rest(self, move: Node, share: float) -> Node:
        within = rest.tolerance(self.w, self.spec.start, share)
        gradient = self.spec.loss.gradient(self.w)
        stationary = rest.is_stationary(
            self.w, self.spec.start, gradient, self.curvature(self.w), share
        )
        return (move <= within) & stationary & is_finite(within)

    def has_no_loss(self, final_loss: Node) -> Node:
        """A loss that was already too large to hold at the start says nothing of the run."""
        loss = self.spec.loss
        began = is_finite(loss.value(self.spec.start))
        return ~is_finite(final_loss) & (began | loss.is_undefined(self.final))

    def has_burst(self, beyond: Node) -> Node:
        """A minibatch's noise grows with the error, so such a run blows up in fits and starts."""
        return self.peak > beyond if "batch" in self.spec.keys else FALSE

    def is_escaping(self) -> Node:
        """Far, still growing, and not simply gathering speed towards a distant minimum."""
        code, loss, start = self.code, self.spec.loss, self.spec.start
        escaping = code.local(~self.resting & ~self.lost & (self.peak > FAR * self.scale))
        burst = self.has_burst(FAR_DOWNHILL * self.scale) & self.is_far()
        code.set({escaping: escaping & ((self.peak > GROWTH * self.earlier_peak) | burst)})
        with code.when(escaping):
            origin = code.locals(start)  # as locals, so that only escaping runs evaluate them
            higher = ~(loss.value_without_offset(self.final) <= loss.value_without_offset(origin))
            steeper = loss.gradient(self.final).norm1() > loss.gradient(origin).norm1()
            runaway = higher | steeper | (self.move > RUNAWAY * self.scale)
            unstable = rest.is_unstable(
                self.spec, self.curvature(self.final), loss.gradient(self.final)
            )
            # An unstable run may be caught low in its swing; noise alone can carry one uphill.
            uphill = (higher & unstable) | (~self.spec.noisy & (higher | unstable))
            very_far = self.peak > FAR_DOWNHILL * self.scale
            # A pole may fling a run onto a plain, where it stays.
            parked = ~steeper & (self.move * self.steps < PARKED * self.peak)
            code.set({escaping: escaping & ~parked & (uphill | (very_far & runaway))})
        if self.spec.rule.on_host:  # Newton stops dead where the curvature rounds to 0
            distance = self.distance_of(self.final)
            stranded = (distance > FAR_DOWNHILL * self.scale) & (
                (loss.value_without_offset(self.final) > loss.value_without_offset(start))
                | (rest.resolution(self.final) > self.scale)  # a line search gets this far
            )
            return escaping | (stranded & ~self.resting & ~self.lost)
        return escaping

    def replay(self, diverged: Node, orbit: Orbit, floored: Node) -> tuple[Node, Node]:
        """The step at which the verdict was reached, and whether the run left the domain.

        Each verdict has a branch of its own, so that neighbouring cells pay only for theirs.
        """
        code, spec = self.code, self.spec
        afresh = (orbit.period > 0) | floored
        self.state = self.kept  # each cell is at a step of its own now, so no part is shared
        code.set({self.state: spec.initial_state().where(afresh, self.kept)})
        k = code.local(select(afresh, 0, self.kept_step))
        reached, undefined = code.local(self.steps), code.local(FALSE)
        escaping, resting, cycling, sinking = code.locals(
            [diverged, self.resting & ~diverged, orbit.period > 0, floored]
        )
        traced, move = self.trace(k)

        def note(seeking: Node, found: Node) -> None:
            code.set({reached: select(seeking & found, k, reached), seeking: seeking & ~found})

        seeking = code.local(diverged | resting | afresh)
        with code.loop():
            code.leave_unless(seeking)
            code.compute(*traced.state)
            with code.when(resting):
                slow = resting & (move <= rest.tolerance(self.w, spec.start, rest.REST))
                with code.when(slow):
                    note(resting, self.is_at_rest(move, rest.REST))
            with code.when(cycling), code.when(cycling & orbit.is_close(self.w)):
                note(cycling, orbit.is_revisited(self.w, traced.step.iterate))
            if self.floor:
                with code.when(sinking):
                    note(sinking, self.floor.touches(traced.probe))
            with code.when(escaping):
                ends, far = ~is_finite(move), self.is_far()
                outside = spec.loss.is_undefined(traced.probe)
                # From a sound gradient, only the rule's own arithmetic, such as 0/0, makes a NaN.
                no_step = ~equal(move, move) & is_finite(traced.gradient.norm1()) & ~far
                left = escaping & ends & (outside | no_step)
                first = smaller(select(far, k, select(ends, k + 1, reached)), reached)
                # A run that was lost far away may yet turn out to have left the domain.
                over = far if outside is FALSE else far & ~self.lost
                code.set(
                    {
                        reached: select(left, k, select(escaping, first, reached)),
                        undefined: undefined | left,
                        escaping: escaping & ~over & ~ends,
                    }
                )
            code.set(
                {
                    self.state: traced.state,
                    k: k + 1,
                    seeking: (escaping | resting | cycling | (sinking if self.floor else FALSE))
                    & (k < self.steps),
                }
            )
        return reached, undefined
