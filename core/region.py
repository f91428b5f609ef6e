"""A box in weight space."""

from typing import TypeAlias

Span: TypeAlias = tuple[float, float]
Region: TypeAlias = tuple[Span, ...]  # a span for each weight


def extent(region: Region) -> float:
    return max(high - low for low, high in region)


def including(region: Region, point: tuple[float, ...]) -> Region:
    """The region, widened if need be to show the point with a margin."""
    spans = [(min(low, at), max(high, at)) for (low, high), at in zip(region, point, strict=True)]
    margin = 0.08 * extent(tuple(spans))
    return tuple(
        (low - margin * (low == at), high + margin * (high == at))
        for (low, high), at in zip(spans, point, strict=True)
    )
