"""Colours and type. The landscape is quiet, and the runs are the only strong colours."""

from dataclasses import asdict, dataclass
from functools import cache
from importlib.resources import files
from string import Template

import numpy as np
from PySide6.QtGui import QColor, QFont, QFontDatabase, QPalette

from core.engines.job import Array


@dataclass(frozen=True)
class Theme:
    window: str
    paper: str
    border: str
    hover: str
    ink: str
    muted: str
    accent: str
    alarm: str
    contour: str
    low: str  # the landscape's colour map, from its lowest loss to its highest
    middle: str
    high: str
    runs: tuple[str, ...]  # Okabe and Ito's palette, less what does not show on this paper

    def run_colour(self, style: int) -> QColor:
        return QColor(self.runs[style % len(self.runs)])

    def colour_map(self) -> Array:
        """256 opaque colours, as QImage's ARGB32 words."""
        stops = np.array([QColor(name).getRgb() for name in (self.low, self.middle, self.high)])
        shares = np.linspace(0, 2, 256)
        red, green, blue = (
            np.interp(shares, range(3), c).round().astype(np.uint32) for c in stops.T[:3]
        )
        return np.asarray(0xFF000000 | red << 16 | green << 8 | blue)

    def palette(self) -> QPalette:
        palette = QPalette(QColor(self.paper), QColor(self.window))
        role = QPalette.ColorRole
        for colour, roles in (
            (self.ink, (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)),
            (self.paper, (role.Base, role.HighlightedText, role.ToolTipBase)),
            (self.window, (role.AlternateBase,)),
            (self.accent, (role.Highlight,)),
            (self.muted, (role.PlaceholderText,)),
        ):
            for each in roles:
                palette.setColor(each, QColor(colour))
        return palette

    def style_sheet(self) -> str:
        sheet = (files("gui") / "style.qss").read_text(encoding="utf-8")
        return Template(sheet).substitute(asdict(self))


LIGHT = Theme(
    window="#f3f4f6",
    paper="#ffffff",
    border="#e1e4e9",
    hover="#e9ecf0",
    ink="#20262e",
    muted="#626c7a",
    accent="#33475f",
    alarm="#b3261e",
    contour="#5d7488",
    low="#a7bccb",
    middle="#d5e0e7",
    high="#f9fafa",
    runs=("#d55e00", "#009e73", "#0072b2", "#cc79a7", "#e69f00", "#56b4e9", "#000000"),
)
DARK = Theme(
    window="#121519",
    paper="#1b1f25",
    border="#2c323b",
    hover="#2a3039",
    ink="#e3e7ec",
    muted="#97a1ae",
    accent="#b4c6dc",
    alarm="#ff8a80",
    contour="#9db2c5",
    low="#171f2a",
    middle="#2b3744",
    high="#465361",
    runs=("#f0751a", "#10b98a", "#56b4e9", "#cc79a7", "#e69f00", "#f0e442", "#ffffff"),
)
THEMES = {"light": LIGHT, "dark": DARK}


def faded(colour: QColor | str, opacity: float) -> QColor:
    result = QColor(colour)
    result.setAlphaF(opacity)
    return result


@cache
def _family() -> str:
    for path in (files("gui") / "fonts").iterdir():
        if path.name.endswith((".otf", ".ttf")):
            QFontDatabase.addApplicationFontFromData(path.read_bytes())
    return "Inter"


def font(pixels: int = 13, *, strong: bool = False) -> QFont:
    result = QFont(_family())
    result.setPixelSize(pixels)
    result.setWeight(QFont.Weight.DemiBold if strong else QFont.Weight.Normal)
    result.setHintingPreference(QFont.HintingPreference.PreferVerticalHinting)
    result.setStyleStrategy(QFont.StyleStrategy.NoSubpixelAntialias)
    return result
