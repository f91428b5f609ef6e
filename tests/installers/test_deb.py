"""In a minimal Debian 12 with no Python, given only what the package says that it needs."""

import os
import shutil

import pytest

from installers.targets import ROOT
from tests.installers import using
from tests.installers.contents import binaries

pytestmark = pytest.mark.package
BASE = ROOT / "build/cache/debian-12"
PLAIN = {"PATH": "/usr/sbin:/usr/bin", "DEBIAN_FRONTEND": "noninteractive", "HOME": "/root"}


@pytest.fixture(scope="module")
def root(scratch):
    if os.geteuid() != 0:
        pytest.skip("debootstrap and chroot need root")
    if not BASE.exists():
        using.run("debootstrap", "--variant=minbase", "bookworm", scratch / "base")
        BASE.parent.mkdir(parents=True, exist_ok=True)
        using.run("mv", scratch / "base", BASE)
    using.run("cp", "-a", BASE, scratch / "root")
    for name in ("etc/hosts", "etc/resolv.conf"):
        shutil.copy(f"/{name}", scratch / "root" / name)
    return scratch / "root"


def test_install_use_and_remove(root):
    def inside(*words):
        return using.run("chroot", root, *words, env=PLAIN)

    shutil.copy(using.built("deb"), root / "tmp/app.deb")
    inside("apt-get", "update")
    inside("apt-get", "install", "-y", "--no-install-recommends", "-o", "Dpkg::Options::=--force-unsafe-io", "/tmp/app.deb")  # fmt: skip
    assert not list(root.glob("usr/bin/python*"))

    installed = root / "usr/lib/descent-lab"
    # ldd cannot see that a wheel's libraries find one another through the module that loads them.
    optional = ("libqgtk3.so",)
    bundled = {path.name for path in installed.rglob("*")}
    paths = [f"/{path.relative_to(root)}" for path in binaries(installed) if path.name not in optional and path.suffix != ".exe"]  # fmt: skip
    absent = {line.split()[0] for line in inside("ldd", *paths).splitlines() if "not found" in line}
    assert absent - bundled == set()

    imports = "from PySide6 import QtGui; import ziamath, bz2, ctypes, decimal, lzma, ssl, zlib"
    inside(
        "/usr/lib/descent-lab/runtime/bin/python3.13", "-I", "-c", imports
    )  # Qt's libraries first

    using.run("desktop-file-validate", root / "usr/share/applications/descent-lab.desktop")
    assert "application/x-descent-lab:*.descent" in (root / "usr/share/mime/globs").read_text()
    assert len(list(root.glob("usr/share/icons/hicolor/*/apps/descent-lab.*"))) == 2

    (home := root / "home/student").mkdir()
    home.chmod(0o777)
    variables = PLAIN | {"HOME": "/home/student"} | using.screen_variables(home, root)
    student = "chroot", "--userspec=65534:65534", root, "env", "--chdir=/home/student"
    app = using.App([*student, "descent-lab"], home, {"env": variables})
    using.check_numbers(app)
    using.check_exports(app)
    using.check_window(app, "deb")
    inside("descent-lab", "run")  # root could write beside the code

    inside("apt-get", "purge", "-y", "descent-lab")
    assert [path for part in ("usr", "etc") for path in (root / part).rglob("*descent*")] == []
    assert (home / "مشهد 1.descent").exists()
