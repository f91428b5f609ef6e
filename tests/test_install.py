"""A wheel and a git URL both install outside the checkout, and the window runs from there."""

import os
import shutil
import site
import subprocess
import sys
import venv

import pytest

from tests.support import ROOT

pytest.importorskip("PySide6")
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses a POSIX environment's layout")

OPEN_THE_WINDOW = """
import sys
from PySide6.QtCore import QTimer
import gui.app, main

class Watched(gui.app.Window):
    def show(self):
        super().show()
        self.timer = QTimer(self, interval=50, timeout=self.look)
        self.timer.start()

    def look(self):
        view = self.views.panels["surface"].view.view
        if view.complete and self.session.results.outcome and self.session.playback.position > 1:
            print("playing", gui.app.__file__)
            self.close()

gui.app.Window = Watched
sys.exit(main.main([]))
"""


def run(*words, **options):
    done = subprocess.run(words, capture_output=True, text=True, timeout=180, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_install(route, tmp_path):
    source, home = tmp_path / "source", tmp_path / "environment"
    shutil.copytree(
        ROOT, source, ignore=shutil.ignore_patterns(".*", "__pycache__", "build", "dist", "tests")
    )
    if route == "wheel":
        run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", cwd=source)
        (target,) = map(str, (source / "dist").glob("*.whl"))
    else:
        identity = ("-c", "user.name=test", "-c", "user.email=test@example.invalid")
        for words in (("init",), ("add", "."), (*identity, "commit", "-m", "test")):
            run("git", *words, cwd=source)
        target = f"git+{source.as_uri()}"

    # The new environment borrows this one's dependencies, so that nothing is downloaded.
    venv.create(home)
    (packages,) = home.glob("lib/python*/site-packages")
    (packages / "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    python = home / "bin/python"
    run(python, "-m", "pip", "install", "--no-index", "--no-build-isolation", target)
    shutil.rmtree(source)

    assert '"engine": "native"' in run(home / "bin/descent-lab", "run", "--json", cwd=tmp_path)
    environment = os.environ | {"XDG_CONFIG_HOME": str(tmp_path)}
    assert f"playing {packages}" in run(
        python, "-c", OPEN_THE_WINDOW, cwd=tmp_path, env=environment
    )
