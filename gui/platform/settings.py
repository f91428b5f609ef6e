"""What is remembered from one start to the next. A damaged value counts as none."""

import os
from collections.abc import Container
from pathlib import Path
from typing import TypeVar

import msgspec
from PySide6.QtCore import QSettings, QStandardPaths

T = TypeVar("T")

HOME = "DESCENT_LAB_HOME"  # names a folder that takes the place of the user's own


def own_folder() -> Path:
    usual = QStandardPaths.StandardLocation.AppLocalDataLocation
    return Path(os.environ.get(HOME) or QStandardPaths.writableLocation(usual))


def locate_settings() -> None:
    if home := os.environ.get(HOME):
        QSettings.setDefaultFormat(QSettings.Format.IniFormat)
        for kind in (QSettings.Format.IniFormat, QSettings.Format.NativeFormat):
            QSettings.setPath(kind, QSettings.Scope.UserScope, home)


def recall_text(key: str) -> str:
    try:
        return str(QSettings().value(key, ""))
    except (EOFError, RuntimeError):  # Qt read a value of a type that Python cannot hold
        return ""


def recall_choice(key: str, choices: Container[str]) -> str:
    return text if (text := recall_text(key)) in choices else ""


def recall(key: str, kind: type[T]) -> T:
    try:
        return msgspec.json.decode(recall_text(key), type=kind)
    except ValueError:
        return kind()


def remember(key: str, value: object) -> None:
    text = value if isinstance(value, str) else msgspec.json.encode(value).decode()
    QSettings().setValue(key, text)
