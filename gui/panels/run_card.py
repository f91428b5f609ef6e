"""One run's card: its rule, its verdict and a slider for each hyperparameter."""

from functools import partial

from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainter, QPaintEvent, QPalette
from PySide6.QtWidgets import QFrame, QMenu, QWidget

from core.optimizers.rule import Hyperparameter
from core.scene import edits
from core.scene.model import Run
from core.verdict import Verdict
from gui.panels.verdict_words import verdict_in_words
from gui.state.session import Session
from gui.text import tr
from gui.views import marks
from gui.widgets.icons import IconButton
from gui.widgets.parts import column, label, row, styled
from gui.widgets.scales import LogScale, MomentumScale, Scale
from gui.widgets.typeset import Typeset
from gui.widgets.value_slider import ValueSlider


def card_key(run: Run) -> tuple[object, ...]:
    """Runs with the same key can share a card."""
    return run.style, run.optimizer, *run.settings


class _Swatch(QWidget):
    def __init__(self, session: Session, style: int) -> None:
        super().__init__()
        self._session, self._style = session, style
        self.setFixedSize(18, 18)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            marks.draw_marker(painter, QPointF(8, 9), self._style, self._session.theme)


class RunCard(QFrame):
    def __init__(self, session: Session, run: Run) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self._session, self._style = session, run.style
        self.title = label(role="title")
        self.verdict = label(role="note", wrap=True)
        self.rule = Typeset(14, QPalette.ColorRole.PlaceholderText)
        self.rule.show_latex(run.rule.latex)
        self.eye = IconButton("shown", "")
        self.lock = IconButton("unlocked", "", checkable=True)
        self.more = IconButton("more", tr("More settings"))
        self.duplicate = IconButton("duplicate", tr("Duplicate this run"))
        self.remove = IconButton("close", tr("Remove this run"))
        self.sliders = {key: self._slider(run.rule.accepted[key]) for key in run.settings}
        self._body = QWidget()
        self._body.setLayout(column(self.verdict, self.rule, *self.sliders.values(), spacing=1))
        buttons = self.lock, self.more, self.eye, self.duplicate, self.remove
        head = row(_Swatch(session, run.style), self.title, None, *buttons, spacing=1)
        self.setLayout(column(head, self._body, spacing=0, margins=(10, 4, 8, 6)))
        self.lock.setVisible("beta" in run.settings)
        self.more.setVisible(bool(run.rule.optional))
        self.eye.clicked.connect(self._toggle_hidden)
        self.lock.clicked.connect(self._toggle_lock)
        self.more.clicked.connect(self._offer_options)
        self.duplicate.clicked.connect(self._duplicate)
        self.remove.clicked.connect(self._remove)

    @property
    def index(self) -> int:
        return [run.style for run in self._session.scene.runs].index(self._style)

    @property
    def run(self) -> Run:
        return self._session.scene.runs[self.index]

    def _slider(self, setting: Hyperparameter) -> ValueSlider:
        return ValueSlider(
            setting.symbol, tr(setting.meaning), self._scale(setting), partial(self._set, setting)
        )

    def _scale(self, setting: Hyperparameter) -> Scale:
        if setting.scale == "momentum":
            return MomentumScale()
        outcome = self._session.outcome_on(self._session.scene.landscape)
        if setting.default is None and outcome:
            if setting.key == "noise":
                return LogScale.around(outcome.pace.noise, 3, 1)
            return LogScale.around(outcome.pace.step_size, 3, 2)
        return LogScale.around(setting.default or self.run.settings[setting.key] or 1, 3, 2)

    def refresh(self) -> None:
        run, session = self.run, self._session
        self.title.setText(marks.run_title(session.scene, run))
        self.eye.show_icon(
            *(("hidden", tr("Show this run")) if run.hidden else ("shown", tr("Hide this run")))
        )
        self.lock.setChecked(run.locked)
        self.lock.show_icon(
            "locked" if run.locked else "unlocked", tr("Hold γ/(1−β) while β moves")
        )
        self._body.setHidden(run.hidden)
        for key, slider in self.sliders.items():
            slider.track.colour = session.theme.run_colour(run.style)
            held = slider.track.isSliderDown()
            slider.show_value(
                run.settings[key], None if held else self._scale(run.rule.accepted[key])
            )
        self.refresh_verdict()

    def refresh_verdict(self) -> None:
        session = self._session
        outcome = session.outcome_on(session.scene.landscape)
        path = outcome.path_of(self._style) if outcome else None
        if path is None or not (
            session.scene.view.future or session.playback.position >= path.reached
        ):
            self.verdict.setText("…")
            styled(self.verdict, "role", "note")
            return
        self.verdict.setText(verdict_in_words(path))
        lost = path.verdict in (Verdict.DIVERGED, Verdict.UNDEFINED)
        styled(self.verdict, "role", "alarm" if lost else "note")

    def _set(self, setting: Hyperparameter, value: float, gesture: object) -> None:
        scene = edits.with_setting(self._session.scene, self.index, setting.key, value)
        self._session.document.edit(scene, tr("Change {symbol}", symbol=setting.symbol), gesture)

    def _toggle_hidden(self) -> None:
        scene = edits.with_run(self._session.scene, self.index, hidden=not self.run.hidden)
        self._session.document.edit(scene, tr("Show or hide a run"))

    def _toggle_lock(self) -> None:
        scene = edits.with_run(
            self._session.scene, self.index, locked=not self.run.locked, held=0.0
        )
        self._session.document.edit(scene, tr("Lock or unlock γ/(1−β)"))

    def _duplicate(self) -> None:
        self._session.document.edit_later(
            partial(edits.with_duplicate, index=self.index), tr("Duplicate a run")
        )

    def _remove(self) -> None:
        self._session.document.edit(
            edits.without_run(self._session.scene, self.index), tr("Remove a run")
        )

    def _offer_options(self) -> None:
        menu, run = QMenu(self), self.run
        for setting in run.rule.optional:
            action = menu.addAction(
                tr("{meaning} {symbol}", meaning=tr(setting.meaning), symbol=setting.symbol)
            )
            action.setCheckable(True)
            action.setChecked(setting.key in run.settings)
            action.toggled.connect(partial(self._set_option, setting.key))
        menu.aboutToHide.connect(menu.deleteLater)
        menu.popup(self.more.mapToGlobal(self.more.rect().bottomLeft()))

    def _set_option(self, key: str, wanted: bool) -> None:
        change = partial(edits.with_option, index=self.index, key=key, wanted=wanted)
        self._session.document.edit_later(change, tr("Change a run's settings"))
