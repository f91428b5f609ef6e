"""Cuts a path into pieces short enough to follow the surface."""

from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QRectF

from core.analysis.runs.trajectory import Trajectory
from core.arrays import Array
from core.scene.region import Region
from gui.views.geometry import Frame, Strokes, dots, visible_steps

SIDE = 600.0  # the landscape as a square of this many pixels, for deciding what can be told apart
LONGEST_PIECE = 7.0
MOST_PIECES = 200_000


class Draped(NamedTuple):
    """All in shares of the landscape."""

    iterates: Array
    lines: Strokes
    dots: Strokes


def drape(path: Trajectory, region: Region, whole: bool = False) -> Draped:
    """A `whole` path is complete at step 0."""
    pixels = Frame(QRectF(0, SIDE, SIDE, -SIDE), region).to_pixels(path.weights)
    square = QRectF(0, 0, SIDE, SIDE)
    lines, times = visible_steps(pixels, path, square)
    lengths = np.hypot(*(lines[:, 2:] - lines[:, :2]).T)
    counts = np.ceil(lengths / max(LONGEST_PIECE, lengths.sum() / MOST_PIECES)).astype(int).clip(1)
    owner = np.repeat(np.arange(len(lines)), counts)
    index = np.arange(len(owner)) - np.repeat(counts.cumsum() - counts, counts)
    first, second = (((index + end) / counts[owner])[:, None] for end in (0, 1))
    start, along = lines[owner, :2], (lines[:, 2:] - lines[:, :2])[owner]
    pieces = np.hstack([start + first * along, start + second * along])
    done = times[owner, 0] + second[:, 0] * np.diff(times)[owner, 0]
    marked = dots(pixels, square, 12)
    return Draped(
        pixels / SIDE,
        Strokes(pieces / SIDE, done * (not whole)),
        Strokes(marked.lines / SIDE, marked.times),
    )
