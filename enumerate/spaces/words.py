"""The types that loops take, whether they run compiled or in Python."""

from typing import TYPE_CHECKING, Protocol, TypeAlias

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

WordArray: TypeAlias = "NDArray[np.int64]"
HalfWordArray: TypeAlias = "NDArray[np.int32]"
Intrinsic: TypeAlias = tuple[object, object]  # for numba: a signature, and what writes the code


class Words(Protocol):
    """A flat array of machine integers, or a list of Python's, which may have any size."""

    def __len__(self) -> int: ...
    def __getitem__(self, place: int, /) -> int: ...
    def __setitem__(self, place: int, value: int, /) -> None: ...
