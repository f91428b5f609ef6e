import gc
import os
import shlex
import shutil
import subprocess

import pytest

from core.engines.catalogue import AUTO
from core.engines.choice import Engines
from main import main


def pytest_addoption(parser):
    group = parser.getgroup("the monkey (tests/gui/test_monkey.py)")
    group.addoption("--seed", type=int, default=0)
    group.addoption("--actions", type=int, default=300)
    group.addoption("--minutes", type=float, default=0, help="run this long, whatever --actions")


@pytest.fixture(scope="session", autouse=True)
def own_settings(tmp_path_factory):
    """Neither the tests nor the processes that they start see the user's settings or work."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DESCENT_LAB_HOME", str(tmp_path_factory.mktemp("home")))
        yield


@pytest.fixture(scope="session", autouse=True)
def own_screen():
    """Tests that run side by side would cover each other's windows and take their focus."""
    if "PYTEST_XDIST_WORKER" not in os.environ or not shutil.which("Xvfb"):
        yield
        return
    command = shlex.split("Xvfb -displayfd 1 -screen 0 1920x1080x24 -noreset -nolisten tcp")
    with (
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server,
        pytest.MonkeyPatch.context() as patch,
    ):
        patch.setenv("DISPLAY", f":{int(server.stdout.readline())}")
        yield
        server.terminate()


@pytest.fixture(autouse=True)
def as_in_a_new_process():
    """Undoes what a command sets for the rest of its process."""
    yield
    Engines.default = AUTO
    gc.unfreeze()


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Runs a command line in an empty folder; returns its status, output and errors."""
    monkeypatch.chdir(tmp_path)
    return lambda line: (main(shlex.split(line)), *capsys.readouterr())
