"""Failures around a command end in one line, and no traceback."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from core.commands import run
from tests.support import ROOT

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="uses /dev/full and X11's variables")


def failure(*words, **options):
    command = [sys.executable, ROOT / "main.py", *words]
    done = subprocess.run(command, stderr=subprocess.PIPE, text=True, timeout=60, **options)
    assert done.returncode == 2
    (line,) = done.stderr.splitlines()
    return line


@on_linux
def test_a_full_disk_behind_the_output():
    with Path("/dev/full").open("w") as full:
        assert "No space left" in failure("list", "optimizers", stdout=full)


@on_linux
def test_a_start_from_the_desktop_without_a_display():
    screens = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    variables = {name: value for name, value in os.environ.items() if name not in screens}
    assert "no display" in failure("--from-desktop", env=variables)


def test_running_out_of_memory(cli, monkeypatch):
    monkeypatch.setattr(run, "main", lambda _: bytearray(1 << 62))
    assert cli("run") == (2, "", "descent-lab: there is not enough memory for this job\n")
