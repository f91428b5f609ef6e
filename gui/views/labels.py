"""Finds each trail's label a place beside it that is clear of the other trails and labels."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QFont

from core.engines.job import Array
from gui.views.geometry import Strokes, corners
from gui.views.marks import label_box, point

SAMPLES = 72  # points that stand for a trail
_SIDES = np.array(
    [(0, -1), (0, 1), (1, 0), (-1, 0), (0.9, -0.9), (-0.9, 0.9), (0.9, 0.9), (-0.9, -0.9)]
)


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
    trails: list[Strokes], texts: list[str], font: QFont, rect: QRectF
) -> list[tuple[QRectF, float] | None]:
    """For each trail, its label's box and the step from which it is shown."""
    samples = [_along(trail, SAMPLES) if len(trail.lines) else None for trail in trails]
    taken = np.vstack([np.empty((0, 2)), *(sample[0] for sample in samples if sample)])
    owners = np.repeat([i for i, sample in enumerate(samples) if sample], SAMPLES)
    low, high = corners(rect)
    placed: list[tuple[QRectF, float] | None] = []
    for index, (sample, text) in enumerate(zip(samples, texts, strict=True)):
        if sample is None or index >= 12:  # more labels than this would hide the trails
            placed.append(None)
            continue
        size = label_box(text, font, QPointF())
        half = np.array([size.width(), size.height()]) / 2
        anchors, times = sample[0][2::6], sample[1][2::6]
        centres = (anchors[:, None] + _SIDES * (half + 7)).reshape(-1, 2)
        across, down = (abs(centres[:, [axis]] - taken[:, axis]) - half[axis] for axis in range(2))
        gaps = np.maximum(across, down)
        others = np.where(owners == index, np.inf, gaps).min(-1, initial=40)
        score = 4 * np.minimum(gaps.min(-1), 5) + others - 0.03 * np.arange(len(centres))
        score -= 200 * ((centres - half < low) | (centres + half > high)).any(-1)
        best = int(score.argmax())
        placed.append(
            (label_box(text, font, point(centres[best]), rect), times[best // len(_SIDES)])
        )
        outline = centres[best] + half * _SIDES
        taken, owners = np.vstack([taken, outline]), np.r_[owners, [-1] * len(outline)]
    return placed
