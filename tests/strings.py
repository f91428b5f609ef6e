"""Every string that the window may translate, found in the source."""

import ast

from tests.support import ROOT

MARKERS = {"tr", "translatable", "Message", "UserError", "FormulaError", "EngineError"}
COMMAND_LINE_ONLY = ("core/commands/", "core/scene/spec.py", "gui/render.py")


def source_strings():
    found = {}
    for path in sorted([*(ROOT / "gui").rglob("*.py"), *(ROOT / "core").rglob("*.py")]):
        if path.relative_to(ROOT).as_posix().startswith(COMMAND_LINE_ONLY):
            continue
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Call) and getattr(node.func, "id", "") in MARKERS:
                assert not isinstance(node.args[0], ast.JoinedStr), f"an f-string in {path}"
                if isinstance(node.args[0], ast.Constant):
                    found[node.args[0].value] = None
    return list(found)
