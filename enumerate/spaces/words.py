"""The types of loops that run either compiled, on arrays, or in Python, on integers of any size."""

from typing import Protocol


class Words(Protocol):
    """A flat list or array of integers."""

    def __len__(self) -> int: ...
    def __getitem__(self, place: int, /) -> int: ...
    def __setitem__(self, place: int, value: int, /) -> None: ...
