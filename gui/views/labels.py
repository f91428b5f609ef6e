"""Finds each trail's label a place beside it that is clear of the other trails and labels."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QFont

from core.arrays import Array
from gui.state.drawn_runs import DrawnRun
from gui.views.geometry import Strokes, corners
from gui.views.marks import label_box, point

MOST_LABELS = 12  # more would hide the trails
SAMPLES = 72  # points that stand for a trail
WORTH_MOVING = 4  # a label moves once it hides this many more of those points than it need
_SIDES = np.array(
    [(0, -1), (0, 1), (1, 0), (-1, 0), (0.9, -0.9), (-0.9, 0.9), (0.9, 0.9), (-0.9, -0.9)]
)


class Label(NamedTuple):
    box: QRectF
    step: float  # from which it is shown


def _along(strokes: Strokes, count: int) -> tuple[Array, Array]:
    """Points evenly spread over a trail's first strokes, and when each is reached."""
    lines, times = strokes.lines[:600], strokes.times[:600]
    lengths = np.hypot(*(lines[:, 2:] - lines[:, :2]).T) + 1e-9
    ends = lengths.cumsum()
    marks = (np.arange(count) + 0.5) / count * ends[-1]
    index = np.searchsorted(ends, marks)
    back = ((ends[index] - marks) / lengths[index])[:, None]
    return lines[index, 2:] + back * (lines[index, :2] - lines[index, 2:]), times[index]


def place_labels(
    trails: Mapping[DrawnRun, Strokes],
    font: QFont,
    rect: QRectF,
    kept: Mapping[DrawnRun, Label | None],
) -> dict[DrawnRun, Label | None]:
    """The labels that are `kept` stay where they are."""
    samples = {t: _along(strokes, SAMPLES) for t, strokes in trails.items() if len(strokes.lines)}
    taken = [points for points, _ in samples.values()]
    taken += [_outline(label.box) for label in kept.values() if label]
    placed = dict.fromkeys(trails) | dict(kept)
    for index, drawn_run in enumerate(list(samples)[:MOST_LABELS]):
        if drawn_run not in kept:
            size = label_box(drawn_run.title, font, QPointF()).size()
            half = np.array([size.width(), size.height()]) / 2
            anchors, times = (part[2::6] for part in samples[drawn_run])
            centres = (anchors[:, None] + _SIDES * (half + 7)).reshape(-1, 2)
            best = int(_scores(centres, half, np.vstack(taken), index, rect).argmax())
            box = label_box(drawn_run.title, font, point(centres[best]), rect)
            placed[drawn_run] = Label(box, times[best // len(_SIDES)])
            taken.append(_outline(box))
    return placed


class CurveLabels:
    """For curves that move on every frame. A label keeps its place along its curve while it can."""

    def __init__(self) -> None:
        self._chosen: dict[str, int] = {}

    def place(
        self, curves: Mapping[DrawnRun, Array], font: QFont, rect: QRectF
    ) -> dict[DrawnRun, QRectF]:
        """A label that finds no room beside the others is left out."""
        samples = {
            drawn_run: lines[np.linspace(len(lines) - 1, 0, SAMPLES).astype(int), :2]
            for drawn_run, lines in curves.items()
            if len(lines)
        }
        placed: dict[DrawnRun, QRectF] = {}
        before, self._chosen, (low, high) = self._chosen, {}, corners(rect)
        for drawn_run in list(samples)[:MOST_LABELS]:
            title = drawn_run.title
            half = np.array(label_box(title, font, QPointF()).size().toTuple()) / 2
            centres = (samples[drawn_run][7:-4:6, None] + _SIDES * (half + 5)).reshape(-1, 2)
            centres = centres.clip(low + half, high - half)
            gaps = abs(centres[:, None] - np.vstack(list(samples.values())))
            costs = (gaps < half).all(-1).sum(1, dtype=float)
            if title in before:
                costs[before[title]] -= WORTH_MOVING
            for first, last in map(corners, placed.values()):
                costs[((centres + half > first) & (centres - half < last)).all(-1)] = np.inf
            if costs[best := int(costs.argmin())] < np.inf:
                self._chosen[title] = best
                placed[drawn_run] = label_box(title, font, point(centres[best]))
        return placed


def _outline(box: QRectF) -> Array:
    low, high = corners(box)
    return np.asarray((low + high) / 2 + (high - low) / 2 * _SIDES)


def _scores(centres: Array, half: Array, taken: Array, owner: int, rect: QRectF) -> Array:
    """Clear of all that is taken, far from the other trails, early on its own, and in view."""
    places, points = (np.ascontiguousarray(each.T, np.float32) for each in (centres, taken))
    gaps = (abs(points[:, :, None] - places[:, None]) - half.astype(np.float32)[:, None, None]).max(
        0
    )
    nearest = gaps.min(0)
    gaps[owner * SAMPLES : (owner + 1) * SAMPLES] = np.inf
    score = 4 * np.minimum(nearest, 5) + gaps.min(0, initial=40) - 0.03 * np.arange(len(centres))
    low, high = corners(rect)
    return np.asarray(score - 200 * ((centres - half < low) | (centres + half > high)).any(-1))
