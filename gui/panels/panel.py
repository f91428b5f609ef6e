"""A view under its title and its tools."""

import shiboken6
from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QSizePolicy, QWidget

from gui.i18n.text import explain, tooltip, tr
from gui.state.session import Session
from gui.views.catalogue import VIEWS, ViewKind
from gui.views.plot import Plot
from gui.widgets.chooser import Chooser
from gui.widgets.icons import IconButton
from gui.widgets.parts import column, discard, label, row

SMALLEST_VIEW = 104, 70  # so that every view at once still fits a small screen


class Panel(QFrame):
    """Its view is built when it is first shown."""

    def __init__(self, session: Session, name: str, bare: bool) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.setProperty("mirrored", self.isRightToLeft())
        self._session, self._name = session, name
        self._bare, self._described = bare, ""
        self.view: QWidget | None = None
        self.tools: list[QWidget] = []
        self.title = label(tr(self.kind.title), "title")
        self.title.setMinimumWidth(30)
        self.enlarge = IconButton("enlarge", "")
        self.dismiss = IconButton("close", tr("Hide this view"))
        self._hint = hint = label(role="note")
        hint.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._head = row(
            self.title, hint, self.enlarge, self.dismiss, spacing=4, margins=(6, 0, 0, 0)
        )
        self._head.setStretch(1, 1)
        self._second_line = row(None, spacing=4, margins=(4, 0, 0, 0))
        self._is_wrapped = False
        self._column = column(self._head, self._second_line, spacing=0, margins=(4, 3, 4, 4))
        self.setLayout(self._column)
        for control in (hint, self.enlarge, self.dismiss):
            control.setHidden(bare)
        session.document.family_changing.connect(self._drop_view)
        self.absence = label(role="note", wrap=True)
        self.absence.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._column.addWidget(self.absence, 1)
        self.absence.hide()

    @property
    def kind(self) -> ViewKind:
        return VIEWS[self._name].for_family(self._session.scene.family)

    def _drop_view(self) -> None:
        """At once, since it could not read the next scene. The 3D view serves every family."""
        if self.view and self._name != "surface":
            for part in (self.view, *self.tools):
                discard(part)
                shiboken6.delete(part)
            self.view, self.tools = None, []

    def _explain_absence(self) -> None:
        """In the 3D view's place, since nothing can be written over its native window."""
        failure = self._session.planes.failure
        self.absence.setText(explain(failure) if failure else "")
        self.absence.setVisible(failure is not None)
        if self.view:
            self.view.setHidden(failure is not None)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_head()

    def _fit_head(self) -> None:
        """As the panel narrows, its hint goes, and then its tools take a line of their own."""
        parts = self.title, *self.tools, self.enlarge, self.dismiss
        spare = self.width() - 16 - sum(part.sizeHint().width() + 4 for part in parts)
        hint = tr(self.kind.hint)
        self._hint.setText(hint if self._hint.fontMetrics().horizontalAdvance(hint) < spare else "")
        if self._is_wrapped != (spare < 0):
            self._is_wrapped = spare < 0
            self._place_tools()

    def _place_tools(self) -> None:
        line, first = (self._second_line, 0) if self._is_wrapped else (self._head, 2)
        for index, tool in enumerate(self.tools, first):
            line.insertWidget(index, tool)

    def _build(self) -> None:
        self.view = view = self.kind.build(self._session)
        parts: list[QWidget] = [view, *view.findChildren(Plot)]
        for part in parts:
            part.setMinimumSize(*SMALLEST_VIEW)
        self._column.addWidget(view, 1)
        self.tools = [] if self._bare else self.kind.build_tools(self._session)
        self._place_tools()
        for chooser in self.findChildren(Chooser):
            chooser.retitled.connect(self._fit_head)
        if self._name == "surface" and not self._bare:
            self._session.planes.changed.connect(self._explain_absence)
            self._explain_absence()

    def present(self, shown: bool, enlarged: bool) -> None:
        if shown and self.view is None:
            self._build()
        self.setVisible(shown)
        if self._described is not (family := self._session.scene.family):
            self._described = family
            self.title.setToolTip("" if self._bare else tooltip(tr(self.kind.teaches)))
            self._fit_head()
        if enlarged:
            self.enlarge.show_icon("restore", tr("Show all views"))
        else:
            self.enlarge.show_icon("enlarge", tr("Enlarge this view"))
