import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from installers.tools import remove


@pytest.fixture(scope="module")
def scratch():
    """Open to other users, unlike pytest's folders, and not kept: a package unpacks to 400 MB."""
    folder = Path(tempfile.mkdtemp(prefix="package-")).resolve()
    folder.chmod(0o755)
    yield folder
    if sys.platform != "win32":
        subprocess.run(["chmod", "-R", "u+w", folder], check=True)
    remove(folder)


@pytest.fixture(scope="module")
def windows(scratch):
    from tests.installers.windows import Windows, Wine

    if sys.platform == "win32":
        yield Windows()
    else:
        with Wine(scratch / "wine") as wine:
            yield wine
