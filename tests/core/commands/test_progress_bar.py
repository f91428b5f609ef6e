import io
import sys
import threading
import time

import pytest

from core.commands.progress_bar import progress


class InterruptedOnce(io.StringIO):
    interrupted = False

    def isatty(self):
        return True

    def write(self, text):
        if "%" in text and not self.interrupted:
            self.interrupted = True
            raise KeyboardInterrupt
        return super().write(text)


def test_ctrl_c_while_the_bar_is_drawn_leaves_no_worker_stuck(monkeypatch):
    monkeypatch.setattr(sys, "stderr", InterruptedOnce())
    with progress(10, "cells") as control:
        time.sleep(1.1)  # until the bar appears
        with pytest.raises(KeyboardInterrupt):
            control.finished(1)
        worker = threading.Thread(target=control.finished, args=(1,), daemon=True)
        worker.start()
        worker.join(10)
        assert not worker.is_alive()
