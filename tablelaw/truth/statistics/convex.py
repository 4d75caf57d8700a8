"""Bisection on many convex functions of an integer at once."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from tablelaw.exact.arrays import Indices

Convex = Callable[[Indices], Indices]  # each function's value at its own point


def sublevel(convex: Convex, low: Indices, high: Indices) -> tuple[Indices, Indices, Indices]:
    """In each range, the ends of `around` with the place of the least value between them."""
    bottom = _first(lambda x: convex(np.minimum(x + 1, high)) >= convex(x), low, high)
    first, last = around(convex, low, bottom, high)
    return first, bottom, last


def around(convex: Convex, low: Indices, bottom: Indices, high: Indices) -> tuple[Indices, Indices]:
    """The interval on which a convex function is not positive, or else just `bottom`."""
    first = _first(lambda x: convex(x) <= 0, low, bottom)
    return first, _first(lambda x: convex(np.minimum(x + 1, high)) > 0, bottom, high)


def _first(holds: Callable[[Indices], NDArray[np.bool_]], a: Indices, b: Indices) -> Indices:
    """The least x in [a, b) from which on it holds, or b."""
    for _ in range(int((b - a).max()).bit_length()):
        middle = (a + b) >> 1
        found = holds(middle) | (a == b)
        a, b = np.where(found, a, middle + 1), np.where(found, middle, b)
    return b
