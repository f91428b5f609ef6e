"""Imports a command's module only when it is asked for."""

import gc
from importlib import import_module
from types import ModuleType

from core.errors import UserError


def load_module(name: str, command: str) -> ModuleType:
    gc.disable()  # importing makes no garbage, and searching for some takes a tenth of its time
    try:
        return import_module(name)
    except ImportError as error:  # such as Qt, or a system library that Qt needs
        raise UserError(
            "{command} needs a library that cannot be loaded: {reason}",
            command=command,
            reason=error,
        ) from error
    finally:
        gc.freeze()  # or every later search, and the one at exit, would go through the modules
        gc.enable()
