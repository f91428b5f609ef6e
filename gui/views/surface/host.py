"""Holds the 3D view's window among the widgets, or says why there is none."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from core.errors import UserError
from gui.opengl import describe_opengl
from gui.state.session import Session
from gui.text import explain, tr
from gui.views.surface.view import SurfaceView
from gui.widgets.parts import column, label


class SurfaceHost(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.view: SurfaceView | None = None
        self.apology = label(role="note", wrap=True)
        self.apology.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.apology.setMargin(20)
        self.setLayout(layout := column(self.apology))
        self.setAccessibleName(tr("3D surface"))
        self.setMinimumSize(160, 110)
        try:
            describe_opengl()
        except UserError as error:
            self._apologise(error)
            return
        self.view = SurfaceView(session)
        self.view.failed.connect(self._apologise, Qt.ConnectionType.QueuedConnection)
        self._container = QWidget.createWindowContainer(self.view, self)
        self._container.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.apology.hide()
        layout.addWidget(self._container)

    def _apologise(self, error: UserError) -> None:
        if self.view:
            self._container.hide()
        self.apology.setText(
            tr("There is no 3D view. {reason}. Everything else works.", reason=explain(error))
        )
        self.apology.show()
