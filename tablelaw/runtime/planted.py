"""Which faults are planted in this process, so that whatever is made meanwhile can say so."""

from collections.abc import Iterator
from contextlib import contextmanager

_names: list[str] = []


@contextmanager
def marked_as_planted(name: str) -> Iterator[None]:
    _names.append(name)
    try:
        yield
    finally:
        _names.remove(name)


def planted_now() -> str | None:
    return "; ".join(_names) or None
