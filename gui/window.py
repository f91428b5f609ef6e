"""The main window: puts the parts together."""

from pathlib import Path

from msgspec.structs import replace
from PySide6.QtCore import QSettings, QSize, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication
from PySide6.QtWidgets import QApplication, QMainWindow, QWidget

from core.region import Region
from core.scene.defaults import home_of
from core.scene.model import Camera, Scene
from gui.files import Files
from gui.menus import build_menus
from gui.panels.sidebar import Sidebar
from gui.panels.status import Status
from gui.panels.transport import Transport
from gui.panels.view_area import GAP, ViewArea
from gui.state.session import Session
from gui.state.worker import Worker
from gui.tables import Tables
from gui.text import tr
from gui.theme import THEMES
from gui.views.surface.host import SurfaceHost
from gui.widgets.icons import IconButton
from gui.widgets.parts import column, row


class Window(QMainWindow):
    def __init__(self, scene: Scene, path: Path | None = None, engine: str = "auto") -> None:
        super().__init__()
        self.session = session = Session(scene, path, engine, self)
        self.theme_name = str(QSettings().value("theme", "system"))
        self._apply_theme()
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._apply_theme)
        self._homing = Worker(self)
        self.files = Files(session, self)
        self.sidebar, self.views = Sidebar(session), ViewArea(session)
        self.transport, self.status = Transport(session), Status(session.laboratory)
        content = QWidget()
        stage = column(self.views, column(self.transport, self.status, spacing=0), spacing=GAP)
        stage.setStretch(0, 1)
        content.setLayout(row(self.sidebar, stage, spacing=GAP, margins=(GAP, 2, GAP, 0)))
        content.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setCentralWidget(content)
        self.tables = Tables(session, self.files, self.status, self)
        self.sidebar.landscape.data.columns_wanted.connect(self.tables.choose_columns)
        self.setAcceptDrops(True)
        self.commands, menus = build_menus(self)
        self.status.engine.setMenu(menus[-1])
        self._add_corner()
        history = session.document.history
        for name, signal in (("undo", history.canUndoChanged), ("redo", history.canRedoChanged)):
            self.commands[name].setEnabled(False)
            signal.connect(self.commands[name].setEnabled)
        history.cleanChanged.connect(self._retitle)
        session.document.changed.connect(self._retitle)
        self._retitle()
        self.resize(self.screen().availableSize().boundedTo(QSize(1600, 960)))
        content.setFocus()

    def _add_corner(self) -> None:
        home = IconButton("home", tr("Reset zoom and camera"))
        home.clicked.connect(self.reset_view)
        self._corner = QWidget()
        self._corner.setLayout(
            row(*self.views.chips.values(), home, spacing=3, margins=(0, 3, GAP, 1))
        )
        self.menuBar().setNativeMenuBar(False)
        self.menuBar().setCornerWidget(self._corner)

    def _retitle(self) -> None:
        document = self.session.document
        name = tr("Descent Lab")
        self.setWindowTitle(f"{document.path.name}[*] – {name}" if document.path else name)
        if document.path:
            self.setWindowModified(not document.history.isClean())

    def choose_theme(self, name: str) -> None:
        self.theme_name = name
        QSettings().setValue("theme", name)
        self._apply_theme()

    def _apply_theme(self) -> None:
        dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
        theme = THEMES.get(self.theme_name, THEMES["dark" if dark else "light"])
        QApplication.setPalette(theme.palette())
        self.setPalette(theme.palette())
        self.setStyleSheet(theme.style_sheet())
        self.session.set_theme(theme)

    def focus_formula(self) -> None:
        field = self.sidebar.landscape.editor.field
        field.setFocus()
        field.selectAll()

    def reset_view(self) -> None:
        scene, document = self.session.scene, self.session.document

        def deliver(region: Region) -> None:
            if document.scene.loss == scene.loss:
                document.look(
                    region=region, camera=Camera(), map=replace(document.scene.view.map, window=())
                )

        self._homing.submit(lambda _: home_of(scene), deliver)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if event.mimeData().hasUrls() or event.mimeData().hasText():
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.tables.receive(event.mimeData())

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self.files.may_discard():
            event.ignore()
            return
        self.session.playback.set_playing(False)
        self.session.document.history.blockSignals(True)
        for worker in self.findChildren(Worker):
            worker.close()
        for host in self.findChildren(SurfaceHost):
            if host.view:
                host.view.release()
