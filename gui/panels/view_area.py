"""The views in two rows of panels, each of which can be hidden or can fill the area."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QSizePolicy, QSplitter, QWidget

from gui.state.session import Session
from gui.text import tr
from gui.views.catalogue import VIEWS
from gui.widgets.icons import IconButton
from gui.widgets.parts import column, label, row, text_button

GAP = 6


class Panel(QFrame):
    """Its view is built when it is first shown."""

    def __init__(self, session: Session, name: str) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self._session, self._kind = session, VIEWS[name]
        self.view: QWidget | None = None
        self.enlarge = IconButton("enlarge", "")
        self.dismiss = IconButton("close", tr("Hide this view"))
        hint = label(tr(self._kind.hint), "note")
        hint.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        head = row(
            label(tr(self._kind.title), "title"),
            hint,
            self.enlarge,
            self.dismiss,
            margins=(6, 0, 0, 0),
        )
        head.setStretch(1, 1)
        head.setSpacing(4)
        self._head = head
        self.tools: list[QWidget] = []
        self._column = column(head, spacing=0, margins=(4, 3, 4, 4))
        self.setLayout(self._column)

    def present(self, shown: bool, enlarged: bool) -> None:
        if shown and self.view is None:
            self.view = self._kind.build(self._session)
            self._column.addWidget(self.view, 1)
            self.tools = self._kind.tools(self._session)
            for tool in self.tools:
                self._head.insertWidget(self._head.count() - 2, tool)
        self.setVisible(shown)
        self.enlarge.show_icon(
            *(
                ("restore", tr("Show all views"))
                if enlarged
                else ("enlarge", tr("Enlarge this view"))
            )
        )


class ViewArea(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._shown: list[str] | None = None
        self.panels = {name: Panel(session, name) for name in VIEWS}
        self.chips = {
            name: text_button(tr(kind.title), "chip", checkable=True)
            for name, kind in VIEWS.items()
        }
        self._rows = [_splitter(Qt.Orientation.Horizontal) for _ in range(2)]
        self._stack = _splitter(Qt.Orientation.Vertical)
        for splitter in self._rows:
            self._stack.addWidget(splitter)
        for name, panel in self.panels.items():
            self._rows[VIEWS[name].row].addWidget(panel)
            panel.enlarge.clicked.connect(partial(self.toggle_enlarged, name))
            panel.dismiss.clicked.connect(partial(self.toggle, name))
            self.chips[name].clicked.connect(partial(self.toggle, name))
        self._empty = label(tr("Every view is hidden. Choose one above."), "note")
        self._empty.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setLayout(column(self._stack, self._empty, spacing=0))
        session.document.changed.connect(self._arrange)
        self._arrange()

    def toggle(self, name: str) -> None:
        panels = set(self._session.scene.view.panels)
        panels = panels - {name} if name in (self._shown or ()) else panels | {name}
        self._session.document.look(panels=tuple(n for n in VIEWS if n in panels), enlarged="")

    def toggle_enlarged(self, name: str) -> None:
        self._session.document.look(
            enlarged="" if self._session.scene.view.enlarged == name else name
        )

    def _arrange(self) -> None:
        scene = self._session.scene
        suited = [name for name, kind in VIEWS.items() if kind.suits(scene)]
        enlarged = scene.view.enlarged
        shown = (
            [enlarged]
            if enlarged in suited
            else [name for name in suited if name in scene.view.panels]
        )
        for name, panel in self.panels.items():
            panel.present(name in shown, name == enlarged)
            self.chips[name].setChecked(name in shown)
            self.chips[name].setHidden(name not in suited)
        if shown != self._shown:
            self._shown = shown
            for index, splitter in enumerate(self._rows):
                splitter.setHidden(all(VIEWS[name].row != index for name in shown))
                splitter.setSizes([10_000] * splitter.count())
            self._stack.setSizes([6400, 3600])
            self._stack.setHidden(not shown)
            self._empty.setHidden(bool(shown))


def _splitter(orientation: Qt.Orientation) -> QSplitter:
    return QSplitter(orientation, childrenCollapsible=False, handleWidth=GAP)
