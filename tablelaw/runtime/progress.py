"""Progress of long work. Silent unless a display is installed, as the command line does."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

Item = TypeVar("Item")
Display = Callable[[str, int, int], None]  # label, steps done, steps in all

_display: ContextVar[Display | None] = ContextVar("display", default=None)


@contextmanager
def showing_progress(display: Display | None) -> Iterator[None]:
    token = _display.set(display)
    try:
        yield
    finally:
        _display.reset(token)


def track(steps: Iterable[Item], label: str, total: int) -> Iterator[Item]:
    """Yield `steps`, reporting each. A report with done = total means the work has ended."""
    display = _display.get()
    if display is None:
        yield from steps
        return
    try:
        for done, step in enumerate(steps):
            display(label, done, total)
            yield step
    finally:
        display(label, total, total)
