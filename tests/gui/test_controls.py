import threading

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QFileDialog,
    QMessageBox,
)

from core.analysis import outcome as outcomes
from core.scene.storage import open_document
from gui.widgets.scales import MomentumScale
from tests.gui.driver import answer_dialog, naming, pixels_of


def test_paths_follow_a_slider_during_the_drag_which_undoes_as_one(app):
    before, seen = app.scene, set()
    app.playback.seek(17)

    def look():
        app.settle()
        seen.add(app.outcome.scene.runs[2].settings["beta"])

    app.slide(app.cards[2].sliders["beta"], 0.99, look)
    after = app.scene
    assert len(seen) == 5
    assert after.runs[2].settings["beta"] == pytest.approx(0.99, abs=1e-3)
    assert app.playback.position == 17
    app.press("Ctrl+Z")
    assert app.scene == before
    app.press("Ctrl+Shift+Z")
    assert app.scene == after


def test_beta_reaches_the_blow_up(app):
    app.slide(app.cards[2].sliders["beta"], 1.1)
    assert app.cards[2].verdict.text().startswith("diverged at step")


def test_the_beta_scale_is_fine_near_one():
    scale = MomentumScale()
    assert scale.share(0.999) - scale.share(0.9) >= 0.39
    assert [scale.nudged(v, 1) for v in (0.5, 0.9, 0.99, 0.9999)] == [0.51, 0.901, 0.9901, 1]


@pytest.mark.parametrize(
    ("typed", "value"),
    [
        ("0.0123456789", 0.0123456789),
        ("1e6", 1e6),
        ("0", 0),
        ("1/9", 1 / 9),
        ("0,05", 0.05),
        ("٠٫٠٢", 0.02),
    ],
)
def test_exact_entry_is_not_limited_by_the_slider(typed, value, app):
    app.type(app.cards[0].sliders["lr"].field, typed)
    assert app.outcome.scene.runs[0].settings["lr"] == value


@pytest.mark.parametrize("typed", ["fast", "-1", "1,500"])
def test_a_bad_number_is_marked_and_changes_nothing(typed, app):
    before, field = app.scene, app.cards[0].sliders["lr"].field
    app.type(field, typed)
    assert field.property("mistaken")
    assert app.scene == before


def test_keys_nudge_and_the_lock_holds_the_ratio(app):
    card = app.cards[2]
    app.click(card.lock)
    card.sliders["beta"].track.setFocus()
    app.press("Right")
    app.press("PgUp")
    settings = app.scene.runs[2].settings
    assert settings["beta"] == 0.901
    assert settings["lr"] / (1 - 0.901) == pytest.approx(0.014 / 0.2)
    assert app.playback.position == 0


def test_runs_are_added_duplicated_hidden_and_removed(app):
    app.playback.seek(200)
    app.choose(app.window.sidebar.add_button.menu(), "Nesterov")
    app.click(app.cards[0].duplicate)
    assert [card.title.text() for card in app.cards] == [
        "GD 1",
        "GD 2",
        "SGD",
        "Momentum",
        "Nesterov",
    ]
    assert len({run.style for run in app.scene.runs}) == 5
    app.click(app.cards[2].eye)
    assert len(app.ink(app.plane, 1)) == 0
    for _ in range(5):
        app.click(app.cards[0].remove)
    assert app.outcome.paths == ()
    app.press("Ctrl+Z")
    assert [run.optimizer for run in app.scene.runs] == ["nesterov"]


def test_a_slow_edit_of_a_run_follows_it_when_another_is_removed(app):
    app.cards[2].duplicate.click()
    app.cards[0].remove.click()
    app.settle()
    assert [run.optimizer for run in app.scene.runs] == ["sgd", "momentum", "momentum"]


def test_rules_and_formulas_are_typeset(app):
    for widget in (app.editor.typeset, *(card.rule for card in app.cards)):
        assert (app.picture(widget).sum(-1) < 500).sum() > 60


def test_a_typed_loss_applies_and_a_mistake_keeps_the_last_good_one(app):
    app.type(app.editor.field, "(x - 40)^2 + a y^2")
    good = app.scene
    assert good.view.region[0][0] < 40 < good.view.region[0][1]
    assert app.cards[0].verdict.text().startswith("✓ converged")
    app.type(app.editor.field, "x^2 + sinn(y)")
    assert app.editor.message.text() == "Position 7: unknown function “sinn”: did you mean sin?"
    assert app.scene == good
    assert app.plane.landscape == good.landscape
    app.slide(app.window.sidebar.landscape.sliders["a"], 3)
    assert app.plane.landscape.constants == pytest.approx((3,), abs=0.1)


