"""Whatever goes wrong, an older file stays whole."""

import os
import shutil
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from core.errors import UserError
from core.scene import syntax
from core.scene.lesson import Lesson, Slide
from core.scene.storage import open_document, save_document
from tests.support import ROOT

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="uses POSIX limits and modes")
LESSON = ROOT / "tests/cases/format-1-lesson.descent"
NOBODY = 65534
WRITERS = [
    "save --loss line -o old.descent",
    "sweep --steps 5 --vary lr=0:1:3 -o old.npz",
    "sweep --steps 5 --vary lr=0:1:3 -o old.png",
    "cloud --steps 5 --particles 9 -o old.npz",
]


@contextmanager
def full_disk(folder):
    """Writes fail part-way, for root too."""
    import resource

    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, usual[1]))
    try:
        yield "File too large"
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)


@contextmanager
def with_mode(folder, mode):
    """Modes do not bind root, who steps down meanwhile."""
    user = os.geteuid()
    folder.chmod(mode)
    os.seteuid(user or NOBODY)
    try:
        yield "Permission denied"
    finally:
        os.seteuid(user)
        folder.chmod(0o755)


TROUBLES = {
    "full disk": full_disk,
    "read-only folder": lambda folder: with_mode(folder, 0o555),
    "closed folder": lambda folder: with_mode(folder, 0),
}


@pytest.fixture
def folder(cli, monkeypatch):
    """Unlike pytest's own, one that any user can reach."""
    with tempfile.TemporaryDirectory() as name:
        monkeypatch.chdir(name)
        for home in ("HOME", "XDG_DATA_HOME"):
            monkeypatch.setenv(home, f"{name}-home")
        yield Path(name)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("trouble", TROUBLES)
@pytest.mark.parametrize("line", WRITERS)
def test_a_command_that_cannot_write_leaves_the_old_files(line, trouble, cli, folder):
    assert cli(line)[0] == 0
    before = contents(folder)
    with TROUBLES[trouble](folder) as reason:
        status, _, message = cli(f"{line} --seed 1")
    assert (status, message.count("\n")) == (2, 1)
    assert message.startswith("descent-lab: cannot write old.") and reason in message
    assert contents(folder) == before


@pytest.mark.parametrize("trouble", TROUBLES)
def test_a_lesson_that_cannot_be_saved_leaves_the_old_one(trouble, folder):
    lesson = open_document(shutil.copy(LESSON, folder / "old"))
    with TROUBLES[trouble](folder) as reason, pytest.raises(UserError, match=reason):
        save_document(lesson, folder / "old")
    assert contents(folder) == {"old": LESSON.read_bytes()}


def test_a_disk_that_fills_only_when_flushed_is_noticed(folder, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    lesson = open_document(shutil.copy(LESSON, folder / "old"))
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(UserError, match="No space left"):
        save_document(lesson, folder / "old")
    assert contents(folder) == {"old": LESSON.read_bytes()}


def test_what_could_not_be_opened_again_is_not_saved(folder, monkeypatch):
    lesson = open_document(shutil.copy(LESSON, folder / "old"))
    with pytest.raises(UserError, match=r"slides\[0\].caption"):
        save_document(
            Lesson((Slide(lesson.slides[0].scene, caption={"en": "a" * 4001}),)), folder / "old"
        )
    monkeypatch.setattr(syntax, "LARGEST_SCENE_FILE", 10_000)
    with pytest.raises(UserError, match="larger than 10,000 bytes"):
        save_document(Lesson(lesson.slides * 20), folder / "old")
    assert contents(folder) == {"old": LESSON.read_bytes()}


@pytest.mark.parametrize(
    "line",
    [
        "save lesson.descent -o lesson.descent",
        "sweep lesson.descent --vary lr=0:1:3 -o ./lesson.descent",
        "cloud --data t.csv --particles 9 -o t.csv",
    ],
)
def test_an_output_never_replaces_an_input(line, cli, folder):
    shutil.copy(LESSON, "lesson.descent")
    Path("t.csv").write_text("x,y\n1,2\n3,5\n")
    before = contents(folder)
    assert "is an input" in cli(line)[2]
    assert contents(folder) == before


def test_save_may_update_a_scene(cli):
    assert cli("save -o a.descent")[0] == cli("save a.descent --steps 7 -o a.descent")[0] == 0
    assert open_document(Path("a.descent")).steps == 7


def test_a_name_too_long_for_the_disk_gets_a_message(cli):
    assert "too long" in cli(f"save -o {'n' * 300}")[2]
    assert [cli(f"{words} {'n' * 300}")[0] for words in ("run", "sweep --vary lr=0:1:2 -o")] == [
        2,
        2,
    ]
