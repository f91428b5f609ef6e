"""Trails are inked once and added to, so a frame costs the same at any length."""

from collections.abc import Iterator, Sequence

from gui.views.geometry import Strokes

STROKES_A_FRAME = 8000  # a longer backlog is spread over several frames


class Inking:
    """How much of each set of strokes a cached layer already holds."""

    def __init__(self, strokes: Sequence[Strokes]) -> None:
        self._strokes = strokes
        self._drawn = [0] * len(strokes)

    def overshoots(self, step: float) -> bool:
        return any(n > s.count_until(step) for n, s in zip(self._drawn, self._strokes, strict=True))

    def lags(self, step: float) -> bool:
        return any(n < s.count_until(step) for n, s in zip(self._drawn, self._strokes, strict=True))

    def advance(self, step: float) -> Iterator[tuple[int, slice]]:
        """Which set to draw from next, and which of its strokes."""
        wanted = [strokes.count_until(step) for strokes in self._strokes]
        backlog = sum(wanted) - sum(self._drawn)
        for index, (drawn, count) in enumerate(zip(self._drawn, wanted, strict=True)):
            if count > drawn:
                share = max(1000, (count - drawn) * STROKES_A_FRAME // backlog)
                self._drawn[index] = min(count, drawn + share)
                yield index, slice(drawn, self._drawn[index])
