"""Draws the surface, its axes and their labels."""

import numpy as np
from PySide6.QtGui import QColor
from PySide6.QtOpenGL import QOpenGLTexture

from core.analysis.terrain.surfaces import BANDS, Surface
from core.arrays import Array
from gui.platform.opengl import gl_functions
from gui.style.theme import faded
from gui.views.surface import gl
from gui.views.surface.axes import Axes
from gui.views.surface.frame_spec import FrameSpec
from gui.views.surface.trails import Pen

UNDEFINED = -8  # as in terrain.glsl
SMOOTH = 0.002  # of the height: about a pixel of a full screen


class SurfaceMesh:
    def __init__(self, pen: Pen) -> None:
        self._gl, self._pen = gl_functions(), pen
        self._shader = gl.Shader("surface")
        self._terrain: tuple[Surface, QOpenGLTexture] | None = None
        self._draft_cells = 0

    def release(self) -> None:
        if self._terrain:
            self._terrain[1].destroy()

    def bind(self, surface: Surface) -> None:
        if self._terrain is None or self._terrain[0] is not surface:
            self.release()
            self._terrain = surface, gl.float_texture(_terrain_samples(surface), smooth=True)
            self._draft_cells = _draft_cells(surface.heights)
        gl.bind(self._terrain[1], gl.TERRAIN_UNIT)

    def draw(self, frame_spec: FrameSpec, axes: Axes) -> None:
        projection, theme, functions = frame_spec.projection, frame_spec.theme, self._gl
        functions.glEnable(gl.BLEND)
        functions.glDisable(gl.DEPTH_TEST)
        self._pen.lines(axes.grid, QColor(theme.border), 0.5)
        self._pen.lines(axes.lines, faded(theme.muted, 0.6), 0.5)
        functions.glDisable(gl.BLEND)
        functions.glEnable(gl.DEPTH_TEST)
        functions.glDepthFunc(gl.LESS_OR_EQUAL)
        cells = self._draft_cells if frame_spec.draft else len(projection.surface.heights) - 1
        colours = {
            name: QColor(getattr(theme, name)) for name in ("low", "middle", "high", "contour")
        }
        self._shader.use(
            cells=cells,
            bands=float(BANDS),
            light=projection.light,
            **colours,
            **frame_spec.uniforms,
        )
        functions.glDrawArraysInstanced(gl.TRIANGLE_STRIP, 0, 2 * (cells + 1), cells)
        functions.glDisable(gl.DEPTH_TEST)
        functions.glEnable(gl.BLEND)


@np.errstate(all="ignore")
def _draft_cells(heights: Array) -> int:
    """Half as many along a side, or a quarter if that still lies on the surface."""
    errors = (np.diff(heights[::2, ::2], 2, axis) / 2 for axis in range(2))
    return (len(heights) - 1) // (4 if all(abs(each).max() <= SMOOTH for each in errors) else 2)


@np.errstate(all="ignore")
def _terrain_samples(surface: Surface) -> Array:
    heights = surface.heights.T.clip(-1, 2).astype(np.float32)
    shades = surface.shades.T.clip(-2, 3).astype(np.float32)
    slopes = np.gradient(heights, 1 / (len(heights) - 1))[::-1]
    samples = np.stack([heights, shades, *slopes], -1)
    return np.where(np.isnan(samples), np.array([UNDEFINED, 0, 0, 0], np.float32), samples)
