"""Starts the application."""

import signal
import sys
from argparse import Namespace

from PySide6.QtCore import QSettings
from PySide6.QtGui import QSurfaceFormat
from PySide6.QtWidgets import QApplication

from core.commands.options import document_from
from core.engines.choice import require_engine
from core.lessons.model import Lesson
from gui.language import LANGUAGES, set_language, system_language
from gui.opengl import require_display, surface_format
from gui.theme import font
from gui.views.catalogue import require_view
from gui.window import Window


def configure(application: QApplication) -> None:
    application.setOrganizationName("Descent Lab")
    application.setApplicationName("Descent Lab")
    application.setStyle("Fusion")
    application.setFont(font())


def start_application() -> None:
    if sys.platform == "darwin":  # macOS takes a core profile only as the default
        QSurfaceFormat.setDefaultFormat(surface_format())
    if QApplication.instance() is None:
        configure(QApplication(sys.argv[:1]))


def main(options: Namespace) -> None:
    document = document_from(options)
    lesson, scene = (
        (document, document.slides[0].scene) if isinstance(document, Lesson) else (None, document)
    )
    if options.view:
        require_view(options.view, scene)
    if options.engine != "auto":
        require_engine(options.engine)
    require_display()
    start_application()
    saved = str(QSettings().value("language", ""))
    set_language(options.lang or (saved if saved in LANGUAGES else system_language()))
    window = Window(scene, None if lesson else options.scene, options.engine)
    window.show()
    window.session.playback.set_playing(True)
    if lesson:
        window.session.course.follow(lesson, options.lesson or "", options.scene)
    if options.view:
        window.session.document.look(enlarged=options.view)
    if options.present:
        window.presenter.toggle()
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Qt's event loop would never see Ctrl-C
    QApplication.exec()
