"""Editing a rule, naming a run and giving it its own start, with the mouse and the keys."""

from functools import partial

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from core.analysis.surveyed_edits import with_option
from gui.state.drawn_runs import run_title


@pytest.fixture
def editor(app):
    app.more(2, "Edit this rule")
    return app.window.sidebar.rule_editor


def retype(app, text):
    field = app.window.sidebar.rule_editor.field
    field.selectAll()
    for index, line in enumerate(text.split("\n")):
        if index:
            QTest.keyClick(field, Qt.Key.Key_Return)
        QTest.keyClicks(field, line)
    app.settle()


def first_step(app):
    return np.diff(app.outcome.paths[2].weights[:2], axis=0)[0]


def test_opening_the_editor_changes_nothing(app, editor):
    assert editor.field.toPlainText() == "p = β p + g\nw = w − γ p"
    assert [row.latex for row in editor.typeset.rows] == [
        r"p \leftarrow β p + g",
        r"w \leftarrow w - γ p",
    ]
    assert editor.field.hasFocus()
    assert not app.session.document.history.canUndo()


def test_the_path_follows_the_text_and_a_new_name_gets_a_slider(app, editor):
    before, slope = app.scene, -np.diff(app.outcome.paths[0].weights[:2], axis=0)[0]  # GD's
    retype(app, "w = w - lr*c*sign(g)")
    lr = before.runs[2].settings["lr"]
    assert list(app.cards[2].sliders) == ["lr", "c"]
    assert app.cards[2].title.text() == "Momentum, edited"
    np.testing.assert_allclose(first_step(app), -lr * np.sign(slope))
    assert editor.field.hasFocus()
    app.type(app.cards[2].sliders["c"].field, "3")
    np.testing.assert_allclose(first_step(app), -3 * lr * np.sign(slope))
    retype(app, "p = beta*p + g\nw -= lr*p")
    assert app.scene.runs[2].settings == before.runs[2].settings
    assert app.cards[2].sliders["lr"].track.signs.unstable
    while app.session.document.history.canUndo():
        app.session.document.history.undo()
        app.settle()
    assert (app.scene, editor.field.toPlainText()) == (before, "p = β p + g\nw = w − γ p")


def test_a_mistake_is_marked_and_the_last_good_rule_stays(app, editor):
    retype(app, "w = w - lr*g")
    good, path = app.scene, app.outcome.paths[2]
    QTest.keyClicks(editor.field, "*(1 + ")
    app.settle()
    assert (
        editor.message.text()
        == "In the rule at line 1, position 18: an operand is missing at the end"
    )
    assert [mark.cursor.selectionStart() for mark in editor.field.extraSelections()] == [17]
    assert app.scene is good and app.outcome.paths[2] is path
    QTest.keyClicks(editor.field, "1)")
    app.settle()
    assert editor.message.isHidden()
    np.testing.assert_allclose(first_step(app), 2 * (path.weights[1] - path.weights[0]))


def test_a_name_that_a_weight_has_is_refused_in_the_editor(app, editor):
    before = app.scene
    editor.field.setPlainText("w = w - x*g")
    app.settle()
    assert "both a weight and a hyperparameter" in editor.message.text()
    assert (app.scene, editor.field.toPlainText()) == (before, "w = w - x*g")
    assert app.editor.message.isHidden()


def test_an_example_comes_with_its_values(app, editor):
    app.choose(editor.examples.menu(), "Short rules", "SAM")
    assert app.scene.runs[2].settings["rho"] == 0.05
    assert "∇f(w + ρ u)" in app.scene.runs[2].text


def test_the_editor_closes_with_escape_and_with_its_run(app, editor):
    QTest.keyClick(editor.field, Qt.Key.Key_Escape)
    assert app.window.sidebar.rule_editor is None
    app.more(0, "Edit this rule")
    app.click(app.cards[0].remove)
    assert app.window.sidebar.rule_editor is None


def test_a_run_is_named_and_its_name_stays_text(app):
    app.more(1, "Name this run")
    dialog = QApplication.activeModalWidget()
    dialog.setTextValue("  <b>mine</b> ")
    dialog.accept()
    app.settle()
    assert run_title(app.scene, app.scene.runs[1]) == app.cards[1].title.text() == "<b>mine</b>"
    assert app.plane.drawn_runs()[1].title == "<b>mine</b>"


def test_a_runs_own_start_is_dragged_and_typed(app):
    shared = app.scene.start
    app.more(2, "A start of its own")
    frame = app.plane.frame
    ends = (frame.to_pixels(np.array(at)) for at in (app.scene.runs[2].start, (0.5, -0.25)))
    app.drag(app.plane.viewport(), *ends)
    assert app.scene.start == shared
    np.testing.assert_allclose(app.outcome.paths[2].weights[0], (0.5, -0.25), atol=0.02)
    app.type(app.cards[2].start.fields[0], "1")
    assert [path.weights[0, 0] for path in app.outcome.paths] == [shared[0], shared[0], 1]


def test_a_new_slider_is_in_sight_below_the_editor(app, editor):
    bar = app.window.sidebar.verticalScrollBar()
    app.qtbot.waitUntil(lambda: bar.value() == bar.maximum() > 0)
    app.qtbot.wait(700)
    QTest.keyClicks(editor.field, "*c")
    app.settle()
    assert not app.cards[2].sliders["c"].visibleRegion().isEmpty()


def test_a_choice_made_for_the_old_rule_is_dropped(app, editor):
    old = app.scene.runs[2]
    retype(app, "w -= g/9")
    edited, change = app.scene, partial(with_option, key="weight_decay", wanted=True)
    app.session.document.edit_run_later(old, change, "too late")
    app.settle()
    assert app.scene is edited
