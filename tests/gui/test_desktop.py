"""The habits that people bring from other desktop programs."""

import gc
from collections import Counter

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAccessible, QFileOpenEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QApplication,
    QComboBox,
    QLabel,
    QLineEdit,
    QMenu,
    QPlainTextEdit,
    QSlider,
    QWidget,
    QWidgetItem,
)

from core.data.reader import read_table
from core.lessons.library import lesson_named
from core.optimizers import FAMILIES
from core.scene.edits import with_entry, with_schedule, with_view
from core.scene.gallery import GALLERY, OPENING, gallery_scene
from core.scene.model import View
from core.scene.storage import save_document
from gui.dialogs.table_columns import TableDialog
from gui.export.dialog import ExportDialog
from gui.files.recent import recent_files
from gui.panels.tips import tip_for
from gui.views.catalogue import VIEWS
from gui.widgets.chooser import Chooser
from gui.window.finder import FinderFiles
from tests.gui.driver import drop, turn_wheel

CONTROLS = QAbstractButton, QSlider, QLineEdit, QPlainTextEdit, QComboBox, QAbstractItemView
ROSENBROCK = gallery_scene(GALLERY["rosenbrock"])


def controls_of(window):
    return [
        widget
        for widget in window.findChildren(QWidget)
        if isinstance(widget, CONTROLS)
        and widget.isVisible()
        and widget.isEnabled()
        and not isinstance(widget.parent(), QAbstractItemView)  # a table's header
    ]


def spoken(widget):
    """What a screen reader calls it: its name, or else that of its label."""
    face = QAccessible.queryAccessibleInterface(widget)
    labels = [label for label in widget.window().findChildren(QLabel) if label.buddy() is widget]
    return labels[0].text() if labels else face.text(QAccessible.Text.Name)


def test_the_standard_keys_are_there_once_each_and_on_the_sheet(app):
    commands, key = app.window.commands, QKeySequence.StandardKey
    standard = {"new": key.New, "open": key.Open, "save": key.Save, "undo": key.Undo}
    standard |= {"redo": key.Redo, "paste": key.Paste, "in": key.ZoomIn, "out": key.ZoomOut}
    for name, keys in standard.items():
        assert {*commands[name].shortcuts()} & {*QKeySequence.keyBindings(keys)}
    used = Counter(keys.toString() for action in commands.values() for keys in action.shortcuts())
    assert max(used.values()) == 1
    app.press("F1")
    sheet = QApplication.activeModalWidget()
    listed = {label.text().strip("\u2066\u2069") for label in sheet.findChildren(QLabel)}
    firsts = {action.shortcut().toString() for action in commands.values()} - {""}
    assert firsts | {"Esc", "Blank the picture"} <= listed
    sheet.close()


@pytest.mark.parametrize("language", ["en", "ar"])
def test_every_menu_entry_has_a_letter_of_its_own(language, app):
    app.window.choose_language(language)
    bar = app.window.menuBar()
    for menu in (bar, *bar.findChildren(QMenu)):
        titles = [action.text() for action in menu.actions() if not action.isSeparator()]
        letters = {QKeySequence.mnemonic(title).toString() for title in titles} - {""}
        assert len(letters) == len(titles), titles


def test_tab_reaches_every_control_in_order_and_each_has_a_name_and_a_tip(launch):
    scene = with_schedule(gallery_scene(GALLERY["line"]), 0, "lr", "cosine")
    app = launch(with_view(scene, panels=("contour", "loss", "damping")), size=(1600, 900))
    app.press("Ctrl+M")
    app.click(app.window.editor.add)
    app.click(app.cards[0].duplicate)
    controls, reached = controls_of(app.window), []
    wrapped = sum(type(each) is QWidgetItem for each in gc.get_objects())
    app.window.sidebar.landscape.gallery_button.setFocus()
    for _ in controls:
        reached.append(QApplication.focusWidget())
        QTest.keyClick(app.window.windowHandle(), Qt.Key.Key_Tab)
    assert set(reached) == set(controls)
    # A wrapper of a layout's item outlives it, and crashes whatever next has its address.
    assert sum(type(each) is QWidgetItem for each in gc.get_objects()) <= wrapped
    places = [reached.index(card.remove) for card in app.cards]
    assert places == sorted(places)
    assert max(places) < reached.index(app.window.playback_bar.play)

    dialogs = [
        ExportDialog(app.session, app.window),
        TableDialog(app.session, read_table("x,y\n1,2\n3,5", "table"), app.window),
    ]
    for dialog in dialogs:
        dialog.show()
    assert [widget for widget in controls_of(app.window) if not spoken(widget)] == []
    for dialog in dialogs:
        dialog.close()
    beside = app.window.editor, app.window.playback_bar.scrubber
    untaught = [
        spoken(widget)
        for widget in controls
        if not (widget.toolTip() or widget.parent().toolTip() or widget in beside)
        and not app.window.editor.isAncestorOf(widget)
    ]
    assert untaught == []
    keys = {key for family in FAMILIES.values() for rule in family for key in rule.accepted}
    assert [key for key in keys if not tip_for(key)] == []