def test_a_pause_in_typing_applies_the_formula(app):
    app.press("Ctrl+L")
    QTest.keyClicks(app.editor.field, "x^4 + y^2")
    app.qtbot.waitUntil(lambda: app.scene.loss == "x^4 + y^2")


def test_transport(app):
    playback_bar, playback = app.window.playback_bar, app.playback
    app.click(playback_bar.play)
    app.qtbot.waitUntil(lambda: playback.position > 1)
    app.press("Space")
    assert not playback.playing
    app.click(playback_bar.scrubber, playback_bar.scrubber.point_at(0.5).toTuple())
    app.click(playback_bar.forward)
    app.press("Right")
    app.click(playback_bar.back)
    assert (playback.position, playback_bar.counter.text()) == (101, "step 101 of")
    app.choose(playback_bar.speed.menu(), "\u200e2×\u200e")
    playback.advance(0.7)
    assert playback.position == pytest.approx(121)
    for seconds in (100, 2, 0):
        playback.advance(seconds)
    assert playback.position == 0
    app.click(playback_bar.loop)
    playback.seek(199)
    app.click(playback_bar.play)
    app.qtbot.waitUntil(lambda: not playback.playing)
    assert playback.position == 200


def test_the_window_works_on_while_a_computation_is_stuck(app, monkeypatch):
    release, trace = threading.Event(), outcomes.judge_path
    monkeypatch.setattr(outcomes, "judge_path", lambda *args: release.wait(20) and trace(*args))
    track = app.cards[0].sliders["lr"].track
    for _ in range(5):
        QTest.keyClick(track, Qt.Key.Key_Left)
    app.playback.set_playing(True)
    app.qtbot.waitUntil(lambda: app.playback.position > 2)
    assert app.outcome.scene.runs != app.scene.runs
    release.set()
    app.settle()
    assert app.outcome.scene.runs == app.scene.runs


def test_the_menu_chooses_the_engine(app):
    status = app.window.status
    assert status.engine.text() == "Engine: native"
    app.choose(status.engine.menu(), "numpy")
    assert status.engine.text() == "Engine: numpy"
    app.choose(status.engine.menu(), "cupy")
    assert (
        app.outcome.engine == "cupy"
        if app.outcome
        else "cupy engine is not available" in status.trouble.text()
    )


def test_save_and_open(app, tmp_path):
    name_file = naming(tmp_path / "my.descent")
    app.slide(app.cards[0].sliders["lr"], 0.01)
    saved = app.scene
    answer_dialog(QFileDialog, name_file)
    app.press("Ctrl+S")
    assert open_document(tmp_path / "my.descent") == saved
    app.click(app.cards[0].remove)
    answer_dialog(QFileDialog, name_file)
    answer_dialog(QMessageBox, lambda box: box.button(QMessageBox.StandardButton.Discard).click())
    app.window.commands["open"].trigger()
    app.qtbot.waitUntil(lambda: app.scene == saved)


def test_a_bad_file_leaves_the_work_open(app, tmp_path):
    (tmp_path / "bad").write_text("format = 1\nloss = 3")
    before = app.scene
    app.window.files.open_path(tmp_path / "bad")
    app.settle()
    box = app.window.findChild(QMessageBox)
    assert "loss" in box.text()
    assert app.scene == before
    box.accept()


def test_panels_hide_and_enlarge_and_all_fits_720p(app):
    views = app.window.views
    assert app.window.size().toTuple() == (1280, 720)
    assert app.window.sidebar.verticalScrollBar().maximum() == 0
    app.click(views.panels["loss"].enlarge)
    assert views.panels["loss"].size() == views.size()
    app.click(views.panels["loss"].enlarge)
    app.click(views.panels["surface"].dismiss)
    assert views.panels["contour"].width() == views.width()
    app.click(views.view_buttons["surface"])
    assert pixels_of(app.surface.grabFramebuffer()).std() > 5


def test_the_dark_theme_reaches_every_view(app):
    app.window.commands["dark"].trigger()
    app.settle()
    for widget in (app.plane, app.view("surface"), app.view("loss"), app.window.sidebar):
        assert app.picture(widget).mean() < 80


def test_a_mistyped_command_opens_no_window(cli):
    status, _, err = cli("runn")
    assert status == 2
    assert "neither a scene file nor a command" in err
