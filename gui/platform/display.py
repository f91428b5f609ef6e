"""Connects Qt to a display. Left to itself, Qt aborts the process when that fails."""

import os
import sys
from typing import TypeVar

from PySide6.QtCore import QtMsgType, qInstallMessageHandler
from PySide6.QtGui import QGuiApplication

from core.errors import UserError

A = TypeVar("A", bound=QGuiApplication)

_PLATFORMS = {"DISPLAY": "xcb", "WAYLAND_DISPLAY": "wayland"}


def _platforms() -> list[str]:
    """Qt's plug-ins for the displays that the environment names."""
    if chosen := os.environ.get("QT_QPA_PLATFORM"):
        return [chosen]
    return [plugin for variable, plugin in _PLATFORMS.items() if os.environ.get(variable)]


def has_display() -> bool:
    return sys.platform != "linux" or bool(_platforms())


def connect(kind: type[A], *, optional: bool = False) -> A:
    """Where a display is optional and none answers, the application draws off screen."""
    words, complaints = sys.argv[:1], []
    if sys.platform == "linux" and optional:
        words += ["-platform", ";".join([*_platforms(), "offscreen"])]
    elif not has_display():
        raise UserError("there is no display: neither DISPLAY nor WAYLAND_DISPLAY is set")

    def listen(level: QtMsgType, _: object, text: str) -> None:
        complaints.append(text.strip())
        if level == QtMsgType.QtFatalMsg:  # Qt aborts as soon as this returns
            print(f"descent-lab: the display cannot be opened: {complaints[0]}", file=sys.stderr)
            sys.stderr.flush()
            os._exit(2)

    previous = qInstallMessageHandler(listen)
    application = kind(words)
    qInstallMessageHandler(previous)
    if complaints and application.platformName() == "offscreen":
        os.environ.pop("DISPLAY", None)  # or OpenGL would be sought there
    return application
