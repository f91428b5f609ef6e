"""Awkward landscapes are drawn: ground, a path or its start, and no error on the way."""

import numpy as np
import pytest
from PIL import Image

ORANGE = (0xD5, 0x5E, 0)


def render(cli, qtlog, options):
    assert cli(f"render {options} --steps 30 --size 400x280 -o a.png") == (0, "", "")
    assert qtlog.records == []
    return np.array(Image.open("a.png").convert("RGB"), int)[30:-30, 50:-10]


def ground(pixels):
    """The share in the landscape's tints of blue."""
    return (pixels[..., 2] - pixels[..., 0] > 3).mean()


@pytest.mark.parametrize("loss", ["1e300x^2", "1e-300x^2", "(x - 1e15)^2"])
def test_a_parabola_looks_the_same_at_any_scale(loss, cli, qtlog):
    found, plain = (
        render(cli, qtlog, f"--loss '{text}' --optimizer gd --view contour")
        for text in (loss, "x^2")
    )
    assert ground(found) == pytest.approx(ground(plain), rel=0.25)
    assert (abs(found - ORANGE).sum(-1) < 60).sum() > 50


@pytest.mark.parametrize(
    ("options", "view"),
    [
        ("--loss 1/x", "contour"),
        ("--loss 'log(x)'", "contour"),
        ("--loss 0x", "contour"),
        ("--loss 1e307x^2 --start 1e5", "contour"),
        ("--loss x --start -1.7e308", "contour"),
        ("--loss '1/(x y)'", "contour"),
        ("--loss 'sqrt(1 - x^2 - y^2)'", "surface"),
        ("--loss '1e300(x^2 + y^2)' --optimizer gd:lr=1e6", "surface"),
        ("--loss ackley --start 0,0", "contour"),
    ],
)
def test_the_ground_is_drawn(options, view, cli, qtlog):
    assert ground(render(cli, qtlog, f"{options} --view {view}")) > 0.05


@pytest.mark.parametrize(
    "options",
    [
        "--loss 'sqrt(-1 - x^2)'",
        "--loss x --start -1.7e308",
        "--loss 1e-300x^2 --optimizer gd:lr=0",
    ],
)
def test_every_panel_copes(options, cli, qtlog):
    for view in ("loss", "damping", "cloud"):
        assert render(cli, qtlog, f"{options} --view {view}").std() > 0
