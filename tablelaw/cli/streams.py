"""Standard output and error, safe from readers that leave, narrow encodings and users' prints."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from io import TextIOWrapper
from typing import TextIO, cast

from tablelaw.runtime.watchdog import off_the_clock


def use_utf8() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


def discard(stream: TextIO) -> None:
    """Send the rest nowhere, or Python would fail again when it flushes on exit."""
    with suppress(OSError), open(os.devnull, "w") as nowhere:
        os.dup2(nowhere.fileno(), stream.fileno())


class _Outlet:
    def __init__(self, stream: TextIO, forgiven: tuple[type[OSError], ...]) -> None:
        self._stream, self._forgiven = stream, forgiven

    def write(self, text: str) -> int:
        try:
            with off_the_clock():
                self._stream.write(text)
        except self._forgiven:
            discard(self._stream)
        return len(text)

    def writelines(self, pieces: Iterable[str]) -> None:
        for piece in pieces:
            self.write(piece)

    def flush(self) -> None:
        try:
            with off_the_clock():
                self._stream.flush()
        except self._forgiven:
            discard(self._stream)

    def __getattr__(self, name: str) -> object:
        found = getattr(self._stream, name)
        return _Outlet(found, self._forgiven) if name == "buffer" else found


def outlet(stream: TextIO, *forgiven: type[OSError]) -> TextIO:
    """`stream`, going silent on these errors. A slow reader's time is not counted as ours."""
    return cast(TextIO, _Outlet(stream, forgiven))


@contextmanager
def guarded_output(finish_unread: bool) -> Iterator[None]:
    """If the reader leaves, go on in silence with `finish_unread`, and else end the block."""
    stream = outlet(sys.stdout, BrokenPipeError) if finish_unread else outlet(sys.stdout)
    try:
        with redirect_stdout(stream):
            yield
        stream.flush()
    except BrokenPipeError:
        if finish_unread:  # so it was some other pipe
            raise
        discard(sys.stdout)


@contextmanager
def prints_to_stderr() -> Iterator[None]:
    """Keep what a user's code prints, from Python or from C, out of the report."""
    sys.stdout.flush()  # what is already printed belongs to the report
    real_stdout = os.dup(1)
    with suppress(OSError):  # standard error may be closed
        os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        sys.stderr.flush()
        if sys.__stdout__:
            sys.__stdout__.flush()
        os.dup2(real_stdout, 1)
        os.close(real_stdout)
