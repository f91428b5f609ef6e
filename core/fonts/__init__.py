"""The bundled fonts, for the window and for pictures drawn without it."""

from functools import cache
from importlib.resources import files

REGULAR = "Inter-Regular.otf"


@cache
def font_files() -> dict[str, bytes]:
    return {
        path.name: path.read_bytes()
        for path in files(__name__).iterdir()
        if path.name.endswith((".otf", ".ttf"))
    }
