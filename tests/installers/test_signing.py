"""The manual's signing command, with stand-ins for Apple's tools that note what they are asked."""

import os
import re
import shlex
import subprocess
import sys

import pytest

from tests.support import ROOT

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="a shell script")

# An image is stood in for by a folder.
STAND_INS = {
    "hdiutil": """case $1 in
        attach) cp -R "${@: -1}" "${@: -2:1}";;
        create) cp -R "${@: -2:1}" "${@: -1}";;
    esac""",
    "ditto": 'mkdir -p "$(dirname "$2")"; cp -R "$1" "$2"',
    "codesign": 'test -e "${@: -1}"',
    "xcrun": "true",
}
LIBRARIES = "lib/a b.so", "lib/libz.dylib", "QtCore.framework/Versions/A/QtCore"


def test_signing_goes_from_the_libraries_outwards_and_then_notarises(tmp_path):
    contents = tmp_path / "built.dmg/Descent Lab.app/Contents"
    tools, log = tmp_path / "bin", tmp_path / "log"
    files = ["MacOS/python3.13", *(f"Resources/{name}" for name in (*LIBRARIES, "main.py"))]
    for name in files:
        (contents / name).parent.mkdir(parents=True, exist_ok=True)
        (contents / name).write_text(name)
    tools.mkdir()
    for name, body in STAND_INS.items():
        note = f'echo "{name} $1 $(basename "${{@: -1}}")" >> "{log}"'
        (tools / name).write_text(f"#!/bin/bash\n{note}\n{body}\n")
        (tools / name).chmod(0o755)
    manual = (ROOT / "docs/install.md").read_text(encoding="utf-8")
    script, *words = shlex.split(re.search("^installers/macos/sign.sh .*", manual, re.MULTILINE)[0])

    path = {"PATH": f"{tools}{os.pathsep}{os.environ['PATH']}"}
    subprocess.run([ROOT / script, *words], cwd=tmp_path, env=os.environ | path, check=True)

    calls = [line.split(" ", 2) for line in log.read_text().splitlines()]
    signed = [last for *command, last in calls if command == ["codesign", "--force"]]
    assert sorted(signed[:3]) == ["QtCore", "a b.so", "libz.dylib"]
    assert signed[3:] == ["python3.13", "Descent Lab.app", "signed.dmg"]
    assert [first for tool, first, _ in calls if tool == "xcrun"] == ["notarytool", "stapler"]
    result = tmp_path / "signed.dmg/Descent Lab.app/Contents"
    assert [(result / name).read_text() for name in files] == files
