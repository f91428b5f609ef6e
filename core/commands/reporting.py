"""What commands tell the user on standard error."""

import sys

from core.engines.choice import Engines
from core.expr.plain_text import plain_text
from core.objectives.network import Network
from core.objectives.quadratic import Quadratic
from core.scene.model import Scene


def report_handovers(engines: Engines) -> None:
    for name, reason in engines.handovers.items():
        print(f"the {name} engine handed over to {engines.used}: {reason}", file=sys.stderr)


def describe(scene: Scene) -> str:
    """Its loss, as it was understood."""
    match objective := scene.objective:
        case Network(settings):
            widths = "-".join(map(str, objective.widths))
            kind = settings.activation if settings.hidden else "linear"
            return f"a {widths} {kind} network with the {settings.loss} loss"
        case Quadratic(spectrum, size, condition):
            return f"a quadratic of {size:,} weights ({spectrum}), with κ = {condition:g}"
    return plain_text(scene.landscape.loss.formula)
