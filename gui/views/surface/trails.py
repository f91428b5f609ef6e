"""Draws lines in the 3D view: the runs' trails on the surface, and free ones."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

import numpy as np
from PySide6.QtGui import QColor
from PySide6.QtOpenGL import QOpenGLTexture

from core.analysis.runs.trajectory import Path
from core.arrays import Array
from core.scene.region import Region
from gui.platform.opengl import gl_functions
from gui.state.drawn_runs import Track
from gui.style.theme import faded
from gui.views.geometry import Strokes
from gui.views.surface import gl
from gui.views.surface.draping import Draped, drape
from gui.views.surface.frame_spec import Shot

LIFT = 0.06
LINE_RADIUS, DOT_RADIUS, FAINT_RADIUS = 1.3, 2.5, 0.6
FAINT = 0.3


class Pen:
    """Radii are in the view's own pixels."""

    def __init__(self) -> None:
        self._gl = gl_functions()
        self._shader = gl.Shader("stroke")

    def begin(self, shot: Shot) -> None:
        self._ratio = shot.ratio
        self._shader.use(**shot.uniforms, viewport=(shot.size.width(), shot.size.height()))

    def lines(self, ends: Iterable[Sequence[Array]], ink: QColor, radius: float) -> None:
        """Between pairs of points in the world."""
        self._shader.use(
            strokes=gl.TERRAIN_UNIT, single=True, ink=ink, radius=radius * self._ratio, lift=0.0
        )
        for start, end in ends:
            self._shader.use(**{"from": start, "to": end})
            self._gl.glDrawArrays(gl.TRIANGLES, 0, 6)

    def laid(self, table: QOpenGLTexture, part: slice, ink: QColor, radius: float) -> None:
        """Some rows of a table of strokes, on the surface."""
        gl.bind(table, gl.STROKES_UNIT)
        self._shader.use(
            strokes=gl.STROKES_UNIT, single=False, ink=ink, radius=radius * self._ratio, lift=LIFT
        )
        self._gl.glDrawArrays(gl.TRIANGLES, 6 * part.start, 6 * (part.stop - part.start))


class Mark(NamedTuple):
    track: Track
    kind: Literal["future", "line", "dots"]


class _Trail(NamedTuple):
    draped: Draped
    future: Strokes  # the lines, all due at once
    lines: QOpenGLTexture
    dots: QOpenGLTexture


def _key(track: Track) -> tuple[Path, bool]:
    return track.path, track.is_aside


class Trails:
    def __init__(self, pen: Pen) -> None:
        self._gl, self._pen = gl_functions(), pen
        self._trails: dict[tuple[Path, bool], _Trail] = {}
        self._region: Region = ()

    def keep(self, tracks: Iterable[Track]) -> None:
        for key in self._trails.keys() - set(map(_key, tracks)):
            trail = self._trails.pop(key)
            trail.lines.destroy()
            trail.dots.destroy()

    def marks(self, shot: Shot) -> dict[Mark, Strokes]:
        """What there is to ink, in order."""
        region = shot.stage.surface.region
        self.keep(shot.tracks if region == self._region else ())
        self._region = region
        future: dict[Mark, Strokes] = {}
        past: dict[Mark, Strokes] = {}
        for track in shot.tracks:
            if _key(track) not in self._trails:
                draped = drape(track.path, region, track.is_aside)
                self._trails[_key(track)] = _Trail(
                    draped,
                    Strokes(draped.lines.lines, np.zeros_like(draped.lines.times)),
                    *(gl.table_texture(strokes.lines) for strokes in (draped.lines, draped.dots)),
                )
            trail = self._trails[_key(track)]
            future[Mark(track, "future")] = trail.future
            past |= {
                Mark(track, "line"): trail.draped.lines,
                Mark(track, "dots"): trail.draped.dots,
            }
        return future | past if shot.future else past

    def iterates(self, track: Track) -> Array:
        return self._trails[_key(track)].draped.iterates

    def ink(self, shot: Shot, parts: Iterable[tuple[Mark, slice]], position: float) -> None:
        functions, pen = self._gl, self._pen
        functions.glEnable(gl.DEPTH_TEST)
        functions.glDepthMask(False)
        for (track, kind), part in parts:
            trail, colour = self._trails[_key(track)], track.colour(shot.theme)
            functions.glDepthFunc(gl.LESS_OR_EQUAL)
            if kind == "future":  # the line itself will cover what is behind the playhead
                first = max(part.start, trail.draped.lines.count_until(position))
                ahead = slice(min(first, part.stop), part.stop)
                pen.laid(trail.lines, ahead, faded(colour, FAINT), FAINT_RADIUS)
            elif kind == "dots":
                radius = FAINT_RADIUS if track.is_aside else DOT_RADIUS
                pen.laid(trail.dots, part, faded(colour, 1), radius)
            else:
                radius = FAINT_RADIUS if track.is_aside else LINE_RADIUS
                pen.laid(trail.lines, part, faded(colour, 1), radius)
                if not shot.draft:  # what a hill hides shows through it faintly
                    functions.glDepthFunc(gl.GREATER)
                    pen.laid(trail.lines, part, faded(colour, FAINT), FAINT_RADIUS)
        functions.glDisable(gl.DEPTH_TEST)
