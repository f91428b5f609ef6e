"""The loss view's small print about predicted rates and missing curves."""

import math

from core.analysis.runs.convergence import Prediction
from gui.i18n.text import number, tr
from gui.state.drawn_runs import DrawnRun

MOST_NAMED = 4


def _listed(entries: list[str]) -> str:
    return " · ".join(entries[:MOST_NAMED] + ["…"] * (len(entries) > MOST_NAMED))


def _name(run: DrawnRun) -> str:
    return f"\u2068{run.title}\u2069"  # it keeps its own direction


def _factor(value: float) -> str:
    """With enough digits to tell it from 1."""
    digits = 1 - math.floor(math.log10(min(max(abs(1 - value), 1e-12), 0.09)))
    return f"\u2066×{number(value, digits)}\u2069"


def missing_note(runs: list[DrawnRun]) -> str:
    names = _listed(list(map(_name, runs)))
    return tr("These runs head for no known minimum, so they have no curve: {runs}", runs=names)


def rate_note(lines: list[tuple[DrawnRun, Prediction]], *, squared: bool) -> str:
    if not lines:
        return tr("Theory predicts no steady rate for these curves.")
    rates = _listed([f"{_name(run)}\xa0{_factor(line.factor)}" for run, line in lines])
    caption = (
        tr("Dashed: the predicted rate, squared for the loss")
        if squared
        else tr("Dashed: the predicted rate")
    )
    if any(line.is_local for _, line in lines):
        caption = tr("{caption} (local)", caption=caption)
    return f"{caption}. {rates}"
