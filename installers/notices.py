"""Gathers the terms of everything in a staged runtime into one text."""

import os
import re
import tomllib
from importlib.metadata import distributions
from pathlib import Path

import msgspec

from installers.targets import ROOT
from installers.tools import filled

LICENCES = Path(__file__).parent / "licences"
_LICENCE_FILE = re.compile(r"licen[cs]e|copying|copyright|notice", re.IGNORECASE)
_NOT_SHIPPED = re.compile(r"Commercial|\.(docx|rtf|pyc?)$", re.IGNORECASE)
_CONTACT = "the issue tracker of the repository that published this package"


class Component(msgspec.Struct, forbid_unknown_fields=True):
    name: str
    files: str
    terms: str
    texts: list[str] = []


def components() -> list[Component]:
    table = tomllib.loads((LICENCES / "components.toml").read_text(encoding="utf-8"))
    return msgspec.convert(table["component"], list[Component])


def _read(paths: list[Path]) -> str:
    wanted = (path for path in paths if path.is_file() and not _NOT_SHIPPED.search(path.name))
    return "\n\n".join(path.read_text(encoding="utf-8", errors="replace") for path in wanted)


def notices(runtime: Path, packages: Path, conda_packages: list[Path]) -> str:
    names = {path.name for path in runtime.rglob("*")}
    present = [each for each in components() if any(map(re.compile(each.files).search, names))]
    sections = {"Descent Lab": _read([ROOT / "LICENSE"])}
    for each in present:
        sections[each.name] = each.terms + (
            f"\nSee: {', '.join(each.texts)}." if each.texts else ""
        )
    sections["The fonts Inter and Noto Sans Arabic UI"] = _read([ROOT / "core/fonts/OFL.txt"])
    for wheel in sorted(distributions(path=[str(packages)]), key=lambda wheel: wheel.name.lower()):
        files = [file for file in wheel.files or () if file.parts[0].endswith(".dist-info")]
        texts = _read([packages / file for file in files if _LICENCE_FILE.search(str(file))])
        if wheel.name != "descent-lab":
            sections[f"{wheel.name} {wheel.version}"] = texts or "Its terms are given above."
    for package in conda_packages:
        sections[package.name.rpartition("-")[0]] = _read(
            sorted(package.glob("info/licenses/**/*"))
        )
    for name in sorted({name for each in present for name in each.texts}):
        sections[f"Licence text: {name}"] = _read([LICENCES / f"{name}.txt"])
    preamble = filled(LICENCES / "preamble.txt", contact=os.environ.get("SOURCE_CONTACT", _CONTACT))
    rule = "=" * 96
    return preamble + "".join(
        f"\n\n{rule}\n{title}\n{rule}\n\n{text.strip()}\n" for title, text in sections.items()
    )
