"""Descent Lab's entry point: arguments in, one call out."""

import io
import os
import sys
from contextlib import suppress
from importlib import import_module

from core.addon.place import activate, addon_prefix
from core.commands.arguments import FROM_DESKTOP, read_arguments
from core.commands.loading import load_module
from core.errors import UserError
from gui.views.catalogue import VIEWS

_WITH_QT = {"window": "gui.launch", "render": "gui.render"}


def _discard_output() -> None:
    """Python would otherwise try again to write it, and complain, as it exits."""
    if sys.__stdout__ and sys.stdout is sys.__stdout__:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def main(words: list[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    words = sys.argv[1:] if words is None else words
    try:
        options = read_arguments([word for word in words if word != FROM_DESKTOP], list(VIEWS))
        activate(addon_prefix())
        command = options.command
        load_module(_WITH_QT.get(command, f"core.commands.{command}"), command).main(options)
        if sys.stdout:
            sys.stdout.flush()
    except UserError as error:
        print(f"descent-lab: {error}", file=sys.stderr)
        if FROM_DESKTOP in words:
            with suppress(ImportError, UserError):  # what was refused may be Qt, or the display
                import_module("gui.startup_error").show_refusal(error)
        return 2
    except MemoryError:
        print("descent-lab: there is not enough memory for this job", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("descent-lab: interrupted", file=sys.stderr)
        return 130
    except BrokenPipeError:  # the reader, such as `head`, has all it wants
        _discard_output()
    except OSError as error:  # such as a full disk behind the standard output
        print(f"descent-lab: {error}", file=sys.stderr)
        _discard_output()
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
