"""The program that samples a loss or one of its derivatives at many points."""

from functools import lru_cache

from core.engines.program import Builder, Program
from core.expr.graph import variable
from core.expr.vector import Vector
from core.objectives.loss_graphs import LossGraphs


@lru_cache(maxsize=64)
def field_program(loss: LossGraphs, quantity: str, single: bool) -> Program:
    """`quantity` names a method of the loss. Each part of its result is an output."""
    code = Builder()
    point = Vector(variable(f"point{axis}", uniform=single) for axis in range(loss.dimension))
    result = getattr(loss, quantity)(point)
    parts = list(result) if isinstance(result, Vector) else [result]
    code.compute(*parts)
    for index, part in enumerate(parts):
        code.store(f"part{index}", part)
    return code.finish()
