"""All that a frame of the 3D view shows, but for the playhead."""

from typing import NamedTuple

from PySide6.QtCore import QSize

from gui.state.drawn_runs import Track
from gui.style.theme import Theme
from gui.views.surface import gl
from gui.views.surface.projection import Stage


class Shot(NamedTuple):
    stage: Stage
    theme: Theme
    ratio: float
    draft: bool  # coarser and without multisampling, while things move
    tracks: tuple[Track, ...]
    future: bool
    start: tuple[float, ...]

    @property
    def ground(self) -> object:
        return self.stage, self.theme, self.ratio, self.draft

    @property
    def size(self) -> QSize:
        return (self.stage.size * self.ratio).toSize()

    @property
    def uniforms(self) -> dict[str, object]:
        """Those of terrain.glsl."""
        stage = self.stage
        return {
            "terrain": gl.TERRAIN_UNIT,
            "extent": stage.extent,
            "projection": stage.projection,
            "eye": stage.eye,
        }
