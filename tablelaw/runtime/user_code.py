"""Import a user's Python file, and say where in it something happened."""

import importlib.util
import inspect
import os
import re
import sys
import sysconfig
import traceback
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any

from tablelaw.runtime.errors import InputError, TablelawError
from tablelaw.runtime.storage import PathLike, as_path, read_text

OWN_SOURCE = f"{Path(__file__).parent.parent}{os.sep}"
_LIBRARIES = (
    *(sysconfig.get_path(name) for name in ("stdlib", "platstdlib", "purelib", "platlib")),
    OWN_SOURCE,
    "<frozen",
)


@cache
def is_library(filename: str) -> bool:
    """Whether a source file belongs to Python, an installed package or tablelaw itself."""
    return filename.startswith(_LIBRARIES) or filename.endswith(".pyx")


def load_module(path: PathLike) -> ModuleType:
    """Run FILE.py as a module. As in a script, it can import the files beside it."""
    file = as_path(path)
    if not file.is_file():
        reason = "it is not a file" if file.exists() else "No such file or directory"
        raise InputError(f"cannot read {path}: {reason}")
    name = f"_tablelaw_user_{file.stem}"
    loader = SourceFileLoader(name, str(file))
    spec = importlib.util.spec_from_loader(name, loader)
    assert spec is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    if (folder := str(file.resolve().parent)) not in sys.path:
        sys.path.append(folder)
    try:
        # Not through the loader's cache, which misses an edit made within the same second.
        exec(loader.source_to_code(file.read_bytes(), str(file)), vars(module))
    except (Exception, SystemExit) as error:
        raise InputError(f"cannot import {path}: {describe_error(error)}") from error
    return module


@dataclass(frozen=True)
class UserFile:
    """A Python file that each process loads for itself. If its text changes, it is another."""

    path: Path
    text: str

    @classmethod
    def read(cls, path: PathLike) -> "UserFile":
        return cls(as_path(path).resolve(), read_text(path))

    @classmethod
    def of(cls, thing: type | Callable[..., object]) -> "UserFile | None":
        """The file in which a class or function was written, if there is one."""
        try:
            return cls.read(inspect.getfile(thing))
        except (TypeError, OSError, InputError):
            return None

    def names(self) -> Mapping[str, object]:
        return _names_in(self)

    def __str__(self) -> str:
        return (
            os.path.relpath(self.path) if self.path.is_relative_to(Path.cwd()) else str(self.path)
        )


@lru_cache(8)
def _names_in(file: UserFile) -> Mapping[str, object]:
    return vars(load_module(str(file)))


def load_function(reference: str) -> Callable[..., Any]:
    """The function that `FILE.py:NAME` names."""
    path, _, name = reference.rpartition(":")
    if not path or not name.isidentifier():
        raise InputError(f"{reference!r} does not name a function; write it as FILE.py:NAME")
    module = load_module(path)
    function: Callable[..., Any] | None = getattr(module, name, None)
    if not callable(function):
        own = [
            key
            for key, value in vars(module).items()
            if callable(value) and getattr(value, "__module__", None) == module.__name__
        ]
        raise InputError(f"{path} has no function {name}; it defines {', '.join(own) or 'none'}")
    return function


@contextmanager
def blaming(what: str) -> Iterator[None]:
    """Around a user's function: whatever it raises, `sys.exit` included, is bad input."""
    try:
        yield
    except (TablelawError, MemoryError):
        raise
    except (Exception, SystemExit) as error:
        raise InputError(f"{what}: {describe_error(error)}") from error


def user_line(frames: Iterable[traceback.FrameSummary]) -> str:
    """The innermost of `frames` that the user wrote, as ` (file.py:3: source)`, or nothing."""
    own = [frame for frame in frames if not is_library(frame.filename)]
    if not own:
        return ""
    source = f": {own[-1].line}" if own[-1].line else ""
    return f" ({Path(own[-1].filename).name}:{own[-1].lineno}{source})"


def describe_error(error: BaseException) -> str:
    """An exception on one line, with the user's line that raised it."""
    message = re.sub(r" at 0x[0-9a-fA-F]+", "", " ".join(str(error).split()))
    where = user_line(traceback.extract_tb(error.__traceback__))
    return f"{type(error).__name__}{': ' if message else ''}{message}{where}"
