"""Turns an unexpected error, on any thread, into a notice with details to copy."""

import platform
import sys
import threading
import traceback
from contextlib import suppress
from functools import partial

from PySide6.QtCore import QObject, Qt, Signal, qVersion
from PySide6.QtGui import QGuiApplication

from core import VERSION
from core.errors import translatable
from gui.i18n.text import tr
from gui.state.notices import Buttons, Notice, Notices

MOST_REPORTS = 20


class UnexpectedErrors(QObject):
    _caught = Signal(object, str)

    def __init__(self, notices: Notices) -> None:
        super().__init__(notices)
        self._notices = notices
        self._reports: dict[object, str] = {}
        # Queued even on this thread: the error may have come in the middle of painting.
        self._caught.connect(self._report, Qt.ConnectionType.QueuedConnection)
        sys.excepthook = lambda kind, error, trace: self._catch(error)
        threading.excepthook = lambda failure: self._catch(failure.exc_value)
        sys.unraisablehook = lambda failure: self._catch(failure.exc_value)

    def _catch(self, error: BaseException | None) -> None:
        if error is None:
            return
        lines = traceback.walk_tb(error.__traceback__)
        place = type(error), *((frame.f_code, line) for frame, line in lines)
        if place not in self._reports:  # an error in painting comes again with every frame
            report = "".join(traceback.format_exception(error))
            print(report, file=sys.stderr)
            with suppress(RuntimeError):  # the window has gone
                self._caught.emit(place, report)

    def _report(self, place: object, report: str) -> None:
        if place in self._reports:
            return
        self._reports[place] = report
        text = translatable("Something went wrong inside Descent Lab. You can carry on, and save.")
        buttons: Buttons = {
            translatable("Copy the details"): self._copy,
            translatable("Dismiss"): partial(self._notices.withdraw, "fault"),
        }
        self._notices.post("fault", Notice(partial(tr, text), buttons))

    def _copy(self) -> None:
        versions = f"Descent Lab {VERSION}, Python {platform.python_version()}, Qt {qVersion()}"
        reports = list(self._reports.values())[-MOST_REPORTS:]
        QGuiApplication.clipboard().setText("\n".join([versions, platform.platform(), *reports]))
