"""Makes a rule's step, for any number of weights, from its template."""

from collections.abc import Mapping, Sequence

from core.expr.functions import sqrt
from core.expr.graph import Node, substitute
from core.expr.vector import Vector
from core.optimizers.notation.template import Call, K, Template, W, setting_variable
from core.optimizers.rule import Memory, Oracle, Settings, Step


def _filled_in(roots: Sequence[Node], values: Mapping[Node, Vector], size: int) -> list[Vector]:
    """A vector with one part stands for the same number in all weights."""
    axes = [
        substitute(roots, {name: value.parts[axis % len(value)] for name, value in values.items()})
        for axis in range(size)
    ]
    return [Vector(parts) for parts in zip(*axes, strict=True)]


def _as_stored(name: Node, value: Vector) -> Vector:
    return Vector(value.parts[:1]) if name.uniform else value


def initial_memory(template: Template, start: Vector) -> Memory:
    memory = template.memory
    values = _filled_in([kept.initial for kept in memory.values()], {W: start}, len(start))
    return {n: _as_stored(memory[n].before, v) for n, v in zip(memory, values, strict=True)}


def take_step(
    template: Template,
    terms: Mapping[str, Node],
    w: Vector,
    memory: Memory,
    settings: Settings,
    k: Node,
    oracle: Oracle,
) -> Step:
    values = {W: w, K: Vector([k])}
    values |= {setting_variable(key): Vector([settings[key]]) for key in template.keys}
    values |= {kept.before: memory[name] for name, kept in template.memory.items()}
    for call in template.calls:
        values[call.result] = _called(call, _filled_in(call.arguments, values, len(w)), w, oracle)
    roots = [template.iterate, *(kept.after for kept in template.memory.values()), *terms.values()]
    results = iter(_filled_in(roots, values, len(w)))
    return Step(
        next(results),
        {name: _as_stored(kept.before, next(results)) for name, kept in template.memory.items()},
        {name: next(results) for name in terms},
    )


def _called(call: Call, arguments: list[Vector], w: Vector, oracle: Oracle) -> Vector:
    first, last = arguments[0], arguments[-1]
    match call.function:
        case "grad":
            return oracle.gradient(first)
        case "hvp":
            return oracle.hessian_times(w, first)
        case "loss":
            return Vector([oracle.loss(first)])
        case "norm":
            return Vector([sqrt((first * first).total())])
        case "dot":
            return Vector([(first * last).total()])
    return Vector([first.total()])
