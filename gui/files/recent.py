"""The scenes and lessons that were last opened or saved."""

from pathlib import Path

from gui.platform.settings import recall, remember

MOST = 10


def recent_files() -> list[Path]:
    return [Path(name) for name in recall("recent", list[str])[:MOST] if "\0" not in name]


def note_file(path: Path) -> None:
    paths = dict.fromkeys([path.absolute(), *recent_files()])
    remember("recent", [name for name in map(str, paths) if _is_text(name)][:MOST])


def forget_files() -> None:
    remember("recent", [])


def _is_text(name: str) -> bool:
    """A file's name may hold bytes that are no characters."""
    return name.encode(errors="replace").decode() == name
