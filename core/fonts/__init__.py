"""The bundled fonts, for the window and for pictures drawn without it.

Inter's character map has one addition: the marks of direction U+2066 to U+2069 use its glyph for
U+200B. Qt would otherwise take them, and a line's height with them, from some font of the system.
"""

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
