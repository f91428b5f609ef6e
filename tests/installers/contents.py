"""What must hold of an unpacked package, whichever system it is for."""

import re

import lief

from installers.notices import components
from installers.targets import ROOT

MAGIC = (b"\x7fELF", b"MZ\x90\x00", b"MZx\x00", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")
# Libraries that come with their terms: those of the runtime's packages and of these wheels.
OWN_TERMS = re.compile(
    r"^(?!.*site-packages)|/(numpy|pillow|llvmlite)\.libs/|/PIL/|/llvmlite/|"
    r"(Qt|pyside|shiboken|msvcp|vcruntime)[^/]*$|/PySide6/(Qt/)?plugins/|(\.abi3\.so|\.pyd|-(gnu|darwin)\.so)$|/pip/",
    re.IGNORECASE,
)


def binaries(folder):
    for path in folder.rglob("*"):
        if path.is_file() and not path.is_symlink():
            with path.open("rb") as stream:
                if stream.read(4) in MAGIC:
                    yield path


def linked_names(path):
    binary = lief.parse(str(path))
    return [getattr(library, "name", library) for library in binary.libraries]


def check_contents(folder):
    notices = (folder / "NOTICES.txt").read_text(encoding="utf-8")
    sections = re.split(r"\n+={96}\n", notices)[1:]
    assert [title for title, text in zip(sections[::2], sections[1::2], strict=True) if len(text) < 12] == []  # fmt: skip
    for words in ("Written offer", "GNU GENERAL PUBLIC", "GNU LESSER GENERAL", "x264", "PYTHON SOFTWARE FOUNDATION", "LLVM", "SIL Open Font"):  # fmt: skip
        assert words in notices
    listed = [each.files for each in components() if each.name in sections]
    unaccounted = [
        path.name
        for path in binaries(folder)
        if not OWN_TERMS.search(path.as_posix())
        and not any(re.search(files, path.name) for files in listed)
    ]
    assert unaccounted == []

    sources = list(folder.rglob("*.py"))
    assert len(sources) > 100
    assert [path for path in sources if not (path.parent / f"__pycache__/{path.stem}.cpython-313.pyc").exists()] == []  # fmt: skip
    small = (path for path in folder.rglob("*") if path.is_file() and path.stat().st_size < 1e6)
    assert [path for path in small if str(ROOT / "build").encode() in path.read_bytes()] == []
