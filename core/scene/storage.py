"""Scene and lesson files: TOML with a format version."""

import base64
import tomllib
from pathlib import Path

import msgspec

from core.data.source import Stored
from core.errors import UserError
from core.files import replacing
from core.lessons.model import Lesson
from core.limits import LARGEST_SCENE_FILE
from core.scene.defaults import usual_runs
from core.scene.model import FORMAT, Scene

SUFFIX = ".descent"


def save_scene(scene: Scene, path: Path) -> None:
    columns = scene.data.columns if isinstance(scene.data, Stored) else ()
    table = msgspec.to_builtins(scene, builtin_types=(bytes,))
    if columns:
        del table["data"]["columns"]
    with replacing(path) as stream:
        stream.write(
            msgspec.toml.encode(
                {"format": FORMAT, **{k: v for k, v in table.items() if v is not None}}
            )
        )
        for column in columns:
            # As a literal string, which TOML libraries pass over at once rather than by character.
            stream.write(
                b"\n[[data.columns]]\nvalues = '" + base64.b64encode(column.values) + b"'\n"
            )
            described = msgspec.toml.encode(msgspec.structs.replace(column, values=b""))
            stream.write(described.replace(b"\n[fault]", b"\n[data.columns.fault]"))


def save_lesson(lesson: Lesson, path: Path) -> None:
    table = msgspec.to_builtins(lesson)
    for slide in table["slides"]:
        slide["scene"] = {
            name: value for name, value in slide["scene"].items() if value is not None
        }
    with replacing(path) as stream:
        stream.write(msgspec.toml.encode({"format": FORMAT, "title": lesson.title, **table}))


def open_document(path: Path) -> Scene | Lesson:
    """As the file has it; `completed` fills in what a hand-written scene leaves out."""
    try:
        if path.stat().st_size > LARGEST_SCENE_FILE or not path.is_file():
            raise UserError("it is not a file of at most {limit:,} bytes", limit=LARGEST_SCENE_FILE)
        return _decode(path.read_bytes())
    except OSError as error:
        reason: object = error.strerror
    except UnicodeDecodeError:
        reason = UserError("it is not UTF-8 text")
    except RecursionError:
        reason = UserError("it is nested too deeply")
    except (ValueError, msgspec.ValidationError, UserError) as error:
        reason = error
    raise UserError("cannot open {path}: {reason}", path=path, reason=reason)


def _decode(content: bytes) -> Scene | Lesson:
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
    if "slides" in table:
        return msgspec.convert(table, Lesson)
    scene = msgspec.convert(table, Scene)
    return (
        scene
        if "runs" in table
        else msgspec.structs.replace(scene, runs=usual_runs(scene.loss, scene.data))
    )
