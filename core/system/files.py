"""Names the file in what goes wrong with it, and writes a file whole or not at all."""

import hashlib
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from core.errors import UserError


def digest_of(path: Path) -> str:
    """Of the file's content; empty if there is none to read."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as stream:
                return hashlib.file_digest(stream, "sha256").hexdigest()
    return ""


@contextmanager
def reading(path: Path) -> Iterator[None]:
    try:
        yield
        return
    except OSError as error:
        reason: object = error.strerror
    except MemoryError:
        reason = UserError("there is not enough memory")
    except UserError as error:
        reason = error
    raise UserError("cannot open {path}: {reason}", path=path, reason=reason)


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A stream whose content takes the file's place once the block ends without an error."""
    target = Path(os.path.realpath(path))
    draft = target.parent / f".{uuid.uuid4().hex}.part"
    try:
        if not target.parent.is_dir():
            raise UserError(
                "cannot write {path}: the folder {folder} does not exist",
                path=path,
                folder=path.parent,
            )
        if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
            raise UserError("cannot write {path}: it is not a writable file", path=path)
        with draft.open("xb") as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        raise UserError(
            "cannot write {path}: {reason}", path=path, reason=error.strerror or error
        ) from error
    finally:
        with suppress(OSError):
            draft.unlink()
