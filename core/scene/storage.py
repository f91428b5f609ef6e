"""Scene files: TOML with a format version."""

import tomllib
from pathlib import Path

import msgspec

from core.errors import UserError
from core.files import replacing
from core.limits import LARGEST_SCENE_FILE
from core.scene.defaults import usual_runs
from core.scene.model import FORMAT, Scene

SUFFIX = ".descent"


def save_scene(scene: Scene, path: Path) -> None:
    with replacing(path) as stream:
        stream.write(msgspec.toml.encode({"format": FORMAT, **msgspec.to_builtins(scene)}))


def open_scene(path: Path) -> Scene:
    """The scene as the file has it; `completed` fills in what a hand-written one leaves out."""
    try:
        with path.open("rb") as stream:
            content = stream.read(LARGEST_SCENE_FILE + 1)
        return _decode(content)
    except OSError as error:
        reason: object = error.strerror
    except UnicodeDecodeError:
        reason = UserError("it is not UTF-8 text")
    except RecursionError:
        reason = UserError("it is nested too deeply")
    except (ValueError, msgspec.ValidationError, UserError) as error:
        reason = error
    raise UserError("cannot open {path}: {reason}", path=path, reason=reason)


def _decode(content: bytes) -> Scene:
    if len(content) > LARGEST_SCENE_FILE:
        raise UserError("it is larger than {limit:,} bytes", limit=LARGEST_SCENE_FILE)
    table = tomllib.loads(content.decode("utf-8-sig"))
    version = table.pop("format", None)
    if type(version) is not int or version < 1:
        raise UserError("it has no line “format = {known}”, so it is not a scene", known=FORMAT)
    if version > FORMAT:
        raise UserError(
            "its format is {version}, and this Descent Lab reads up to {known}: please update",
            version=version,
            known=FORMAT,
        )
    scene = msgspec.convert(table, Scene)
    return scene if "runs" in table else msgspec.structs.replace(scene, runs=usual_runs(scene.loss))
