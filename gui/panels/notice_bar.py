"""A quiet line above the views for each standing notice."""

from PySide6.QtWidgets import QFrame, QWidget

from gui.i18n.text import tr
from gui.state.notices import Notice, Notices
from gui.widgets.parts import column, discard, label, row, text_button


def _line(notice: Notice) -> QFrame:
    line, words = QFrame(), label(notice.text(), wrap=True)
    line.setProperty("role", "notice")
    line.setLayout(layout := row(words, margins=(10, 4, 5, 4)))
    layout.setStretch(0, 1)
    for title, act in notice.buttons.items():
        button = text_button(tr(title), "action")
        button.clicked.connect(lambda _=False, act=act: act())
        layout.addWidget(button)
    return line


class NoticeBar(QWidget):
    def __init__(self, notices: Notices) -> None:
        super().__init__()
        self._notices = notices
        self._lines: list[QFrame] = []
        self.setLayout(column())
        notices.changed.connect(self.refresh)

    def refresh(self) -> None:
        for line in self._lines:
            discard(line)
        self._lines = list(map(_line, self._notices.standing.values()))
        for line in self._lines:
            self.layout().addWidget(line)  # type: ignore[union-attr]
        self.setVisible(bool(self._lines))
