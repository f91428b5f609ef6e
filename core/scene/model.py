"""The scene's fields, which are also those of a saved file, and their validation."""

import math
from collections.abc import Iterable
from typing import Annotated, TypeAlias

from msgspec import Meta, Struct

from core.errors import UserError
from core.expr.noise import LARGEST_SEED
from core.landscape import Landscape, landscape_of, loss_of
from core.limits import MOST_RUNS, MOST_STEPS
from core.numbers import shortest
from core.optimizers import rule_named
from core.optimizers.rule import Rule

FORMAT = 1
DEFAULT_STEPS = 200

Span: TypeAlias = tuple[float, float]
Region: TypeAlias = tuple[Span, ...]  # a span for each weight


class Frozen(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    pass


class Run(Frozen, frozen=True):
    optimizer: str
    settings: dict[str, float] = {}
    style: Annotated[int, Meta(ge=-1)] = -1  # picks its colour and marker; -1 until it has one
    hidden: bool = False
    locked: bool = False  # holds γ/(1−β) while β moves
    held: float = 0.0  # that ratio, remembered while β is 1 or more

    def __post_init__(self) -> None:
        accepted = self.rule.accepted
        for key, value in self.settings.items():
            if key not in accepted:
                raise UserError(
                    "{name} does not use “{key}”: it takes {keys}",
                    name=self.optimizer,
                    key=key,
                    keys=", ".join(accepted),
                )
            accepted[key].check(value)

    @property
    def rule(self) -> Rule:
        return rule_named(self.optimizer)

    @property
    def spec(self) -> str:
        pairs = ",".join(f"{key}={shortest(value)}" for key, value in self.settings.items())
        return f"{self.optimizer}:{pairs}"


class Camera(Frozen, frozen=True):
    azimuth: Annotated[float, Meta(ge=-360, le=360)] = -48.0
    elevation: Annotated[float, Meta(ge=0, le=90)] = 38.0
    zoom: Annotated[float, Meta(ge=0.25, le=8)] = 1.0


class View(Frozen, frozen=True):
    """Saved with the scene, but no run depends on it."""

    region: Region = ()
    camera: Camera = Camera()
    panels: tuple[str, ...] = ("contour", "surface", "loss")
    enlarged: str = ""
    future: bool = True  # whether the path beyond the playhead is drawn

    def __post_init__(self) -> None:
        if not all(0 < high - low < math.inf for low, high in self.region):
            raise UserError("each span of the view's region must run from low to high")


class Scene(Frozen, frozen=True, omit_defaults=False):
    loss: str
    constants: dict[str, float] = {}
    start: tuple[float, ...] = ()
    steps: int = DEFAULT_STEPS
    seed: int = 0
    runs: tuple[Run, ...] = ()
    view: View = View()

    def __post_init__(self) -> None:
        formula = loss_of(self.loss).formula
        _check_whole("steps", self.steps, 1, MOST_STEPS)
        _check_whole("seed", self.seed, 0, LARGEST_SEED)
        _check_finite("start", self.start)
        _check_finite("constants", self.constants.values())
        if len(self.runs) > MOST_RUNS:
            raise UserError("a scene holds at most {limit} runs", limit=MOST_RUNS)
        for name, given in (("start", self.start), ("region", self.view.region)):
            if len(given) not in (0, len(formula.weights)):
                raise UserError(
                    "the {name} has {count} coordinate(s), but the weights are {weights}",
                    name=name,
                    count=len(given),
                    weights=", ".join(formula.weights),
                )
        for name in self.constants.keys() - set(formula.constants):
            raise UserError("the formula has no constant named {name}", name=name)
        for name in formula.constants:
            if name not in self.constants:
                raise UserError(
                    "{name} has no value: give it one, as in --set {name}=1 "
                    "(it is a constant, since two weights is the limit)",
                    name=name,
                )

    @property
    def landscape(self) -> Landscape:
        return landscape_of(self.loss, self.constants)


def _check_whole(name: str, value: int, lowest: int, highest: int) -> None:
    if not lowest <= value <= highest:
        raise UserError(
            "{name} must be from {lowest} to {highest:,}, not {value}",
            name=name,
            lowest=lowest,
            highest=highest,
            value=value,
        )


def _check_finite(name: str, values: Iterable[float]) -> None:
    if not all(map(math.isfinite, values)):
        raise UserError("{name} must hold finite numbers", name=name)
