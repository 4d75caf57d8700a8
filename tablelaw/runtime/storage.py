"""Files, written whole or not at all."""

import errno
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from tablelaw.runtime.arguments import expect
from tablelaw.runtime.errors import InputError, SystemFailure
from tablelaw.runtime.interrupts import cleaning_up_on_interrupt

PathLike = str | os.PathLike[str]
FORMAT = 1  # of every JSON object that tablelaw prints or saves
_DEVICE_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO)


def as_path(path: PathLike) -> Path:
    expect(path, str | os.PathLike, "a file's name", "text or a path")
    if "\0" in str(path):
        raise InputError(f"{path!r} cannot be a file's name")
    return Path(path)


@contextmanager
def whole_file(path: PathLike) -> Iterator[IO[bytes]]:
    """Write to a scratch file that takes the place of `path` only if the block finishes."""
    target = as_path(path).resolve()
    if target.exists() and not target.is_file():
        raise InputError(f"cannot write {path}: it is not a regular file")
    scratch = target.with_name(f".{target.name}.{os.getpid()}.part")
    with cleaning_up_on_interrupt():
        try:
            with scratch.open("wb") as file:
                yield file
            scratch.replace(target)
        except OSError as error:
            raise _unwritable(path, error) from error
        finally:
            with suppress(OSError):
                scratch.unlink()


def _unwritable(path: PathLike, error: OSError) -> Exception:
    kind = SystemFailure if error.errno in _DEVICE_ERRORS else InputError
    return kind(f"cannot write {path}: {error.strerror}")


def make_folder(path: PathLike) -> None:
    try:
        as_path(path).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise _unwritable(path, error) from error


def write_text(path: PathLike, text: str) -> None:
    with whole_file(path) as file:
        file.write(text.encode())


def read_text(path: PathLike) -> str:
    try:
        return as_path(path).read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise InputError(f"cannot read {path}: it is not UTF-8 text; save it as UTF-8") from error


def parse_saved(text: str, path: PathLike) -> dict[str, Any]:
    """One of tablelaw's own JSON objects, checked for its format number."""
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid JSON: {error}") from error
    if not isinstance(document, dict) or "format" not in document:
        raise InputError(f'{path} was not saved by tablelaw: it has no "format" key')
    if str(document["format"]) != str(FORMAT):
        raise InputError(f"{path} has format {document['format']}; this release reads {FORMAT}")
    return document
