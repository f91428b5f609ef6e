"""Trails are inked once and added to, so a frame costs the same at any length.

When one run changes, as under a slider, the others are not inked again either.
"""

from collections.abc import Callable, Hashable, Iterator, Mapping
from typing import Generic, TypeVar

from gui.views.geometry import Strokes

STROKES_A_FRAME = 8000  # a longer backlog is spread over several frames

Key = TypeVar("Key", bound=Hashable)
Picture = TypeVar("Picture")


class TrailCache(Generic[Key]):
    """How much of each set of strokes a picture already holds."""

    def __init__(
        self, strokes: Mapping[Key, Strokes], over: "TrailCache[Key] | None" = None
    ) -> None:
        self.strokes = strokes
        self._drawn: dict[Key, int] = dict.fromkeys(strokes, 0) | (over._drawn if over else {})

    def _backlog(self, step: float) -> dict[Key, int]:
        return {key: self.strokes[key].count_until(step) - n for key, n in self._drawn.items()}

    def leads_to(self, strokes: Mapping[Key, Strokes], step: float) -> bool:
        """Whether adding ink alone would give the picture of these strokes at this step."""
        same = self.strokes.keys() == strokes.keys()
        return same and min(self._backlog(step).values(), default=0) >= 0

    def lags(self, step: float) -> bool:
        return max(self._backlog(step).values(), default=0) > 0

    def advance(self, step: float, most: int = STROKES_A_FRAME) -> Iterator[tuple[Key, slice]]:
        """Which set to draw from next, and which of its strokes."""
        backlog = self._backlog(step)
        total = sum(backlog.values())
        for key, count in backlog.items():
            if count > 0:
                first = self._drawn[key]
                self._drawn[key] += min(count, max(1000, count * most // total))
                yield key, slice(first, self._drawn[key])


class Layer(Generic[Key, Picture]):
    """A picture of some strokes, and a spare one of those that the last change left alone.

    `sheet(spare, source)` gives either picture afresh: a copy of the source, or blank for None.
    """

    def __init__(self, sheet: Callable[[bool, Picture | None], Picture]) -> None:
        self._sheet = sheet
        self._whole: tuple[Picture, TrailCache[Key]] | None = None
        self._spare: tuple[Picture, TrailCache[Key]] | None = None
        self.is_patched = False  # whether the changed strokes lie over the rest, out of order

    def clear(self) -> None:
        self._whole = self._spare = None

    def lags(self, step: float) -> bool:
        return self._whole is None or self._whole[1].lags(step)

    def at(
        self,
        strokes: Mapping[Key, Strokes],
        step: float,
        ink: Callable[[Picture, list[tuple[Key, slice]]], object],
    ) -> Picture:
        def advance(picture: Picture, trail_cache: TrailCache[Key]) -> None:
            if parts := list(trail_cache.advance(step)):
                ink(picture, parts)

        if self._whole is None or not self._whole[1].leads_to(strokes, step):
            before = self._whole[1].strokes if self._whole else {}
            kept = {key: each for key, each in strokes.items() if key in before}
            self.is_patched = bool(kept) and before.keys() != strokes.keys()
            if self.is_patched:
                if self._spare is None or not self._spare[1].leads_to(kept, step):
                    self._spare = self._sheet(True, None), TrailCache(kept)
                advance(*self._spare)
                self._whole = (
                    self._sheet(False, self._spare[0]),
                    TrailCache(strokes, self._spare[1]),
                )
            else:
                self._whole = self._sheet(False, None), TrailCache(strokes)
        advance(*self._whole)
        return self._whole[0]
