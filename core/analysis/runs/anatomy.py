"""One step taken apart: its terms as arrows laid tip to tail, and as numbers."""

from typing import NamedTuple

import numpy as np

from core.analysis.runs.trajectory import Trajectory
from core.arrays import Array
from core.expr.rounding import EPSILON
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
    terms = _terms_at(path, step)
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
        plain = _unscaled(terms)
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


@np.errstate(all="ignore")
def scaling_at(path: Trajectory, position: float) -> Array:
    """An adaptive rule's factor for each weight, gliding from one step's to the next's.

    NaN for a weight that does not move beyond rounding: any factor times 0 is 0.
    """
    step = min(int(position), path.last)
    now, following = (_factors(path, k) for k in (step, min(step + 1, path.last)))
    ratio = following / now
    return np.where(ratio > 0, now * ratio ** (position % 1), now)


def _factors(path: Trajectory, step: int) -> Array:
    terms = _terms_at(path, step)
    raw = np.sum(list(_unscaled(terms).values()), axis=0)
    scaled = raw + terms["scaling"]
    # The term is what is left of the new weight, so it has the weight's rounding error.
    is_clear = abs(scaled) > 1e4 * EPSILON * (abs(path.weights[step]) + abs(raw))
    return np.where(is_clear & np.isfinite(scaled / raw), scaled / raw, np.nan)


def _terms_at(path: Trajectory, step: int) -> dict[str, Array]:
    recorded = path.details
    return {name: recorded[f"term {name}"][step] for name in _ORDER if f"term {name}" in recorded}


def _unscaled(terms: dict[str, Array]) -> dict[str, Array]:
    return {name: term for name, term in terms.items() if name not in ("scaling", "decay")}


def _part(run: Run, name: str, term: Array, step: int, steps: int) -> Part:
    form = run.rule.definition.terms[name]
    factors = {run.rule.accepted[k].symbol: float(run.values(k, steps)[step]) for k in form.keys}
    return Part(
        name,
        form,
        factors,
        np.nan_to_num(term / (form.sign * np.prod([*factors.values()])), posinf=0, neginf=0),
    )
