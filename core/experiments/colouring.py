"""Colours for a sweep's cells, shared by the map view and the command line's picture."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from core.engines.job import Array
from core.verdict import Verdict


class MapPalette(NamedTuple):
    arrived: tuple[str, ...]  # from the best to the worst: converged, or on the noise floor
    unfinished: tuple[str, ...]
    diverged: str
    cycling: str
    undefined: str


LIGHT_MAP = MapPalette(
    ("#1d3557", "#2f7f93", "#86c5b8", "#d5ecd4"),
    ("#b9bec6", "#f4f5f7"),
    "#f3cfc8",
    "#e9c46a",
    "#cdbde6",
)
DARK_MAP = MapPalette(
    ("#e3f3d9", "#7cc3b5", "#2f7f93", "#22446b"),
    ("#565d68", "#22262d"),
    "#55292b",
    "#a8852f",
    "#54467a",
)


class Colouring(NamedTuple):
    words: Array  # ARGB for each cell
    ticks: list[tuple[float, float]]  # shares of the colour bar, and the values there


def ramp(colours: tuple[str, ...], shares: Array) -> Array:
    stops = np.array([list(bytes.fromhex(colour[1:])) for colour in colours])
    places = np.linspace(0, len(stops) - 1, 256)
    red, green, blue = (
        np.interp(places, range(len(stops)), c).round().astype(np.uint32) for c in stops.T
    )
    table = 0xFF000000 | red << 16 | green << 8 | blue
    return np.asarray(table[(np.nan_to_num(shares, nan=1).clip(0, 1) * 255).astype(np.uint8)])


@np.errstate(all="ignore")
def measured_rates(cells: Mapping[str, Array], steps: int) -> Array:
    """The mean factor a step: of the distance if it converged, else of the gradient."""
    converged = cells["verdict"] == Verdict.CONVERGED
    return np.exp(
        np.where(
            converged, np.log(cells["closing"]) / cells["steps"], np.log(cells["shrink"]) / steps
        )
    )


@np.errstate(all="ignore")
def colour_cells(
    cells: Mapping[str, Array], steps: int, measure: str, palette: MapPalette
) -> Colouring:
    verdict = cells["verdict"]
    arrived = (verdict == Verdict.CONVERGED) | (verdict == Verdict.NOISE_FLOOR)
    unfinished = verdict == Verdict.UNFINISHED
    by_loss, ticks = _by_loss(cells["final_loss"], arrived | unfinished)
    shares = grey = by_loss
    if measure == "steps":
        fewest = float(
            np.clip(np.min(cells["steps"], where=arrived, initial=steps), 1, max(steps / 2, 1))
        )
        shares = np.log(cells["steps"] / fewest) / np.log(max(steps, 2) / fewest)
        ticks = [
            (share, round(fewest * (max(steps, 2) / fewest) ** share)) for share in (0, 0.5, 1)
        ]
    elif measure == "rate":
        rates = measured_rates(cells, steps)
        best = float(np.min(rates, where=(arrived | unfinished) & (rates < 1), initial=0.999))
        shares = grey = (rates - best) / (1 - best)
        ticks = [(share, best + share * (1 - best)) for share in (0, 0.5, 1)]
    flat = np.zeros(len(Verdict), np.uint32)
    for kind in (Verdict.DIVERGED, Verdict.CYCLING, Verdict.UNDEFINED):
        flat[kind] = 0xFF000000 | int(getattr(palette, kind.label)[1:], 16)
    full, pale = ramp(palette.arrived, shares), ramp(palette.unfinished, grey)
    if measure == "loss":  # which says most about the unfinished cells, so they get half its colour
        pale = 0xFF000000 | ((full >> 1 & 0x7F7F7F) + (pale >> 1 & 0x7F7F7F))
    words = np.where(arrived, full, np.where(unfinished, pale, flat[verdict]))
    return Colouring(words, ticks)


def _by_loss(losses: Array, counted: Array) -> tuple[Array, list[tuple[float, float]]]:
    """On a log scale above the lowest loss."""
    values = losses[counted & np.isfinite(losses)]
    values = np.sort(values[:: 1 + len(values) // 20_000])
    if not len(values):
        return np.ones(losses.shape), []
    lowest, span = values[0], values[len(values) * 98 // 100] - values[0]
    if not 0 < span < np.inf:
        return np.zeros(losses.shape), [(0, float(lowest))]
    unit = max(values[len(values) // 50] - lowest, 1e-12 * span, 1e-14 * abs(lowest))
    top = np.log1p(span / unit)
    ticks = [(share, float(lowest + unit * np.expm1(share * top))) for share in (0, 0.5, 1)]
    return np.log1p((losses - lowest).clip(0) / unit) / top, ticks
