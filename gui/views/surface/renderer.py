"""Draws the 3D view in three layers, so that playing redraws only what moves.

ground  the surface and its axes; drawn when the landscape or the camera changes
canvas  the ground, with trails inked on it as the playhead moves
target  the canvas, with the balls over it
"""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QRect, QSize
from PySide6.QtGui import QColor, QOpenGLContext
from PySide6.QtOpenGL import (
    QOpenGLFramebufferObject,
    QOpenGLFramebufferObjectFormat,
    QOpenGLTexture,
    QOpenGLVertexArrayObject,
)

from core.engines.job import Array
from core.experiments.anatomy import Arrow
from core.experiments.paths import Path
from core.terrain.relief import BANDS, Surface
from gui.theme import Theme, faded
from gui.views.anatomy import term_colour
from gui.views.geometry import at_edge, head_of
from gui.views.ink import Inking
from gui.views.surface import gl
from gui.views.surface.axes import axes_of
from gui.views.surface.draping import Draped, drape
from gui.views.surface.sprites import Sprites
from gui.views.surface.stage import Stage
from gui.views.tracks import Track

UNDEFINED = -8  # as in terrain.glsl
LIFT = 0.06
LINE_RADIUS, DOT_RADIUS, FAINT_RADIUS = 1.3, 2.5, 0.6


class Shot(NamedTuple):
    """All that a frame shows, but for the playhead."""

    stage: Stage
    theme: Theme
    ratio: float
    draft: bool  # coarser and without multisampling, while things move
    tracks: tuple[Track, ...]
    future: bool
    start: tuple[float, ...]


class _Trail(NamedTuple):
    draped: Draped
    textures: tuple[QOpenGLTexture, QOpenGLTexture]


def _key(track: Track) -> tuple[Path, bool]:
    return track.path, track.is_aside


