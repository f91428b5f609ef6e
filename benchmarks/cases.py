"""The losses that sweeps are timed on, each written again for the peers."""

import random
from math import e, pi
from typing import NamedTuple

from msgspec.structs import replace

from core.analysis.defaults import completed, default_step_of, framed
from core.analysis.maps.sweep import SweepAxis
from core.analysis.maps.sweep_map import default_span, dimensions_of
from core.expr.formula import LONGEST_FORMULA
from core.scene.gallery import GALLERY, gallery_scene
from core.scene.model import Run, Scene

STEPS = 300


def _bowl(m, x, y):
    c, s = m.cos(0.3), m.sin(0.3)
    return (x * c + y * s) ** 2 / 2 + 12.5 * (y * c - x * s) ** 2


# `m` is the peer's NumPy. With a table, the weights come first and then a row.
GALLERY_LOSSES = {
    "parabola": lambda m, x: x**2 / 2,
    "bumpy": lambda m, x: 0.05 * x**2 - 0.3 * m.cos(3 * x) - 1.5 * m.exp(-(x**2)),
    "bowl": _bowl,
    "valley": lambda m, x, y: (1 - x) ** 2 + 20 * (3 * y - x**2) ** 2,
    "rosenbrock": lambda m, x, y: (1 - x) ** 2 + 100 * (y - x**2) ** 2,
    "beale": lambda m, x, y: (
        (1.5 - x + x * y) ** 2 + (2.25 - x + x * y**2) ** 2 + (2.625 - x + x * y**3) ** 2
    ),
    "himmelblau": lambda m, x, y: (x**2 + y - 11) ** 2 + (x + y**2 - 7) ** 2,
    "saddle": lambda m, x, y: x**2 / 2 + y**4 / 4 - y**2 / 2,
    "plateau": lambda m, x, y: 1 - m.exp(-(x**2) - 2 * y**2),
    "two-wells": lambda m, x, y: (
        (x**2 + y**2) / 4
        - m.exp(-3 * (x + 1) ** 2 - 3 * y**2)
        - 2 * m.exp(-3 * (x - 1) ** 2 - 3 * y**2)
    ),
    "rastrigin": lambda m, x, y: 20 + x**2 + y**2 - 10 * m.cos(2 * pi * x) - 10 * m.cos(2 * pi * y),
    "ackley": lambda m, x, y: (
        20
        + e
        - 20 * m.exp(-0.2 * m.sqrt((x**2 + y**2) / 2))
        - m.exp((m.cos(2 * pi * x) + m.cos(2 * pi * y)) / 2)
    ),
    "kink": lambda m, x, y: m.abs(x) + m.abs(y),
    "line": lambda m, a, b, x, y: (a * x + b - y) ** 2 / 2,
    "logistic": lambda m, a, b, x, y: m.logaddexp(a * x + b, 0) - y * (a * x + b),
    "neuron": lambda m, a, b, x, y: (m.tanh(a * x + b) - y) ** 2 / 2,
}
# Nothing was tuned on these.
TYPED_LOSSES = {
    "log(1 + (x - y^2)^2) + sqrt(1 + x^2 + 4y^2)": lambda m, x, y: (
        m.log(1 + (x - y**2) ** 2) + m.sqrt(1 + x**2 + 4 * y**2)
    ),
    "(4 - 2.1x^2 + x^4/3)x^2 + x y + (4y^2 - 4)y^2": lambda m, x, y: (
        (4 - 2.1 * x**2 + x**4 / 3) * x**2 + x * y + (4 * y**2 - 4) * y**2
    ),
    "sin(x + y) + (x - y)^2/4 + cosh(y/2)": lambda m, x, y: (
        m.sin(x + y) + (x - y) ** 2 / 4 + m.cosh(y / 2)
    ),
    "(x^2 + 3y^2 + 0.1)^0.8 + atan(x - 1)^2": lambda m, x, y: (
        (x**2 + 3 * y**2 + 0.1) ** 0.8 + m.arctan(x - 1) ** 2
    ),
}
LOSSES = GALLERY_LOSSES | TYPED_LOSSES

# Each {} becomes another number. The first five were profiled, and the others never were.
LONG_TERMS = (
    "{}(x - {})^2(y + {})^2",
    "sin({}x + {}y)",
    "log(1 + (x - {})^2 + (y + {})^2)",
    "tanh({}x)exp(-{}y^2) + abs(x - {})",
    "(x^2 + {}y^2 + 1)^{}",
    "sqrt({} + (x - {}y)^2)/(1 + {}y^2)",
    "softplus({}x - {}) + atan({}y)^2",
)


def long_formula(term):
    """As many of the term as a formula may hold."""
    numbers, terms = random.Random(1), []
    while len(" + ".join(terms)) <= LONGEST_FORMULA:
        terms.append(term.format(*(round(numbers.uniform(0.1, 3), 2) for _ in range(3))))
    return " + ".join(terms[:-1])


class Case(NamedTuple):
    name: str
    scene: Scene
    run: Run
    axes: list[SweepAxis]


def case_of(name, optimizer, side=512, steps=STEPS):
    """Over the step sizes and momenta that the window's map opens with."""
    scene = gallery_scene(GALLERY[name]) if name in GALLERY else Scene(name)
    scene = framed(completed(replace(scene, steps=steps, runs=(Run(optimizer),))))
    (run,), axes = scene.runs, []
    for dimension in dimensions_of(scene, run):
        low, high = default_span(scene, run, dimension, default_step_of(scene))
        inset = (high - low) / side / 2
        ends = dimension.value([low + inset, high - inset]).tolist()
        axes.append(SweepAxis(dimension.name, *ends, side, dimension.logarithmic))
    return Case(name, scene, run, axes)
