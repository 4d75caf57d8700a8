"""NumPy arrays of exact numbers."""

from collections.abc import Iterable
from typing import SupportsInt

import numpy as np
from gmpy2 import mpz
from numpy.typing import NDArray

Indices = NDArray[np.int64]
Integers = NDArray[np.object_]  # exact integers of any size
Rationals = NDArray[np.object_]  # exact integers and rationals
Floats = NDArray[np.float64]  # for guesses and pictures


def integers(values: Iterable[SupportsInt]) -> Integers:
    """An array of exact integers, on which NumPy's arithmetic cannot overflow."""
    listed = values.tolist() if isinstance(values, np.ndarray) else values
    return np.fromiter(map(mpz, listed), object)


def sum_by(groups: Indices, values: Integers, size: int) -> Integers:
    totals = np.full(size, mpz(0), object)
    np.add.at(totals, groups, values)
    return totals
