"""The icon, in each system's format."""

from pathlib import Path

from PIL import Image, ImageQt

from gui.style.icon import icon_image

_SIDES = {".png": (256,), ".ico": (256, 64, 48, 32, 24, 16), ".icns": (1024, 512, 256, 128, 64, 32)}


def write_icon(path: Path) -> None:
    """Each size is drawn from the SVG, which is sharper than scaling."""
    pictures: list[Image.Image] = [
        ImageQt.fromqimage(icon_image(side)) for side in _SIDES[path.suffix]
    ]
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix == ".png":
        pictures[0].save(path)
    else:
        pictures[0].save(path, append_images=pictures[1:], sizes=[each.size for each in pictures])


def write_banner(path: Path) -> None:
    """The side of the Windows installer's first and last pages, at twice its usual size."""
    banner, picture = Image.new("RGB", (328, 628), "#d5e0e7"), ImageQt.fromqimage(icon_image(240))
    banner.paste(picture, (44, 64), picture)
    banner.save(path)
