"""Plane geometry for drawing paths that may reach 1e308 or stand still for 100,000 steps."""

from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from core.analysis.runs.trajectory import Trajectory
from core.arrays import Array
from core.scene.region import Region
from core.verdict import Verdict

FARTHEST = 1e150  # pixels; differences of these do not overflow
SLIP = 4  # pixels that the pointer may move in a click
FAR_OUTSIDE = 20  # widths of the view


class Frame(NamedTuple):
    """Shows a window on the data in a rectangle of pixels, with y upwards."""

    rect: QRectF
    window: Region

    @np.errstate(all="ignore")
    def to_pixels(self, points: Array) -> Array:
        low, high = np.transpose(self.window)
        offsets = np.asarray(points) - low
        # A point too far for pixels is drawn in along its direction, which the arrow shows.
        reach = abs(offsets) / 1e100 / (high - low)
        excess = np.maximum(reach[..., :1], reach[..., 1:])
        return self.place(
            offsets / np.where((excess > 1) & (excess < np.inf), excess, 1) / (high - low)
        )

    @np.errstate(all="ignore")
    def place(self, shares: Array) -> Array:
        rect = self.rect
        pixels = shares * (rect.width(), -rect.height()) + (rect.left(), rect.bottom())
        return np.asarray(np.clip(pixels, -FARTHEST, FARTHEST))

    def over(self, window: Region) -> "Frame":
        """Where another window on the same data lies."""
        low, high = self.to_pixels(np.transpose(window)).tolist()
        return Frame(QRectF(QPointF(*low), QPointF(*high)).normalized(), window)

    def to_data(self, pixel: QPointF) -> tuple[float, float]:
        (left, right), (bottom, top) = self.window
        rect = self.rect
        return (
            left + (pixel.x() - rect.left()) / rect.width() * (right - left),
            bottom + (rect.bottom() - pixel.y()) / rect.height() * (top - bottom),
        )


class Strokes(NamedTuple):
    """Straight pieces as rows of x0, y0, x1, y1, and the step at which each is complete."""

    lines: Array
    times: Array

    def count_until(self, step: float) -> int:
        return int(self.times.searchsorted(step, side="right"))


def corners(rect: QRectF) -> tuple[Array, Array]:
    return np.array([rect.left(), rect.top()]), np.array([rect.right(), rect.bottom()])


def inside(points: Array, rect: QRectF) -> Array:
    x, y = points[..., 0], points[..., 1]
    return np.asarray(
        (x >= rect.left()) & (x <= rect.right()) & (y >= rect.top()) & (y <= rect.bottom())
    )


@np.errstate(all="ignore")
def clip(starts: Array, ends: Array, rect: QRectF) -> tuple[Array, Array, Array]:
    """The parts of segments in a rectangle: lines, which segments, and the shares at their ends."""
    low, high = corners(rect)
    crossing = np.flatnonzero(~(inside(starts, rect) & inside(ends, rect)))
    lines, shares = np.hstack([starts, ends]), np.tile([0.0, 1.0], (len(starts), 1))
    if not len(crossing):
        return lines, np.arange(len(lines)), shares
    a, b = starts[crossing], ends[crossing]
    # Measured from the nearer end: the other may be too far for float64 to place the crossing.
    flip = (abs(a).sum(-1) > abs(b).sum(-1))[:, None]
    origin, along = np.where(flip, b, a), np.where(flip, a - b, b - a)
    first, second = (low - origin) / along, (high - origin) / along
    enter = np.fmax(np.fmin(first, second).max(-1, keepdims=True), 0)
    leave = np.fmin(np.fmax(first, second).min(-1, keepdims=True), 1)
    near, far = origin + enter * along, origin + leave * along
    lines[crossing] = np.where(flip, np.hstack([far, near]), np.hstack([near, far]))
    shares[crossing] = np.where(flip, 1 - np.hstack([leave, enter]), np.hstack([enter, leave]))
    kept = np.ones(len(starts), bool)
    kept[crossing] = (enter < leave)[:, 0] & np.isfinite(along).all(-1)
    return lines[kept], np.flatnonzero(kept), shares[kept]


def _lost_at(pixels: Array, path: Trajectory, rect: QRectF) -> int | None:
    """Until a path has its verdict, one that ends far outside the view is drawn as diverged."""
    if path.verdict == Verdict.DIVERGED:
        return path.reached
    far = FAR_OUTSIDE * rect.width()
    if path.unjudged and abs(pixels[-1]).max() > far:
        return int((abs(pixels).max(-1) > far).argmax())
    return None


def visible_steps(pixels: Array, path: Trajectory, rect: QRectF) -> tuple[Array, Array]:
    """A path's lines inside the rectangle, and the (fractional) steps at their two ends."""
    cells = np.floor(pixels * 1.5)
    moved = np.flatnonzero(np.r_[True, np.logical_or(*(cells[1:] != cells[:-1]).T)])
    lines, index, shares = clip(pixels[moved[:-1]], pixels[moved[1:]], rect)
    times = moved[1:][index, None] - 1 + shares
    if (lost_at := _lost_at(pixels, path, rect)) is not None:
        # Its later passes through the view would only paint over the other runs.
        wanted = (times[:, 0] < lost_at) | (shares[:, 0] == 0) | (shares[:, 1] == 1)
        lines, times = lines[wanted], times[wanted]
    if len(lines) > 2000:  # an orbit needs drawing only once
        keys = (lines * 1.5).astype(np.int64) @ (1 << np.array([0, 15, 30, 45], np.int64))
        first = np.sort(np.unique(keys, return_index=True)[1])
        lines, times = lines[first], times[first]
    return lines, times


def dots(pixels: Array, rect: QRectF, spacing: float) -> Strokes:
    """The iterates that can be told apart from the one before, until there are too many."""
    apart = np.hypot(*np.diff(pixels, axis=0).T) >= spacing
    steps = (np.flatnonzero(apart & inside(pixels[1:], rect)) + 1)[:2000]
    cells = (pixels[steps] / spacing).astype(np.int64) @ (1, 1 << 20)
    steps = steps[np.sort(np.unique(cells, return_index=True)[1])]
    return Strokes(np.tile(pixels[steps], 2), steps.astype(float))


@np.errstate(all="ignore")
def head_of(pixels: Array, position: float) -> tuple[Array, Array]:
    """The last iterate at or before the playhead, and the point that the run has moved on to."""
    step = min(int(position), len(pixels) - 1)
    behind, ahead = pixels[step], pixels[min(step + 1, len(pixels) - 1)]
    share = position - step
    return behind, behind + share * (ahead - behind) if share else behind


def at_edge(point: Array, rect: QRectF) -> tuple[Array, float]:
    """Where the line from the centre to a point outside leaves the rectangle, and its angle."""
    centre = np.array([rect.center().x(), rect.center().y()])
    offset = point - centre
    reach = (abs(offset) / (rect.width() / 2, rect.height() / 2)).max()
    return centre + offset / reach, float(np.degrees(np.arctan2(offset[1], offset[0])))
