"""A remembered function for inner loops: lighter to make and to look up than `functools.cache`."""

from collections.abc import Callable
from typing import TypeVar

Key = TypeVar("Key")
Item = TypeVar("Item")


class Remembered(dict[Key, Item]):
    """`remembered[key]` is `compute(key)`, which is called once."""

    __slots__ = ("_compute",)

    def __init__(self, compute: Callable[[Key], Item]) -> None:
        self._compute = compute

    def __missing__(self, key: Key) -> Item:
        item = self[key] = self._compute(key)
        return item
