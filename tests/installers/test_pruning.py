"""The source needs nothing that the packages leave out. These tests need no package."""

import ast
import re
import sys

import pytest
from PIL import Image

from installers.icons import write_icon
from installers.notices import LICENCES, components
from installers.pruning import QT_MODULES, UNUSED_LIBRARY_MODULES, UNUSED_STANDARD_MODULES
from tests.support import ROOT


def imported_names():
    sources = [path for part in ("core", "gui", "shaders") for path in (ROOT / part).rglob("*.py")]
    for path in [ROOT / "main.py", *sources]:
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_the_source_imports_nothing_that_is_pruned():
    names = set(imported_names())
    pruned = tuple(f"{name}." for name in (*UNUSED_STANDARD_MODULES, *UNUSED_LIBRARY_MODULES))
    assert [name for name in names if f"{name}.".startswith(pruned)] == []
    qt = {name.split(".")[1] for name in names if name.startswith("PySide6.Qt")}
    assert "QtCore" in qt and qt <= {f"Qt{module}" for module in QT_MODULES}


def test_every_imported_library_is_bundled():
    pins = (ROOT / "requirements/run.txt").read_text().replace("-", "_")
    bundled = {*re.findall(r"^\w+", pins, re.MULTILINE), "PIL", "PySide6"}
    ours = {"core", "gui", "shaders", "cupy"}  # the last is the add-on
    tops = {name.split(".")[0] for name in imported_names()}
    assert tops - sys.stdlib_module_names - bundled - ours == set()


def test_each_licence_text_is_cited_and_present():
    cited = {name for each in components() for name in each.texts}
    assert cited | {"preamble"} == {path.stem for path in LICENCES.glob("*.txt")}


@pytest.mark.parametrize(("ending", "largest"), [("png", 256), ("ico", 256), ("icns", 1024)])
def test_icons_keep_their_colours_and_corners(ending, largest, tmp_path):
    write_icon(tmp_path / f"icon.{ending}")
    with Image.open(tmp_path / f"icon.{ending}") as icon:
        picture = icon.convert("RGBA")
    assert picture.size == (largest, largest) and picture.getpixel((0, 0))[3] == 0
    assert picture.getpixel((169 * largest // 256, 160 * largest // 256)) == (255, 138, 43, 255)
