"""The program that records a run's every step, and judges nothing."""

from functools import lru_cache

from core.engines.program import Builder, Program
from core.expr.functions import is_finite
from core.expr.graph import TRUE
from core.kernels.stepping import KernelSpec


@lru_cache(maxsize=64)
def record_program(spec: KernelSpec) -> Program:
    """It ends at step K, or with the first iterate that is not finite."""
    code = Builder()
    state, k = code.locals(spec.initial_state()), code.local(0, uniform=True)
    w, traced = spec.iterate(state), spec.trace(state, k)
    terms = {f"term {name}": term for name, term in traced.step.terms.items()}
    vectors = {"weights": w, "probe": traced.probe, "gradient": traced.gradient, **terms}
    goes_on = code.local(TRUE)
    with code.loop():
        code.leave_unless(goes_on)
        code.compute(*(value for vector in vectors.values() for value in vector))
        for name, vector in vectors.items():
            for axis, value in enumerate(vector):
                code.store(f"{name}.{axis}", value, row=k)
        more = k < spec.input("steps")
        for part in w:
            more &= is_finite(part)
        code.set({state: traced.state, k: k + 1, goes_on: more})
    return code.finish()
