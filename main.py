"""Descent Lab's entry point: arguments in, one call out."""

import io
import os
import sys
from importlib import import_module
from types import ModuleType

from core.addon.place import activate, addon_prefix
from core.commands.arguments import FROM_DESKTOP, read_arguments
from core.errors import UserError

_WITH_QT = {"window": "gui.app", "render": "gui.export.render"}


def _load(command: str) -> ModuleType:
    try:
        return import_module(_WITH_QT.get(command, f"core.commands.{command}"))
    except ImportError as error:  # such as Qt, or a system library that Qt needs
        raise UserError(
            "{command} needs a library that cannot be loaded: {reason}",
            command="the window" if command == "window" else command,
            reason=error,
        ) from error


def main(words: list[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    words = sys.argv[1:] if words is None else words
    try:
        options = read_arguments([word for word in words if word != FROM_DESKTOP])
        activate(addon_prefix())
        _load(options.command).main(options)
        if sys.stdout:
            sys.stdout.flush()
    except UserError as error:
        print(f"descent-lab: {error}", file=sys.stderr)
        if FROM_DESKTOP in words:
            import_module("gui.refusal").show_refusal(error)
        return 2
    except KeyboardInterrupt:
        print("descent-lab: interrupted", file=sys.stderr)
        return 130
    except BrokenPipeError:  # the reader, such as `head`, has all it wants
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 0


if __name__ == "__main__":
    sys.exit(main())
