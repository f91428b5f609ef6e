"""The menu bar's corner: a button for each view, and one that resets the zoom."""

from PySide6.QtCore import QEvent
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenuBar, QToolButton, QWidget

from gui.i18n.text import tooltip, tr
from gui.panels.view_area import GAP
from gui.views.catalogue import VIEWS
from gui.widgets.icons import IconButton
from gui.widgets.parts import row


class ViewButtons(QWidget):
    def __init__(self, view_buttons: dict[str, QToolButton], commands: dict[str, QAction]) -> None:
        super().__init__()
        for name, button in view_buttons.items():
            button.setToolTip(
                tooltip(tr(VIEWS[name].teaches), commands[name].shortcut().toString())
            )
        home = IconButton("home", tr("Reset zoom and camera"))
        home.clicked.connect(commands["reset"].trigger)
        self.setLayout(row(*view_buttons.values(), home, spacing=3, margins=(GAP, 3, GAP, 1)))

    def event(self, event: QEvent) -> bool:
        # A menu bar measures its corner only when it is set, and chips come and go.
        bar = self.parent() if event.type() == QEvent.Type.LayoutRequest else None
        if isinstance(bar, QMenuBar) and self.isVisible() and self.size() != self.sizeHint():
            bar.setCornerWidget(self)
        return super().event(event)
