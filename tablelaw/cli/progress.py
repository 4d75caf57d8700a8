"""Progress on standard error, for work that has already taken a while."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic
from typing import Any

from tablelaw.runtime.progress import showing_progress

_QUIET_SECONDS = 1.0
_LOG_SECONDS = 20.0  # between lines, where standard error is a log


class _Bars:
    def __init__(self) -> None:
        self._terminal = sys.stderr.isatty()
        self._next = monotonic() + (_QUIET_SECONDS if self._terminal else _LOG_SECONDS)
        self._live: Any = None
        self._tasks: dict[str, Any] = {}

    def __call__(self, label: str, done: int, total: int) -> None:
        if done >= total:
            if label in self._tasks:
                self._live.remove_task(self._tasks.pop(label))
            if not self._tasks:
                self.close()
        elif monotonic() >= self._next:
            self._next = monotonic() + (0.1 if self._terminal else _LOG_SECONDS)
            if self._terminal:
                self._draw(label, done / total)
            else:
                print(f"{label}: {done / total:.0%}", file=sys.stderr)

    def _draw(self, label: str, fraction: float) -> None:
        from rich.console import Console
        from rich.progress import Progress

        if self._live is None:
            self._live = Progress(
                console=Console(stderr=True), transient=True, redirect_stdout=False
            )
            self._live.start()
            self._live.console.show_cursor()  # Ctrl-C leaves no chance to restore it
        if label not in self._tasks:
            self._tasks[label] = self._live.add_task(label, total=1)
        self._live.update(self._tasks[label], completed=fraction)

    def close(self) -> None:
        if self._live is not None:
            self._live.stop()
            self._live = None


@contextmanager
def progress_bars() -> Iterator[None]:
    bars = _Bars()
    try:
        with showing_progress(bars):
            yield
    finally:
        bars.close()
