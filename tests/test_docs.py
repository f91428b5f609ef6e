"""The manual's commands run, its sample files open, and its links lead somewhere."""

import re
import shlex
import subprocess
import sys

import pytest

from core.lessons.library import lesson_named
from core.scene.storage import open_document
from tests.support import ROOT

PAGES = [*sorted(ROOT.glob("README*.md")), *sorted((ROOT / "docs").glob("*.md"))]


def found(pattern):
    return [
        (page, match)
        for page in PAGES
        for match in re.findall(pattern, page.read_text(encoding="utf-8"), re.MULTILINE)
    ]


@pytest.mark.parametrize("line", [line for _, line in found(r"^descent-lab ([a-z].*)$")])
def test_command(line, tmp_path):
    words = shlex.split(line)
    if words[0] == "render":
        pytest.importorskip("PySide6")
    done = subprocess.run(
        [sys.executable, ROOT / "main.py", *words], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert (tmp_path / words[-1]).stat().st_size if "-o" in words else done.stdout


def test_sample_files(tmp_path):
    scene, lesson = tmp_path / "scene.descent", tmp_path / "lesson.descent"
    for path, (_, text) in zip((scene, lesson), found(r"```toml\n([^`]*)```"), strict=True):
        path.write_text(text, encoding="utf-8")
    assert open_document(scene).constants == {"a": 10}
    assert lesson_named(str(lesson)).slides[0].animation.to == 0.9


def test_links():
    links = found(r"\]\(([^)#:]+)(?:#[^)]*)?\)")
    assert links
    assert [link for page, link in links if not (page.parent / link).exists()] == []
