"""Starts the application."""

import signal
import sys
from argparse import Namespace

from PySide6.QtGui import QSurfaceFormat
from PySide6.QtWidgets import QApplication

from core.commands.options import scene_from
from core.engines.choice import require_engine
from core.scene.defaults import framed
from core.scene.edits import with_view
from gui.opengl import require_display, surface_format
from gui.theme import font
from gui.window import Window


def configure(application: QApplication) -> None:
    application.setOrganizationName("Descent Lab")
    application.setApplicationName("Descent Lab")
    application.setStyle("Fusion")
    application.setFont(font())


def main(options: Namespace) -> None:
    scene = framed(scene_from(options))
    if options.view:
        scene = with_view(scene, enlarged=options.view)
    if options.engine != "auto":
        require_engine(options.engine)
    require_display()
    if sys.platform == "darwin":  # macOS takes a core profile only as the default
        QSurfaceFormat.setDefaultFormat(surface_format())
    application = QApplication(sys.argv[:1])
    configure(application)
    window = Window(scene, options.scene, options.engine)
    window.show()
    window.session.playback.set_playing(True)
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Qt's event loop would never see Ctrl-C
    application.exec()
