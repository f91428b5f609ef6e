"""A box in weight space."""

from typing import TypeAlias

Span: TypeAlias = tuple[float, float]
Region: TypeAlias = tuple[Span, ...]  # a span for each weight

NARROWEST, WIDEST = 1e-300, 1e307  # the shortest span that can be drawn, and its farthest end
LARGEST = WIDEST / 10  # value that is brought into view, with room for margins


def extent(region: Region) -> float:
    return max(high - low for low, high in region)


def including(region: Region, point: tuple[float, ...]) -> Region:
    """The region, widened if need be to show the point with a margin."""
    point = tuple(min(max(at, -LARGEST), LARGEST) for at in point)
    spans = [(min(low, at), max(high, at)) for (low, high), at in zip(region, point, strict=True)]
    margin = 0.08 * extent(tuple(spans))
    return tuple(
        (low - margin * (low == at), high + margin * (high == at))
        for (low, high), at in zip(spans, point, strict=True)
    )


def is_drawable(region: Region) -> bool:
    """Neither too narrow for float64 to tell its pixels apart, nor too wide to measure."""
    return all(1e-13 * max(abs(a), abs(b), 1e-280) < b - a < 1e300 for a, b in region)
