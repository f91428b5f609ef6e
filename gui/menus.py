"""The menus, as one table of actions."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QTimer
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu

from core.engines.choice import CHOICES
from core.lessons.library import NAMES, shipped
from core.lessons.model import in_language
from gui.language import LANGUAGES, language
from gui.text import tr
from gui.views.catalogue import VIEWS
from gui.widgets.chooser import Choice, fill_menu

if TYPE_CHECKING:
    from gui.window import Window

Key = QKeySequence.StandardKey


class Action(NamedTuple):
    name: str
    title: str
    run: Callable[[], object]
    keys: tuple[str | QKeySequence.StandardKey, ...] = ()
    checked: Callable[[], bool] | None = None


def _table(window: Window) -> dict[str, list[Action | None]]:
    session, files, course = window.session, window.files, window.session.course
    document, playback, laboratory = session.document, session.playback, session.laboratory
    engines = {
        "auto": tr("Automatic"),
        "numpy": tr("numpy: the reference"),
        "native": tr("native: machine code"),
        "cupy": tr("cupy: the GPU"),
    }
    themes = {
        "system": tr("System theme"),
        "light": tr("Light theme"),
        "dark": tr("Dark theme"),
        "projector": tr("Projector theme"),
    }

    def is_shown(name: str) -> bool:
        return window.views.chips[name].isChecked()

    def is_theme(name: str) -> bool:
        return window.theme_name == name

    def speak(name: str) -> None:
        QTimer.singleShot(
            0, window, lambda: window.choose_language(name)
        )  # once this menu has closed

    def is_language(name: str) -> bool:
        return language() == name

    def is_engine(name: str) -> bool:
        return laboratory.choice == name

    return {
        tr("&File"): [
            Action("open", tr("&Open…"), files.open, (Key.Open,)),
            Action("table", tr("Open a &table…"), window.tables.open, ("Ctrl+T",)),
            Action("save", tr("&Save"), files.save, (Key.Save,)),
            Action("save-as", tr("Save &as…"), files.save_as, ("Ctrl+Shift+S",)),
            None,
            Action(
                "export", tr("&Export a picture or a film…"), window.exports.export, ("Ctrl+E",)
            ),
            Action("csv", tr("Export the &paths as CSV…"), window.exports.export_paths),
            None,
            Action("quit", tr("&Quit"), window.close, ("Ctrl+Q",)),
        ],
        tr("&Edit"): [
            Action("undo", tr("&Undo"), document.history.undo, (Key.Undo,)),
            Action("redo", tr("&Redo"), document.history.redo, ("Ctrl+Shift+Z", "Ctrl+Y")),
            None,
            Action(
                "picture", tr("&Copy the picture"), window.exports.copy_picture, ("Ctrl+Shift+C",)
            ),
            Action("script", tr("Copy the run as P&yTorch"), window.exports.copy_script),
            Action("paste", tr("&Paste a table"), window.tables.paste, (Key.Paste,)),
            Action("race", tr("Tune &all runs"), window.sidebar.tuner.tune_all, ("Ctrl+R",)),
            Action("formula", tr("&Type a loss"), window.focus_formula, ("Ctrl+L",)),
            Action("gallery", tr("&Gallery…"), window.sidebar.landscape.open_gallery, ("Ctrl+G",)),
        ],
        tr("&View"): [
            *(
                Action(
                    name,
                    tr(kind.title),
                    partial(window.views.toggle, name),
                    (f"Ctrl+{number}",),
                    partial(is_shown, name),
                )
                for number, (name, kind) in enumerate(VIEWS.items(), 1)
            ),
            None,
            Action("reset", tr("&Reset zoom and camera"), window.reset_view, ("Ctrl+0",)),
            Action(
                "future",
                tr("Show the path &ahead"),
                lambda: document.look(future=not session.scene.view.future),
                ("F",),
                lambda: session.scene.view.future,
            ),
            Action(
                "ghost",
                tr("Keep a &ghost of the previous path"),
                lambda: session.set_ghosts(not session.ghosts),
                ("G",),
                lambda: session.ghosts,
            ),
            None,
            *(
                Action(name, title, partial(speak, name), (), partial(is_language, name))
                for name, title in LANGUAGES.items()
            ),
            None,
            *(
                Action(name, title, partial(window.choose_theme, name), (), partial(is_theme, name))
                for name, title in themes.items()
            ),
        ],
        tr("&Playback"): [
            Action(
                "play",
                tr("&Play or pause"),
                lambda: playback.set_playing(not playback.playing),
                ("Space",),
            ),
            Action("forward", tr("One step &on"), lambda: playback.step(1), ("Right",)),
            Action("back", tr("One step &back"), lambda: playback.step(-1), ("Left",)),
            Action(
                "steer",
                tr("S&teer from the playhead"),
                lambda: session.set_steering(not session.steering),
                ("S",),
                lambda: session.steering,
            ),
            Action("rewind", tr("To the &start"), lambda: playback.seek(0), ("Home",)),
            Action("end", tr("To the &end"), lambda: playback.step(playback.steps), ("End",)),
            Action(
                "loop",
                tr("&Loop"),
                lambda: playback.set_looping(not playback.looping),
                ("L",),
                lambda: playback.looping,
            ),
        ],
        tr("&Lessons"): [
            Action("present", tr("&Present"), window.presenter.toggle, ("F5",)),
            Action("next", tr("&Next slide"), lambda: course.turn(1), ("PgDown",)),
            Action("previous", tr("P&revious slide"), lambda: course.turn(-1), ("PgUp",)),
            Action(
                "author",
                tr("&Make or edit a lesson"),
                lambda: course.set_editing(True),
                ("Ctrl+M",),
            ),
            Action("leave", tr("Leave the lesson"), files.leave_lesson),
        ],
        tr("E&ngine"): [
            Action(
                name,
                engines[name],
                partial(laboratory.choose_engine, name),
                (),
                partial(is_engine, name),
            )
            for name in CHOICES
        ],
    }


def build_menus(window: Window) -> tuple[dict[str, QAction], list[QMenu]]:
    actions, menus = {}, []
    for title, rows in _table(window).items():
        menu = window.menuBar().addMenu(title)
        menus.append(menu)
        for entry in rows:
            if entry is None:
                menu.addSeparator()
                continue
            action = actions[entry.name] = menu.addAction(entry.title)
            action.setShortcuts([QKeySequence(key) for key in entry.keys])
            action.triggered.connect(partial(_run, entry))
            if entry.checked:
                action.setCheckable(True)
                menu.aboutToShow.connect(partial(_tick, action, entry.checked))
    menus[-2].aboutToShow.connect(
        partial(_list_lessons, menus[-2], len(menus[-2].actions()), window)
    )
    return actions, menus


def _list_lessons(menu: QMenu, fixed: int, window: Window) -> None:
    """When the menu opens: displays come and go, and the lessons need not be read before."""
    for action in menu.actions()[fixed:]:
        menu.removeAction(action)
    presenter, course = window.presenter, window.session.course
    displays = {
        "": tr("Another than this window's"),
        **{s.name(): s.name() for s in presenter.screens()},
    }
    choices = [
        Choice(title, name == presenter.chosen, partial(presenter.choose, name))
        for name, title in displays.items()
    ]
    fill_menu(menu.addMenu(tr("Display to present on")), choices)
    menu.addSeparator()
    titles = {
        name: f"{number}. {in_language(shipped(name).title, language())}"
        for number, name in enumerate(NAMES, 1)
    }
    fill_menu(
        menu,
        [
            Choice(title, name == course.name, partial(window.files.follow_lesson, name))
            for name, title in titles.items()
        ],
    )


def _run(entry: Action, *_: object) -> None:
    entry.run()


def _tick(action: QAction, checked: Callable[[], bool]) -> None:
    action.setChecked(checked())
