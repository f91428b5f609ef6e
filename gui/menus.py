"""The menus, as one table of actions."""

from __future__ import annotations

import sys
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from PySide6.QtCore import QTimer
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu

from core.lessons.library import NAMES, shipped
from core.lessons.model import in_language
from gui.language import LANGUAGES, language
from gui.recent import forget_files, recent_files
from gui.text import tr
from gui.views.catalogue import VIEWS
from gui.widgets.chooser import Choice, empty_menu, fill_menu

if TYPE_CHECKING:
    from gui.window import Window

Key = QKeySequence.StandardKey


class Action(NamedTuple):
    name: str
    title: str
    run: Callable[[], object]
    keys: tuple[str | QKeySequence.StandardKey, ...] = ()
    checked: Callable[[], bool] | None = None


class Listing(NamedTuple):
    """A submenu that is filled each time it opens."""

    title: str
    choices: Callable[[], list[Choice]]


class Submenu(NamedTuple):
    title: str
    rows: list[Row]


Row: TypeAlias = Action | Listing | Submenu | None


def _table(window: Window) -> dict[str, list[Row]]:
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

    framing, presenter = window.framing, window.presenter

    def one_of(
        titles: dict[str, str], choose: Callable[[str], object], chosen: Callable[[], str]
    ) -> list[Row]:
        def is_chosen(name: str) -> bool:
            return chosen() == name

        return [
            Action(name, title, partial(choose, name), (), partial(is_chosen, name))
            for name, title in titles.items()
        ]

    def speak(name: str) -> None:
        """Once this menu has closed, since it is about to be rebuilt."""
        QTimer.singleShot(0, window, lambda: window.choose_language(name))

    # Start-up has no need of these dialogs' modules.
    def show_shortcuts() -> None:
        from gui.shortcut_sheet import ShortcutSheet

        ShortcutSheet(window.menus, window).open()

    def offer_gpu() -> None:
        from gui import gpu_offer

        gpu_offer.offer_gpu(window)

    def show_about() -> None:
        from gui import about

        about.show_about(window)

    def recent() -> list[Choice]:
        found = [
            Choice(f"{path.name}  –  {path.parent}", None, partial(files.open_path, path))
            for path in recent_files()
        ]
        return found and [*found, Choice(tr("Clear this list"), None, forget_files)]

    def displays() -> list[Choice]:
        titles = {"": tr("Another than this window's")}
        titles |= {screen.name(): screen.name() for screen in presenter.screens()}
        return [
            Choice(title, name == presenter.chosen, partial(presenter.choose, name))
            for name, title in titles.items()
        ]

    return {
        tr("&File"): [
            Action("new", tr("&New"), files.new, (Key.New,)),
            Action("open", tr("&Open…"), files.open, (Key.Open,)),
            Listing(tr("Open &recent"), recent),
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
                    window.views.chips[name].isChecked,
                )
                for number, (name, kind) in enumerate(VIEWS.items(), 1)
            ),
            None,
            Submenu(
                tr("&Zoom and camera"),
                [
                    Action("in", tr("Zoom &in"), partial(framing.zoom, 1), ("Ctrl++", "Ctrl+=")),
                    Action("out", tr("Zoom &out"), partial(framing.zoom, -1), ("Ctrl+-",)),
                    Action("left", tr("Turn &left"), partial(framing.turn, -1, 0), ("Ctrl+Left",)),
                    Action(
                        "right", tr("Turn &right"), partial(framing.turn, 1, 0), ("Ctrl+Right",)
                    ),
                    Action(
                        "up", tr("Look from &higher"), partial(framing.turn, 0, 1), ("Ctrl+Up",)
                    ),
                    Action(
                        "down", tr("Look from lo&wer"), partial(framing.turn, 0, -1), ("Ctrl+Down",)
                    ),
                ],
            ),
            Action("reset", tr("&Reset zoom and camera"), framing.reset, ("Ctrl+0",)),
            Action("layout", tr("Reset the &layout"), window.arrangement.reset),
            None,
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
            *one_of(LANGUAGES, speak, language),
            None,
            Submenu(tr("&Theme"), one_of(themes, window.choose_theme, lambda: window.theme_name)),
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
            Listing(tr("Display to present on"), displays),
            None,
        ],
        tr("E&ngine"): one_of(engines, laboratory.choose_engine, lambda: laboratory.choice),
        tr("&Help"): [
            Action("keys", tr("&Keyboard shortcuts"), show_shortcuts, ("F1", "Ctrl+/")),
            *([] if sys.platform == "darwin" else [Action("gpu", tr("Use the GPU…"), offer_gpu)]),
            Action("about", tr("About Descent Lab"), show_about),
        ],
    }


class Menus(NamedTuple):
    file: QMenu
    edit: QMenu
    view: QMenu
    playback: QMenu
    lessons: QMenu
    engine: QMenu
    help: QMenu


def build_menus(window: Window) -> tuple[dict[str, QAction], Menus]:
    actions: dict[str, QAction] = {}
    menus = Menus(
        *(
            _filled(window.menuBar().addMenu(title), rows, actions)
            for title, rows in _table(window).items()
        )
    )
    fixed = len(menus.lessons.actions())
    menus.lessons.aboutToShow.connect(partial(_list_lessons, menus.lessons, fixed, window))
    return actions, menus


def _filled(menu: QMenu, rows: list[Row], actions: dict[str, QAction]) -> QMenu:
    for entry in rows:
        if entry is None:
            menu.addSeparator()
        elif isinstance(entry, Submenu):
            _filled(menu.addMenu(entry.title), entry.rows, actions)
        elif isinstance(entry, Listing):
            menu.aboutToShow.connect(partial(_list, menu.addMenu(entry.title), entry))
        else:
            action = actions[entry.name] = menu.addAction(entry.title)
            action.setShortcuts([QKeySequence(key) for key in entry.keys])
            action.triggered.connect(partial(_run, entry))
            if entry.checked:
                action.setCheckable(True)
                menu.aboutToShow.connect(partial(_tick, action, entry.checked))
    return menu


def _list(menu: QMenu, listing: Listing) -> None:
    empty_menu(menu)
    fill_menu(menu, listing.choices())
    menu.setEnabled(not menu.isEmpty())


def _list_lessons(menu: QMenu, fixed: int, window: Window) -> None:
    """When the menu opens, so that the lessons need not be read at the start."""
    for action in menu.actions()[fixed:]:
        menu.removeAction(action)
        action.deleteLater()
    choices = [
        Choice(
            f"{number}. {in_language(shipped(name).title, language())}",
            name == window.session.course.name,
            partial(window.files.follow_lesson, name),
        )
        for number, name in enumerate(NAMES, 1)
    ]
    fill_menu(menu, choices)


def _run(entry: Action, *_: object) -> None:
    entry.run()


def _tick(action: QAction, checked: Callable[[], bool]) -> None:
    action.setChecked(checked())
