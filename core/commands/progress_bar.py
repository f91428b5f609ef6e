"""The bar that a long command shows on standard error."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from tqdm import tqdm

from core.cancel import CancelToken


class _Bar(tqdm):  # type: ignore[type-arg]
    def refresh(self, *_: object, **__: object) -> None:
        """Without tqdm's lock, which Ctrl-C in mid-draw would leave held against the workers."""
        self.display()


@contextmanager
def progress(total: int, unit: str) -> Iterator[CancelToken]:
    """A bar that appears only once the job has proved long."""
    interval = 0.1 if sys.stderr.isatty() else 2
    lock = threading.Lock()
    with _Bar(
        total=total, unit=f" {unit}", unit_scale=True, delay=1, leave=False, mininterval=interval
    ) as bar:

        def advance(cells: int) -> None:
            with lock:
                bar.update(cells)

        yield CancelToken(advance)
