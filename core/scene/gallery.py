"""Ready-made landscapes, each with a view, a start and runs that show what is special about it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from core.data.source import Data, Generated
from core.errors import translatable
from core.scene.model import DEFAULT_STEPS, Run, Scene, View
from core.scene.region import Region
from core.scene.spec import read_spec
from core.scene.styles import with_styles


class ConstantSlider(NamedTuple):
    """A constant's first value, and the range of its slider."""

    value: float
    low: float
    high: float
    logarithmic: bool = False
    meaning: str = ""


@dataclass(frozen=True)
class GalleryEntry:
    name: str
    title: str
    formula: str
    region: Region
    start: tuple[float, ...]
    runs: tuple[str, ...]
    steps: int = DEFAULT_STEPS
    sliders: Mapping[str, ConstantSlider] = field(default_factory=dict)
    data: Generated | None = None


_ENTRIES = (
    GalleryEntry(
        "parabola",
        translatable("Parabola"),
        "λ x^2/2",
        ((-2.4, 2.4),),
        (-2.0,),
        ("gd:lr=1.75", "momentum:lr=0.1,beta=0.6"),
        steps=60,
        sliders={"λ": ConstantSlider(1, 0.1, 10, True, translatable("curvature"))},
    ),
    GalleryEntry(
        "bumpy",
        translatable("Bumpy slope"),
        "0.05x^2 - 0.3cos(3x) - 1.5exp(-x^2)",
        ((-7.6, 3.4),),
        (-6.8,),
        ("gd:lr=0.1", "sgd:lr=0.1,noise=2", "momentum:lr=0.05,beta=0.95"),
        steps=1000,
    ),
    GalleryEntry(
        "bowl",
        translatable("Narrow bowl"),
        "½(x cos θ + y sin θ)² + ½κ(y cos θ − x sin θ)²",
        ((-3.3, 1.3), (-1.9, 1.3)),
        (-2.9, -0.1),
        ("gd:lr=0.077", "sgd:lr=0.025,noise=2", "momentum:lr=0.014,beta=0.8"),
        sliders={
            "κ": ConstantSlider(25, 1, 1000, True, translatable("condition number")),
            "θ": ConstantSlider(
                0.3, -math.pi / 2, math.pi / 2, False, translatable("rotation, in radians")
            ),
        },
    ),
    GalleryEntry(
        "valley",
        translatable("Curved valley"),
        "(1 - x)^2 + 20(3y - x^2)^2",
        ((-1.6, 1.6), (-0.6, 1.2)),
        (-1.21, 0.853),
        ("gd:lr=0.003", "momentum:lr=0.003,beta=0.74"),
        steps=150,
    ),
    GalleryEntry(
        "rosenbrock",
        translatable("Rosenbrock"),
        "(1 - x)^2 + 100(y - x^2)^2",
        ((-1.8, 1.8), (-0.7, 2.1)),
        (-1.2, 1.0),
        ("gd:lr=0.0015", "momentum:lr=0.001,beta=0.95", "nesterov:lr=0.0007,beta=0.97"),
        steps=1000,
    ),
    GalleryEntry(
        "beale",
        translatable("Beale"),
        "(1.5 - x + xy)^2 + (2.25 - x + xy^2)^2 + (2.625 - x + xy^3)^2",
        ((-1.5, 4.2), (-2.0, 2.2)),
        (1.0, 1.5),
        ("gd:lr=0.02", "momentum:lr=0.004,beta=0.93", "nesterov:lr=0.003,beta=0.95"),
        steps=600,
    ),
    GalleryEntry(
        "himmelblau",
        translatable("Himmelblau"),
        "(x^2 + y - 11)^2 + (x + y^2 - 7)^2",
        ((-5.0, 5.0), (-4.6, 4.6)),
        (-0.5, 0.5),
        ("gd:lr=0.005", "sgd:lr=0.005,noise=20", "momentum:lr=0.003,beta=0.85"),
    ),
    GalleryEntry(
        "saddle",
        translatable("Saddle"),
        "x^2/2 + y^4/4 - y^2/2",
        ((-2.0, 1.4), (-1.6, 1.6)),
        (-1.7, 0.0),
        ("gd:lr=0.1", "sgd:lr=0.1,noise=0.15", "momentum:lr=0.03,beta=0.8,noise=0.05"),
    ),
    GalleryEntry(
        "plateau",
        translatable("Plateau"),
        "1 - exp(-x^2 - 2y^2)",
        ((-2.8, 2.0), (-1.8, 1.8)),
        (-2.1, 0.8),
        ("gd:lr=0.25", "momentum:lr=0.25,beta=0.85"),
    ),
    GalleryEntry(
        "two-wells",
        translatable("Two wells"),
        "(x^2 + y^2)/4 - exp(-3(x + 1)^2 - 3y^2) - 2exp(-3(x - 1)^2 - 3y^2)",
        ((-3.0, 2.4), (-2.0, 2.0)),
        (-2.7, 0.5),
        ("gd:lr=0.08", "sgd:lr=0.08,noise=1.9", "momentum:lr=0.04,beta=0.92"),
        steps=400,
    ),
    GalleryEntry(
        "rastrigin",
        translatable("Rastrigin"),
        "20 + x^2 + y^2 - 10cos(2π x) - 10cos(2π y)",
        ((-3.6, 3.6), (-3.6, 3.6)),
        (-2.45, 2.42),
        ("gd:lr=0.001", "sgd:lr=0.003,noise=55", "momentum:lr=0.0005,beta=0.97"),
        steps=1000,
    ),
    GalleryEntry(
        "ackley",
        translatable("Ackley"),
        "20 + e - 20exp(-0.2√((x^2 + y^2)/2)) - exp((cos(2π x) + cos(2π y))/2)",
        ((-4.0, 4.0), (-4.0, 4.0)),
        (-3.4, 2.6),
        ("gd:lr=0.02", "sgd:lr=0.04,noise=4", "momentum:lr=0.01,beta=0.93"),
        steps=400,
    ),
    GalleryEntry(
        "kink",
        translatable("Non-smooth valley"),
        "|x| + |y|",
        ((-3.0, 1.6), (-1.6, 1.8)),
        (-2.6, 1.05),
        ("gd:lr=0.16", "momentum:lr=0.01,beta=0.9"),
        steps=120,
    ),
    GalleryEntry(
        "line",
        translatable("Line fit"),
        "(a x + b - y)^2/2",
        ((-1.6, 2.6), (-2.0, 2.4)),
        (-1.0, 1.9),
        ("gd:lr=0.08", "sgd:lr=0.04,batch=4"),
        data=Generated("line", rows=100, noise=0.8, scale=3.0),
    ),
    GalleryEntry(
        "logistic",
        translatable("Logistic regression"),
        "softplus(a x + b) - y (a x + b)",
        ((-2.0, 4.0), (-3.4, 2.6)),
        (-1.4, 1.9),
        ("gd:lr=1", "sgd:lr=0.3,batch=4"),
        data=Generated("logistic", rows=100, noise=1.2, scale=2.0),
    ),
    GalleryEntry(
        "neuron",
        translatable("One neuron"),
        "(tanh(a x + b) - y)^2/2",
        ((-2.6, 3.2), (-3.0, 3.0)),
        (-1.6, 1.8),
        ("gd:lr=0.4", "sgd:lr=0.25,batch=4", "momentum:lr=0.05,beta=0.8,batch=16"),
        steps=300,
        data=Generated("neuron", rows=100, noise=0.3, scale=2.0),
    ),
)
GALLERY = {entry.name: entry for entry in _ENTRIES}
OPENING = GALLERY["bowl"]
DEFAULT_RUNS = (Run("gd"), Run("sgd"), Run("momentum"))


def entry_named(name: str) -> GalleryEntry | None:
    return GALLERY.get(name.strip().lower())


def entry_with(formula: str, data: Data | None) -> GalleryEntry | None:
    """The entry that a scene came from, whatever its sliders have done since."""
    model = getattr(data, "model", data)
    return next(
        (e for e in _ENTRIES if (e.formula, e.data and e.data.model) == (formula, model)), None
    )


def gallery_scene(entry: GalleryEntry) -> Scene:
    return with_styles(
        Scene(
            loss=entry.formula,
            constants={name: float(slider.value) for name, slider in entry.sliders.items()},
            start=entry.start,
            steps=entry.steps,
            runs=tuple(map(read_spec, entry.runs)),
            view=View(region=entry.region),
            data=entry.data,
        )
    )


def default_runs(loss: str, data: Data | None) -> tuple[Run, ...]:
    entry = entry_with(loss, data)
    return tuple(map(read_spec, entry.runs)) if entry else DEFAULT_RUNS
