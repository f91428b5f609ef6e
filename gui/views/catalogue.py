"""The views. To add one, write its class and list it here.

Each is named as `module:object`, so that neither the command line nor start-up loads them all.
"""

from __future__ import annotations

from collections.abc import Callable
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, NamedTuple

from core.errors import UserError, translatable

if TYPE_CHECKING:
    from core.scene.model import Scene


class ViewKind(NamedTuple):
    title: str
    teaches: str
    hint: str
    row: int
    view: str  # makes its widget from the session
    suits: Callable[[Scene], object] = lambda scene: True
    tools: str = ""  # makes a list of the widgets beside its title
    offered: bool = True  # whether it has a button even while hidden
    needs: str = ""  # said when it does not suit the scene

    def build(self, session: object) -> Any:
        return resolve_name(f"gui.views.{self.view}")(session)

    def build_tools(self, session: object) -> list[Any]:
        return resolve_name(f"gui.views.{self.tools}")(session) if self.tools else []


def has_two_weights(scene: Scene) -> bool:
    return len(scene.start) == 2


VIEWS = {
    "contour": ViewKind(
        translatable("2D view"),
        translatable("The landscape from above. Gradients cross its contours at right angles."),
        translatable("drag the start, pan, scroll to zoom"),
        0,
        "landscape:LandscapeView",
        tools="landscape:landscape_tools",
    ),
    "surface": ViewKind(
        translatable("3D view"),
        translatable("The loss as a height over the two weights."),
        translatable("drag to turn, click to start"),
        0,
        "surface.host:SurfaceHost",
        has_two_weights,
        needs=translatable("The 3D view needs a loss with two weights."),
    ),
    "loss": ViewKind(
        translatable("Loss"),
        translatable("The loss at each step. A straight line falls by a steady factor."),
        "",
        1,
        "loss:LossView",
        tools="loss_choices:loss_tools",
    ),
    "fit": ViewKind(
        translatable("Fit"),
        translatable("The table, and the model that each run has reached."),
        translatable("markers are the minibatch"),
        1,
        "fit:FitView",
        lambda scene: scene.data,
        needs=translatable("The fit view needs a table: open one, or choose one from the gallery."),
    ),
    "map": ViewKind(
        translatable("Map"),
        translatable(
            "A whole run for every pair of γ and β: see which are fast, and which diverge."
        ),
        "",
        1,
        "map.view:MapView",
        tools="map.spec:map_tools",
    ),
    "damping": ViewKind(
        translatable("Damping"),
        translatable(
            "Why a run creeps or rings: its error along the steep and the shallow direction."
        ),
        "",
        1,
        "damping.view:DampingView",
        tools="damping.view:damping_tools",
    ),
    "cloud": ViewKind(
        translatable("Cloud"),
        translatable("Thousands of copies of a noisy run, and where they end up."),
        "",
        0,
        "cloud:cloud_view",
        tools="cloud:cloud_tools",
    ),
    "gradients": ViewKind(
        translatable("Gradients"),
        translatable("The raw gradients, and how momentum smooths them."),
        "",
        1,
        "gradients:GradientsView",
        tools="gradients:gradients_tools",
        offered=False,
    ),
}


def require_view(name: str, scene: Scene) -> None:
    if not VIEWS[name].suits(scene):
        raise UserError(
            "this scene has no {name} view: `surface` needs two weights, and `fit` a table",
            name=name,
        )
