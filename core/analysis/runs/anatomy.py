"""One step taken apart: its terms as arrows laid tip to tail, and as numbers."""

from typing import NamedTuple

import numpy as np

from core.analysis.runs.trajectory import Trajectory
from core.arrays import Array
from core.optimizers.rule import Term
from core.scene.model import Run

LEGIBLE = 0.09  # of the view: shorter arrows are magnified
MAGNIFICATIONS = (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000)
_ORDER = ("carried", "gradient", "correction", "step", "scaling", "decay", "rest")


class Arrow(NamedTuple):
    name: str  # a term's, or "sum"
    tail: Array
    tip: Array


class Part(NamedTuple):
    """A term as its sign, times some hyperparameters, times a vector."""

    name: str
    form: Term
    factors: dict[str, float]  # by symbol
    vector: Array


class Anatomy(NamedTuple):
    step: int
    before: Array
    after: Array
    parts: list[Part]
    scaling: Array | None  # an adaptive rule's factor for each weight, on all parts but decay
    arrows: list[Arrow]  # none, if the step is too small to see
    magnification: int


@np.errstate(all="ignore")
def anatomy_of(
    run: Run, path: Trajectory, step: int, steps: int, view_size: float
) -> Anatomy | None:
    terms = {
        name: path.details[f"term {name}"][step]
        for name in _ORDER
        if f"term {name}" in path.details
    }
    before, move = path.weights[step], np.sum(list(terms.values()), axis=0)
    if not np.isfinite(move).all():
        return None
    parts = [
        _part(run, name, term, min(step, steps - 1), steps)
        for name, term in terms.items()
        if name != "scaling"
    ]
    scaling = None
    if "scaling" in terms:
        plain = {name: term for name, term in terms.items() if name not in ("scaling", "decay")}
        raw = np.sum(list(plain.values()), axis=0)
        scaled = raw + terms["scaling"]
        scaling = np.where(raw != 0, scaled / raw, 0)
        # Drawn at the lesser of the two factors, so that the last arrow is what one axis gains.
        least = np.min(scaling, where=raw != 0, initial=np.inf) if raw.any() else 1
        terms |= {name: least * term for name, term in plain.items()}
        terms["scaling"] = scaled - least * raw

    corners = np.cumsum([0 * before, *terms.values()], axis=0)
    reach = abs(corners).max() / view_size
    magnification = next((m for m in MAGNIFICATIONS if m * reach >= LEGIBLE), 0)
    points = before + magnification * corners
    arrows = [Arrow(*each) for each in zip(terms, points, points[1:], strict=False)]
    arrows += [Arrow("sum", points[0], points[-1])] * (len(arrows) > 1)
    return Anatomy(
        step, before, before + move, parts, scaling, arrows if magnification else [], magnification
    )


def _part(run: Run, name: str, term: Array, step: int, steps: int) -> Part:
    form = run.rule.definition.terms[name]
    factors = {run.rule.accepted[k].symbol: float(run.values(k, steps)[step]) for k in form.keys}
    return Part(
        name,
        form,
        factors,
        np.nan_to_num(term / (form.sign * np.prod([*factors.values()])), posinf=0, neginf=0),
    )
