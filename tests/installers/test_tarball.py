"""From a read-only folder with an awkward name, as a user who owns nothing in it."""

import os
import re

import pytest

from tests.core.addon.stand_ins import build_driver, package_folder
from tests.installers import using
from tests.installers.contents import check_contents

pytestmark = pytest.mark.package


@pytest.fixture(scope="module")
def installed(scratch):
    (parent := scratch / using.AWKWARD).mkdir()
    using.run("tar", "-xf", using.built("tarball"), "-C", parent, "-I", "xz -T0")
    using.run("chmod", "-R", "a-w", parent)
    (folder,) = parent.iterdir()
    return folder


@pytest.fixture(scope="module")
def app(installed, scratch):
    (home := scratch / "home").mkdir()
    home.chmod(0o777)
    (link := scratch / "descent-lab").symlink_to(installed / "descent-lab")
    variables = {"HOME": str(home), "PATH": "/usr/bin:/bin", "LC_ALL": "C"}
    variables |= using.stranger_python(home) | using.screen_variables(home)
    # Permissions do not bind root.
    nobody = {"user": 65534, "group": 65534, "extra_groups": []} if os.geteuid() == 0 else {}
    return using.App([link], home, {"env": variables, **nobody})


def test_contents(installed):
    check_contents(installed)


def test_numbers(app):
    using.check_numbers(app)


def test_exports(app):
    using.check_exports(app)


def test_window(app):
    using.check_window(app, "tarball")


def test_doctor(app):
    assert re.search(r"native +ok.*OpenGL +ok", app("doctor"), re.DOTALL)


def test_the_bundled_pip_installs_the_add_on_for_the_user_alone(app, scratch):
    """This CuPy gets as far as the trial, whose verdict shows where it was put."""
    build_driver(scratch)
    wheels = package_folder(scratch / "wheels", "raise RuntimeError(__file__)")
    variables = app.options["env"] | {"LD_LIBRARY_PATH": str(scratch)}
    said = app("doctor", "--add-gpu", "--packages", wheels, env=variables, status=2)
    data = app.folder / ".local/share/descent-lab"
    assert f"the GPU was not added: {data}/gpu-draft-" in said
    assert not list(data.glob("gpu*"))
