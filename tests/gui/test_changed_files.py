"""A file that another program changes while it is open, and names with a dot in them."""

import shutil

import pytest
from msgspec.structs import replace
from PySide6.QtWidgets import QFileDialog, QMessageBox

from core.scene.storage import open_document, save_document
from gui.dialogs.prompts import Button, ask
from gui.export.dialog import ExportDialog
from gui.state.scheduler import scheduler
from gui.state.task_slot import PATIENCE
from tests.gui.driver import answer_dialog, naming
from tests.support import ROOT


def choosing(text, then=lambda: None):
    def answer(box):
        then()
        next(b for b in box.buttons() if b.text().replace("&", "").startswith(text)).click()

    return answer


@pytest.fixture
def changed(app, tmp_path):
    """A scene with a seed of 5 in the window, and 77 steps on disk."""
    path = tmp_path / "mine.descent"
    save_document(app.scene, path)
    app.window.files.open_path(path)
    app.settle()
    app.type(app.window.sidebar.landscape.seed, "5")
    save_document(replace(open_document(path), steps=77), path)
    return path


def state(scene):
    return scene.seed, scene.steps


@pytest.mark.parametrize(
    ("answer", "on_disk", "in_window"),
    [
        ("Cancel", (0, 77), (5, 200)),
        ("Overwrite", (5, 200), (5, 200)),
        ("Reload", (0, 77), (0, 77)),
    ],
)
def test_saving_asks_first(answer, on_disk, in_window, changed, app):
    answer_dialog(QMessageBox, choosing(answer))
    app.press("Ctrl+S")
    assert (state(open_document(changed)), state(app.scene)) == (on_disk, in_window)


def test_a_copy_keeps_both_changes(changed, app):
    copy = changed.with_name("copy.descent")
    answer_dialog(
        QMessageBox, choosing("Save a copy", lambda: answer_dialog(QFileDialog, naming(copy)))
    )
    app.press("Ctrl+S")
    assert (state(open_document(changed)), state(open_document(copy))) == ((0, 77), (5, 200))


def test_its_own_saving_is_no_change(changed, app):
    answer_dialog(QMessageBox, choosing("Overwrite"))
    app.press("Ctrl+S")
    app.type(app.window.sidebar.landscape.seed, "6")
    assert app.window.files.save()
    app.qtbot.wait(400)
    assert (open_document(changed).seed, app.notice_buttons()) == (6, {})


def test_the_editor_offers_to_reload_a_lesson_each_time_and_keeps_its_place(app, tmp_path):
    path = shutil.copy(ROOT / "tests/cases/format-1-lesson.descent", tmp_path / "l.descent")
    app.window.files.open_path(path)
    app.settle()
    app.press("PgDown")
    app.press("Ctrl+M")
    for title in ("First", "Second"):
        save_document(replace(open_document(path), title={"en": title}), path)
        app.qtbot.waitUntil(lambda: "Reload it" in app.notice_buttons())
        app.click(app.notice_buttons()["Reload it"])
        lesson_state = app.session.lesson_state
        assert (lesson_state.lesson.title["en"], lesson_state.index, lesson_state.editing) == (
            title,
            1,
            True,
        )
        assert not app.notice_buttons()


def test_a_name_with_a_dot_gets_its_ending(app, tmp_path):
    answer_dialog(QFileDialog, naming(tmp_path / "week1.2"))
    app.press("Ctrl+Shift+S")

    def export(dialog):
        answer_dialog(QFileDialog, naming(tmp_path / "lr0.01"))
        dialog.go.click()

    answer_dialog(ExportDialog, export)
    app.window.exports.export()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["lr0.01.png", "week1.2.descent"]


def test_the_added_ending_replaces_no_file_unasked(app, tmp_path):
    (older := tmp_path / "week1.2.descent").write_text("older")

    def name(dialog):
        answer_dialog(QMessageBox, choosing("Cancel"))
        naming(tmp_path / "week1.2")(dialog)

    answer_dialog(QFileDialog, name)
    app.press("Ctrl+Shift+S")
    assert older.read_text() == "older"


def test_a_file_that_is_slow_to_read_waits_for_the_question_on_screen(app, tmp_path):
    def meanwhile():
        app.window.files.open_path(path)
        app.qtbot.waitUntil(lambda: scheduler().is_idle)
        seen.append(app.scene.steps)

    save_document(replace(app.scene, steps=77), path := tmp_path / "slow.descent")
    seen = []
    answer_dialog(QMessageBox, choosing("Yes", meanwhile))
    assert ask(app.window, "Keep this scene?", Button.Yes) == Button.Yes
    app.qtbot.waitUntil(lambda: app.scene.steps == 77)
    assert seen == [200]


def test_of_two_files_that_wait_for_a_question_only_the_later_one_opens(app, tmp_path):
    def meanwhile():
        for steps in (77, 88):
            save_document(replace(app.scene, steps=steps), path := tmp_path / f"{steps}.descent")
            app.window.files.open_path(path)
            app.qtbot.waitUntil(lambda: scheduler().is_idle)
            app.qtbot.wait(int(1000 * PATIENCE))

    opened = set()
    app.session.document.changed.connect(lambda: opened.add(app.scene.steps))
    answer_dialog(QMessageBox, choosing("Yes", meanwhile))
    ask(app.window, "Keep this scene?", Button.Yes)
    app.settle()
    assert opened == {88}
