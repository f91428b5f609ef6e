"""Starts the application."""

import gc
import signal
import sys
from argparse import Namespace
from pathlib import Path

from PySide6.QtCore import QCoreApplication
from PySide6.QtGui import QSurfaceFormat
from PySide6.QtWidgets import QApplication

from core.engines.catalogue import AUTO
from core.engines.choice import require_engine
from core.lessons.library import NAMES
from core.scene.lesson import Lesson
from core.scene.model import Scene
from core.system.files import digest_of
from gui.i18n.language import LANGUAGES, set_language, system_language
from gui.platform.display import connect
from gui.platform.garbage import collect_between_events
from gui.platform.heap import keep_heaps_small
from gui.platform.opengl import surface_format
from gui.platform.settings import locate_settings, recall_choice
from gui.style.icon import DESKTOP_NAME, application_icon
from gui.style.theme import font
from gui.views.catalogue import require_view
from gui.window.finder import FinderFiles
from gui.window.main_window import Window
from gui.window.recovery import Recovery
from gui.window.unexpected_errors import UnexpectedErrors


def configure(application: QApplication) -> None:
    application.setOrganizationName("Descent Lab")
    application.setApplicationName("Descent Lab")
    application.setStyle("Fusion")
    application.setFont(font())
    application.setDesktopFileName(DESKTOP_NAME)
    application.setWindowIcon(application_icon())
    locate_settings()
    collect_between_events()
    keep_heaps_small(application)
    sys.setswitchinterval(0.001)  # the longest that a task keeps the interface waiting


def start_application(*, display_optional: bool = False) -> QCoreApplication:
    if sys.platform == "darwin":  # macOS takes a core profile only as the default
        QSurfaceFormat.setDefaultFormat(surface_format())
    if (application := QApplication.instance()) is None:
        configure(application := connect(QApplication, optional=display_optional))
    return application


def make_lasting(window: Window) -> None:
    """From now on its layout outlives a close, and its work a kill."""
    window.closed.connect(window.saved_layout.save)
    Recovery(window)


def open_window(options: Namespace, scene: Scene, lesson: Lesson | None) -> None:
    if options.view:
        require_view(options.view, scene)
    if options.engine != AUTO:
        require_engine(options.engine)
    application = start_application()
    set_language(options.lang or recall_choice("language", LANGUAGES) or system_language())
    name = options.lesson if options.lesson in NAMES else ""
    path = Path(options.lesson) if options.lesson and not name else options.scene
    gc.freeze()  # the modules stay for good, and searching them would stall a frame now and then
    window = Window(scene, None if lesson else path, options.engine)
    UnexpectedErrors(window.notices)
    window.saved_layout.restore(panels=not (lesson or path))
    window.show()
    window.session.playback.set_playing(True)
    if lesson:
        window.session.lesson_state.follow(lesson, name, path)
    if path:
        window.files.note_opened(path, digest_of(path))
    if options.view:
        window.session.document.look(enlarged=options.view)
    if options.present:
        window.presenter.toggle()
    make_lasting(window)
    if sys.platform == "darwin":  # elsewhere, a filter on every event would only cost frames
        application.installEventFilter(FinderFiles(window))
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Qt's event loop would never see Ctrl-C
    application.exec()
