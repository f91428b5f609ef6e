"""The tuned runs in a table, the fastest first."""

import math

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QWidget

from core.analysis.maps.tuning import SEEDS, Tuned
from core.analysis.paths import problem_of
from gui.i18n.text import number, tr
from gui.state.document import Document
from gui.state.drawn_runs import run_title
from gui.widgets.parts import column, label, text_table


class TuningDialog(QDialog):
    def __init__(self, document: Document, results: list[Tuned], parent: QWidget) -> None:
        super().__init__(parent)
        scene = document.scene
        self._document, self._problem = document, problem_of(scene)
        document.changed.connect(self._close_if_outdated)
        self.setWindowTitle(tr("A fair race"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        ranked = sorted(
            results,
            key=lambda result: (math.inf if result.steps is None else result.steps, result.loss),
        )
        rows = [
            [
                run_title(scene, run),
                ", ".join(
                    f"{run.rule.accepted[key].symbol} = {number(run.settings[key])}"
                    for key in run.rule.main_keys
                ),
                "–" if steps is None else str(steps),
                number(loss, 3) if math.isfinite(loss) else tr("diverged"),
            ]
            for run, loss, steps, _ in ranked
        ]
        self.table = text_table(
            [tr("Run"), tr("Best settings"), tr("Steps to converge"), tr("Final loss")], rows
        )
        self.table.setAccessibleName(self.windowTitle())
        method = tr(
            "Each run has its best settings for {steps} steps from this start. "
            "A noisy run's loss is the mean over {seeds} seeds.",
            steps=scene.steps,
            seeds=SEEDS,
        )
        self.setLayout(
            column(
                self.table, label(method, "note", wrap=True), spacing=8, margins=(14, 12, 14, 12)
            )
        )
        self.resize(580, 110 + 24 * min(len(rows), 14))

    def _close_if_outdated(self) -> None:
        if problem_of(self._document.scene) != self._problem:
            self.close()
