"""Notices when another program changes a file that this window has opened or saved."""

from pathlib import Path

from PySide6.QtCore import QFileSystemWatcher, QObject, QTimer, Signal

from core.system.files import digest_of

PAUSE = 200  # milliseconds, since an editor saves in several steps


class FileWatch(QObject):
    touched = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._digests: dict[Path, str] = {}
        self._watched: Path | None = None
        self._watcher = QFileSystemWatcher(self)
        self._pause = QTimer(self, singleShot=True, interval=PAUSE)
        self._watcher.fileChanged.connect(lambda _: self._pause.start())
        self._pause.timeout.connect(self._renew)
        self._pause.timeout.connect(self.touched)

    def note(self, path: Path, digest: str) -> None:
        """The content that the window's work is based on."""
        self._digests[path.resolve()] = digest
        self._watched = path
        self._renew()

    def known_digest(self, path: Path | None) -> str:
        return self._digests.get(path.resolve(), "") if path else ""

    def has_changed(self, path: Path) -> bool:
        """A file that is gone holds nothing that saving could lose."""
        return path.resolve() in self._digests and digest_of(path) not in (
            "",
            self.known_digest(path),
        )

    def _renew(self) -> None:
        """A file that is replaced, and not rewritten, is no longer watched."""
        if old := self._watcher.files():
            self._watcher.removePaths(old)
        if self._watched and self._watched.is_file():
            self._watcher.addPath(str(self._watched))