class Renderer:
    def __init__(self) -> None:
        self._gl = QOpenGLContext.currentContext().extraFunctions()
        self._vertices = QOpenGLVertexArrayObject()  # empty, but core profiles need one bound
        self._vertices.create()
        self._surface_shader, self._stroke_shader = gl.Shader("surface"), gl.Shader("stroke")
        self._sprites = Sprites(self._gl)
        self._buffers: dict[str, QOpenGLFramebufferObject] = {}
        self._terrain: tuple[Surface, QOpenGLTexture] | None = None
        self._trails: dict[tuple[Path, bool], _Trail] = {}
        self._shot: Shot | None = None
        self._faint = self._strong = Inking([])

    def release(self) -> None:
        """Frees what lives on the GPU. The context must be current."""
        self._keep_trails(set())
        if self._terrain:
            self._terrain[1].destroy()
        self._sprites.release()
        self._buffers.clear()
        self._vertices.destroy()

    def clear(self, colour: str) -> None:
        paper = QColor(colour)
        self._gl.glClearColor(paper.redF(), paper.greenF(), paper.blueF(), 1)
        self._gl.glDepthMask(True)
        self._gl.glClear(gl.COLOUR_BIT | gl.DEPTH_BIT)

    def draw(
        self,
        shot: Shot,
        position: float,
        arrows: list[Arrow],
        target: QOpenGLFramebufferObject | None = None,
    ) -> bool:
        """Returns whether the frame is complete; long trails take several."""
        previous, self._shot = self._shot, shot
        self._size = (shot.stage.size * shot.ratio).toSize()
        self._gl.glViewport(0, 0, self._size.width(), self._size.height())
        self._gl.glBlendFunc(gl.ONE, gl.ONE_MINUS_SOURCE_ALPHA)
        self._vertices.bind()
        self._upload(shot)
        if previous is None or previous[:4] != shot[:4]:
            self._draw_ground(shot)
        if previous is None or previous[:6] != shot[:6] or self._strong.overshoots(position):
            self._restart_canvas(shot)
        self._buffer("canvas").bind()
        self._ink(shot, position)
        self._copy(self._buffer("canvas"), target, gl.COLOUR_BIT)
        if target:
            target.bind()
        else:
            QOpenGLFramebufferObject.bindDefault()
        self._draw_heads(shot, position)
        for arrow in arrows:
            self._draw_arrow(shot, arrow)
        return not (self._faint.lags(math.inf) or self._strong.lags(position))

    def _buffer(self, name: str, samples: int = 0) -> QOpenGLFramebufferObject:
        if name not in self._buffers or self._buffers[name].size() != self._size:
            layout = QOpenGLFramebufferObjectFormat()
            layout.setAttachment(QOpenGLFramebufferObject.Attachment.CombinedDepthStencil)
            layout.setSamples(samples)
            self._buffers[name] = QOpenGLFramebufferObject(QSize(self._size), layout)
        return self._buffers[name]

    def _copy(
        self, source: QOpenGLFramebufferObject, target: QOpenGLFramebufferObject | None, bits: int
    ) -> None:
        whole = QRect(0, 0, self._size.width(), self._size.height())
        QOpenGLFramebufferObject.blitFramebuffer(target, whole, source, whole, bits, gl.NEAREST)  # type: ignore[arg-type]

    def _keep_trails(self, wanted: set[tuple[Path, bool]]) -> None:
        for path in self._trails.keys() - wanted:
            for texture in self._trails.pop(path).textures:
                texture.destroy()

    def _upload(self, shot: Shot) -> None:
        surface = shot.stage.surface
        if self._terrain is None or self._terrain[0] is not surface:
            if self._terrain:
                self._terrain[1].destroy()
                if self._terrain[0].region != surface.region:
                    self._keep_trails(set())
            self._terrain = surface, gl.float_texture(_terrain_samples(surface), smooth=True)
        self._keep_trails(set(map(_key, shot.tracks)))
        for path, whole in set(map(_key, shot.tracks)) - self._trails.keys():
            draped = drape(path, surface.region, whole)
            textures = gl.table_texture(draped.lines.lines), gl.table_texture(draped.dots.lines)
            self._trails[path, whole] = _Trail(draped, textures)
        gl.bind(self._terrain[1], 1)
        stage = shot.stage
        shared = {
            "terrain": 1,
            "extent": stage.extent,
            "projection": stage.projection,
            "eye": stage.eye,
        }
        self._surface_shader.use(**shared)
        self._stroke_shader.use(**shared, viewport=(self._size.width(), self._size.height()))

    def _draw_ground(self, shot: Shot) -> None:
        stage, theme, functions = shot.stage, shot.theme, self._gl
        ground = self._buffer("ground")
        smooth = ground if shot.draft else self._buffer("smooth", samples=4)
        smooth.bind()
        self.clear(theme.paper)
        axes = axes_of(stage)
        functions.glEnable(gl.BLEND)
        functions.glDisable(gl.DEPTH_TEST)
        for lines, colour in (
            (axes.grid, QColor(theme.border)),
            (axes.lines, faded(theme.muted, 0.6)),
        ):
            for start, end in lines:
                self._stroke(start, end, colour, 0.5 * shot.ratio)
        functions.glDisable(gl.BLEND)
        functions.glEnable(gl.DEPTH_TEST)
        functions.glDepthFunc(gl.LESS_OR_EQUAL)
        cells = (len(stage.surface.heights) - 1) // (2 if shot.draft else 1)
        colours = {
            name: QColor(getattr(theme, name)) for name in ("low", "middle", "high", "contour")
        }
        self._surface_shader.use(cells=cells, bands=float(BANDS), light=stage.light, **colours)
        functions.glDrawArraysInstanced(gl.TRIANGLE_STRIP, 0, 2 * (cells + 1), cells)
        if smooth is not ground:
            self._copy(smooth, ground, gl.COLOUR_BIT | gl.DEPTH_BIT)
        ground.bind()
        functions.glDisable(gl.DEPTH_TEST)
        functions.glEnable(gl.BLEND)
        self._sprites.begin(theme, stage.size, shot.ratio)
        for text, anchor, outward in axes.labels:
            self._sprites.label(text, anchor, outward)

    def _restart_canvas(self, shot: Shot) -> None:
        self._copy(self._buffer("ground"), self._buffer("canvas"), gl.COLOUR_BIT | gl.DEPTH_BIT)
        draped = [self._trails[_key(track)].draped for track in shot.tracks]
        self._faint = Inking([each.lines for each in draped] if shot.future else [])
        self._strong = Inking([part for each in draped for part in (each.lines, each.dots)])

    def _ink(self, shot: Shot, position: float) -> None:
        functions = self._gl
        functions.glEnable(gl.BLEND)
        functions.glEnable(gl.DEPTH_TEST)
        functions.glDepthMask(False)

        def strokes(
            run: int, kind: int, part: slice, radius: float, opacity: float, test: int
        ) -> None:
            track = shot.tracks[run]
            gl.bind(self._trails[_key(track)].textures[kind], 3)
            ink = faded(track.colour(shot.theme), opacity)
            self._stroke_shader.use(
                strokes=3, single=False, ink=ink, radius=radius * shot.ratio, lift=LIFT
            )
            functions.glDepthFunc(test)
            functions.glDrawArrays(gl.TRIANGLES, 6 * part.start, 6 * (part.stop - part.start))

        for run, part in self._faint.advance(math.inf):
            strokes(run, 0, part, FAINT_RADIUS, 0.3, gl.LESS_OR_EQUAL)
        for index, part in self._strong.advance(position):
            run, kind = divmod(index, 2)
            strokes(
                run,
                kind,
                part,
                FAINT_RADIUS if shot.tracks[run].is_aside else DOT_RADIUS if kind else LINE_RADIUS,
                1,
                gl.LESS_OR_EQUAL,
            )
            if not kind:  # what a hill hides shows through it faintly
                strokes(run, 0, part, FAINT_RADIUS, 0.3, gl.GREATER)
        functions.glDisable(gl.DEPTH_TEST)

    def _stroke(self, start: Array, end: Array, ink: QColor, radius: float) -> None:
        ends = {"from": start, "to": end}
        self._stroke_shader.use(strokes=1, single=True, ink=ink, radius=radius, lift=0.0, **ends)
        self._gl.glDrawArrays(gl.TRIANGLES, 0, 6)

    def _draw_arrow(self, shot: Shot, arrow: Arrow) -> None:
        """A term of the paused step, laid on the surface."""
        stage, theme = shot.stage, shot.theme
        low, high = np.transpose(stage.surface.region)
        shares = (np.linspace(arrow.tail, arrow.tip, 13) - low) / (high - low)
        world = stage.world(shares[(abs(shares - 0.5) <= 0.5).all(-1)])
        pixels, colour = stage.to_screen(world), QColor(term_colour(arrow.name, theme))
        if len(world) < 2 or (length := float(np.hypot(*(pixels[-1] - pixels[0])))) < 3:
            return
        head = min(1, length / 34) * (0.6 if arrow.name == "sum" else 0.8)
        shaft = world[np.hypot(*(pixels - pixels[-1]).T) > 9 * head]
        for start, end in pairwise(shaft):
            self._stroke(start, end, colour, (0.8 if arrow.name == "sum" else 1.6) * shot.ratio)
        angle = math.degrees(math.atan2(*(pixels[-1] - pixels[-2])[::-1]))
        self._sprites.arrow(colour, pixels[-1], angle, round(head, 1))

    def _draw_heads(self, shot: Shot, position: float) -> None:
        stage, sprites = shot.stage, self._sprites
        sprites.begin(shot.theme, stage.size, shot.ratio)
        low, high = np.transpose(stage.surface.region)
        start = (np.array(shot.start) - low) / (high - low)
        if abs(start - 0.5).max() <= 0.5:
            sprites.start(stage.to_screen(stage.world(start)))
        for track in (track for track in shot.tracks if track.kind != "ghost"):
            style, colour = track.style, track.colour(shot.theme)
            _, head = head_of(self._trails[_key(track)].draped.iterates, position)
            reach = 2 * abs(head - 0.5).max()
            if reach <= 1:
                sprites.ball(style, colour, stage.to_screen(stage.world(head)))
                continue
            edge = 0.5 + (head - 0.5) / reach
            world = stage.world(edge)
            tip, beyond = stage.to_screen(np.array([world, world * (1.1, 1.1, 1)]))
            angle = math.degrees(math.atan2(*(beyond - tip)[::-1]))
            if not stage.rect.contains(*tip):
                tip, angle = at_edge(tip, stage.rect)
            sprites.arrow(colour, tip, angle)


@np.errstate(all="ignore")
def _terrain_samples(surface: Surface) -> Array:
    heights = surface.heights.clip(-1, 2)
    slopes = np.nan_to_num(np.gradient(heights, 1 / (len(heights) - 1)))
    shades = np.nan_to_num(surface.shades.clip(-2, 3))
    return np.stack([np.nan_to_num(heights, nan=UNDEFINED), shades, *slopes], -1).transpose(1, 0, 2)