def test_the_keyboard_alone_presses_buttons_chooses_a_landscape_and_turns_the_views(app):
    app.cards[0].more.setFocus()
    app.press("Tab")
    app.press("Space")
    assert (app.scene.runs[0].hidden, app.playback.playing) == (True, False)
    app.press("Return")
    assert not app.scene.runs[0].hidden

    app.press("Ctrl+G")  # it opens on the present landscape, third in the first row
    for key in (Qt.Key.Key_Down, Qt.Key.Key_Left, Qt.Key.Key_Left, Qt.Key.Key_Return):
        QTest.keyClick(QApplication.activePopupWidget().focusWidget(), key)
    assert app.scene.loss == ROSENBROCK.loss

    app.press("Ctrl+L")
    app.press("Esc")
    for keys in ("Ctrl+Right", "Ctrl+Up", "Ctrl+="):
        app.press(keys)
    view, (low, high) = app.scene.view, ROSENBROCK.view.region[0]
    assert (view.camera.azimuth, view.camera.elevation) == (-58, 48)
    assert view.region[0][1] - view.region[0][0] == pytest.approx((high - low) / 1.5)
    app.press("Space")
    assert app.playback.playing


def test_the_wheel_scrolls_the_sidebar_and_changes_no_value(launch):
    app = launch(size=(960, 500))
    before, bar = app.scene, app.window.sidebar.verticalScrollBar()
    for control in controls_of(app.window.sidebar):
        control.setFocus()
        bar.setValue(bar.maximum() // 2)
        middle = control.mapTo(app.window, control.rect().center())
        if app.window.childAt(middle) is control:
            QTest.wheelEvent(app.window.windowHandle(), middle, QPoint(0, -120))
            assert bar.value() > bar.maximum() // 2
        turn_wheel(control, (3, 3), 120)
    assert app.scene == before


def test_files_come_by_drop_from_the_finder_and_from_the_recent_list(app, tmp_path):
    first, second = tmp_path / "R&D [*].DESCENT", tmp_path / "second.descent"
    save_document(ROSENBROCK, first)
    save_document(gallery_scene(GALLERY["parabola"]), second)
    drop(app.editor.field, first)
    app.settle()
    assert app.scene == ROSENBROCK
    assert app.window.windowHandle().title().startswith("R&D [*].DESCENT")
    FinderFiles(app.window).eventFilter(QApplication.instance(), QFileOpenEvent(str(second)))
    app.settle()
    assert recent_files() == [second, first]
    app.choose(app.window.menus.file, "Open recent", "RD [*]")
    assert (app.scene, recent_files()) == (ROSENBROCK, [first, second])
    app.choose(app.window.menus.file, "Open recent", "Clear")
    app.press("Ctrl+N")
    assert (app.scene.loss, app.session.document.path, recent_files()) == (
        OPENING.formula,
        None,
        [],
    )


def test_the_layout_is_remembered_and_can_be_reset(launch):
    app = launch(size=(1111, 666))
    app.press("Ctrl+6")
    top = app.window.views.panels["contour"].parent()
    handle = top.handle(1)
    QTest.mousePress(handle, Qt.MouseButton.LeftButton, pos=QPoint(2, 9))
    QTest.mouseMove(handle, QPoint(120, 9))
    QTest.mouseRelease(handle, Qt.MouseButton.LeftButton, pos=QPoint(2, 9))
    widths = top.sizes()
    assert widths[0] > widths[1] + 100
    app.window.saved_layout.save()

    again = launch()
    again.window.saved_layout.restore(panels=True)
    again.settle()
    top = again.window.views.panels["contour"].parent()
    assert again.window.size().toTuple() == (1111, 666)
    assert "damping" in again.scene.view.panels
    assert top.sizes() == pytest.approx(widths, abs=2)
    again.choose(again.window.menus.view, "Reset the layout")
    assert (again.scene.view.panels, again.window.width()) == (View().panels, 1600)
    assert top.sizes()[0] == pytest.approx(top.sizes()[1], abs=2)


@pytest.mark.parametrize("language", ["en", "ar"])
def test_it_fits_1080p_at_twice_the_scale_and_cuts_no_words_short(language, launch):
    size = 960, 490  # less a title bar and a task bar
    panels = ("contour", "surface", "loss", "map", "damping")
    app = launch(with_view(gallery_scene(OPENING), panels=panels), size=size)
    app.window.choose_language(language)
    app.settle()
    app.session.document.edit(with_entry(app.scene, GALLERY["line"]), "with a chip more")
    app.settle()
    buttons = [*app.window.findChildren(Chooser), *app.window.views.view_buttons.values()]
    assert [b.text() for b in buttons if b.isVisible() and b.width() < b.sizeHint().width()] == []
    assert app.window.size().toTuple() == size
    app.session.lesson_state.follow(lesson_named("momentum"), "momentum")
    app.session.lesson_state.set_editing(True)
    app.settle()
    assert app.window.size().toTuple() == size


def test_a_view_that_does_not_suit_the_scene_says_what_it_needs(app):
    before = app.scene
    app.press("Ctrl+4")
    assert (app.window.status.currentMessage(), app.scene) == (VIEWS["fit"].needs, before)
