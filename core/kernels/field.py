"""The program that samples a loss or one of its derivatives at many points."""

from functools import lru_cache

from core.engines.program import Builder, Program
from core.expr.graph import variable
from core.expr.vector import Vector
from core.landscape import Loss


@lru_cache(maxsize=128)
def field_program(loss: Loss, quantity: str) -> Program:
    """`quantity` names a method of the loss. Each part of its result is an output."""
    code = Builder()
    point = Vector(variable(f"point{axis}") for axis in range(loss.dimension))
    result = getattr(loss, quantity)(point)
    for index, part in enumerate(result if isinstance(result, Vector) else [result]):
        code.store(f"part{index}", part)
    return code.finish()
